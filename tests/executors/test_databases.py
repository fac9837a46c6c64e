import gzip
import sqlite3
from contextlib import closing

import duckdb
import pytest

from executors import InputError, Program, interpret
from executors.errors import AmbiguousDates
from executors.files import read_database

SHOP = """
    CREATE TABLE People (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE passports (holder INTEGER PRIMARY KEY REFERENCES people, country TEXT);
    CREATE TABLE shelves (aisle INTEGER, place INTEGER, label TEXT, PRIMARY KEY (aisle, place));
    CREATE TABLE sales (
        buyer INTEGER REFERENCES PEOPLE (ID), a INTEGER, p INTEGER, FOREIGN KEY (a, p) REFERENCES shelves
    );
    INSERT INTO People VALUES (1, 'Ann'), (2, 'Bo');
    INSERT INTO passports VALUES (2, 'Peru');
    INSERT INTO shelves VALUES (1, 1, 'tea'), (1, 2, 'jam');
    INSERT INTO sales VALUES (2, 1, 2), (1, 1, 1);
"""


def saved(folder, script, engine="sqlite"):
    path = folder / f"shop.{engine}"
    with closing(sqlite3.connect(path) if engine == "sqlite" else duckdb.connect(path)) as connection:
        (connection.executescript if engine == "sqlite" else connection.execute)(script)
    return path


def written(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    return folder


def rows(text, database):
    return list(interpret(Program.parse(text), database))


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_declared_keys_are_read_in_all_their_forms(engine, tmp_path):
    path = saved(tmp_path, SHOP, engine)
    content, database = path.read_bytes(), read_database(path)
    assert set(database.tables) == {"People", "passports", "shelves", "sales"}
    assert set(map(str, database.keys)) == {
        "passports.holder = People.id",
        "People.id = passports.holder",
        "sales.buyer = People.id",
        "sales.a = shelves.aisle and sales.p = shelves.place",
    }
    found = rows('start("sales") | show("shelves.label", "People.passports.country")', database)
    assert found == [("jam", "Peru"), ("tea", None)]
    assert database.notes == ()
    assert path.read_bytes() == content


def test_a_connection_is_read_and_left_open():
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        lite.row_factory = lambda cursor, row: {"row": row}
        lite.executescript(SHOP)
        duck.execute(SHOP)
        assert set(read_database(lite).keys) == set(read_database(duck).keys) != set()
        assert duck.sql("SELECT count(*) FROM sales").fetchall() == [(2,)]
        assert lite.execute("SELECT count(*) FROM sales").fetchall() == [{"row": (2,)}]


def test_a_key_inside_a_duckdb_schema_stays_there(tmp_path):
    script = """CREATE TABLE a (x INT PRIMARY KEY); CREATE SCHEMA s; CREATE TABLE s.a (x INT PRIMARY KEY);
        CREATE TABLE s.b (y INT REFERENCES s.a (x))"""
    assert list(map(str, read_database(saved(tmp_path, script, "duckdb")).keys)) == ["s.b.y = s.a.x"]


def test_notes_name_views_and_keys_that_are_inferred_or_unusable(tmp_path):
    script = """CREATE TABLE teams (id, town); CREATE VIEW towns AS SELECT town FROM teams;
        CREATE TABLE players (team_id, born REFERENCES teams (town), agent REFERENCES agents (id));
        INSERT INTO teams VALUES (1, 'Oslo'), (2, 'Oslo'); INSERT INTO players VALUES (2, 'Oslo', 1)"""
    assert read_database(saved(tmp_path, script)).notes == (
        "The key of players to agents(id) is not used to join: that is not in the database.",
        "Views are left out: towns.",
        "players.born = teams.town is not used to join: teams repeats those values.",
        "The key players.team_id = teams.id was inferred from names and contents.",
    )


def test_codes_join_though_one_side_has_only_digits(tmp_path):
    script = """CREATE TABLE rooms (code TEXT PRIMARY KEY, use); CREATE TABLE talks (held TEXT REFERENCES rooms);
        INSERT INTO rooms VALUES ('1', 'lab'), ('Annex', 'hall'); INSERT INTO talks VALUES ('1')"""
    assert rows('start("talks") | show("rooms.use")', read_database(saved(tmp_path, script))) == [("lab",)]


def test_a_folder_s_tables_are_named_by_their_stems(tmp_path):
    written(tmp_path, orders="item,customer_id,amount\ntea,2,5\njam,2,7\nTotal,,12\n")
    (tmp_path / "customers.csv.gz").write_bytes(gzip.compress(b"id;name\n1;Ann\n2;Bo\n"))
    for name in ("README.md", ".DS_Store", "~$orders.xlsx"):
        (tmp_path / name).write_text("not a table")
    database = read_database(tmp_path)
    assert rows('start("orders") | group("customers.name") | show("customers.name", sum("amount"))', database) == [
        ("Bo", 12)
    ]
    total, skipped, _ = database.notes
    assert total.startswith('orders: The total row 4 ("Total") was left out')
    assert skipped == "These are not read as tables: README.md."


def test_ids_that_pandas_wrote_as_floats_join(tmp_path):
    written(tmp_path, customers="id,name\n7,Ann\n", orders="item,customer_id,version\ntea,7.0,1.0\njam,,2.0\n")
    found = rows('start("orders") | show("customers.name", "version")', read_database(tmp_path))
    assert found == [("Ann", "1.0"), (None, "2.0")]


def test_a_table_may_have_no_rows(tmp_path):
    database = read_database(written(tmp_path, refunds="sale,reason\n", sales="id,item\n1,tea\n"))
    assert list(database.tables["refunds"].by_name) == ["sale", "reason"]
    assert rows('start("refunds") | show(count())', database) == [(0,)]


def test_a_lone_table_is_called_data_unless_its_database_names_it(tmp_path):
    assert list(read_database(written(tmp_path, t="a,b\nx,2\n") / "t.csv").tables) == ["data"]
    assert list(read_database([{"a": 1}]).tables) == ["data"]
    assert list(read_database(saved(tmp_path, "CREATE TABLE pets (name)")).tables) == ["pets"]


def test_an_error_names_its_table_and_options_reach_every_table(tmp_path):
    written(tmp_path, visits="who,day\nAnn,01/02/2024\n")
    with pytest.raises(AmbiguousDates, match=r"visits\.csv: in column 'day'"):
        read_database(tmp_path)
    assert rows('show(month("day"))', read_database(tmp_path, day_first=True)) == [(2,)]


@pytest.mark.parametrize(
    ("files", "source", "cause"),
    [
        ({}, "", "it holds no CSV"),
        ({}, "lost.sqlite", "there is no such table"),
        ({"a.csv": "x\n1\n", "a.tsv": "x\n1\n"}, "", "a.csv and a.tsv would both be the table 'a'"),
        ({"a.sqlite": "text" * 50}, "a.sqlite", "not a database"),
        ({"a.duckdb": "text" * 50}, "a.duckdb", "not a valid DuckDB"),
    ],
)
def test_a_bad_source_is_refused(files, source, cause, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_database(tmp_path / source)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_TABLES", "3 tables"), ("MAX_DATABASE_CELLS", "3 cells in all")])
def test_limits_hold(limit, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(f"executors.files.database.{limit}", 3)
    with pytest.raises(InputError, match=f"more than {cause}"):
        read_database(saved(tmp_path, SHOP))
