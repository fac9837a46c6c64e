"""On demand: python -m pytest -s tests/benchmarks/test_key_inference.py

The keys that Spider's training databases declare are hidden, and then inferred.
"""

import json
import sqlite3
import time
import zipfile
from collections import Counter
from contextlib import closing

from executors import Table
from executors.tables.database import Database, Key
from executors.tables.keys import infer_keys

MAX_ROWS = 60_000


def tables_in(content, names):
    with closing(sqlite3.connect(":memory:")) as connection:
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        connection.deserialize(content[:18] + b"\1\1" + content[20:])
        connection.text_factory = lambda raw: raw.decode(errors="ignore")
        stored = {name.lower() for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        names = [name for name in names if name.lower() in stored]
        cursors = {name: connection.execute(f'SELECT * FROM "{name}" LIMIT {MAX_ROWS}') for name in names}
        return {name: Table([field[0] for field in rows.description], rows) for name, rows in cursors.items()}


def declared_in(schema):
    places = [(schema["table_names_original"][table], (column,)) for table, column in schema["column_names_original"]]
    return {Key(*places[child], *places[parent]) for child, parent in schema["foreign_keys"]}


def is_stored(key, tables):
    """Spider declares a few tables and columns that its databases lack."""
    ends = ((key.child, key.columns[0]), (key.parent, key.parent_columns[0]))
    return all(table in tables and column in tables[table].by_name for table, column in ends)


def test_declared_keys_are_found_again(benchmark_file):
    counts = Counter()
    with zipfile.ZipFile(benchmark_file("spider.zip")) as archive:
        splits = (json.loads(archive.read(f"spider/train_{name}.json")) for name in ("spider", "others"))
        train = {line["db_id"] for split in splits for line in split}
        for schema in json.loads(archive.read("spider/tables.json")):
            if (name := schema["db_id"]) not in train:
                continue
            tables = tables_in(archive.read(f"spider/database/{name}/{name}.sqlite"), schema["table_names_original"])
            start = time.process_time()
            inferred = set(infer_keys(tables))
            counts["seconds"] += time.process_time() - start
            declared = declared_in(schema)
            database = Database(tables, (key for key in declared if is_stored(key, tables)))
            usable = [key for key in database.keys if any(row is not None for row in database.parents(key))]
            counts.update(inferred=len(inferred), declared=len(declared), usable=len(usable))
            counts.update(right=len(inferred & declared), databases=1)
    shares = {name: counts["right"] / counts[name] for name in ("inferred", "declared", "usable")}
    print("", dict(counts), *(f"right: {share:.1%} of the {name} keys" for name, share in shares.items()), sep="\n")
    assert shares["inferred"] >= 0.9 and shares["usable"] >= 0.85
