"""The subjects of datasets/everyday: reading them, and drawing their tables."""

import csv
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

_ROWS = 60
_EMPTY = 0.15
_DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d", "%b %d, %Y", "%Y/%m/%d")


class Field(NamedTuple):
    table: str
    name: str
    kind: str
    spec: str
    may_be_empty: bool

    @property
    def values(self) -> list[str]:
        is_listed = self.kind in ("text", "unique", "flag")
        return [value.strip() for value in self.spec.split("|")] if is_listed else []


class Subject(NamedTuple):
    name: str
    fields: list[Field]
    questions: list[tuple[str, str]]
    """Each with its query."""

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(field.table for field in self.fields))


def read_subjects(file: Path) -> Iterator[Subject]:
    for number, block in enumerate(re.split(r"^# .*\n(?=table )", file.read_text("utf-8"), flags=re.MULTILINE)[1:], 1):
        subject, table = Subject(f"{file.stem}-{number}", [], []), ""
        for line in filter(None, map(str.strip, block.splitlines())):
            if " => " in line:
                question, query = line.rsplit(" => ", 1)
                subject.questions.append((question, query))
            elif line.startswith("table ") and ": " not in line:
                table = line.removeprefix("table ")
            else:
                name, contents = line.split(": ", 1)
                kind, _, spec = contents.removesuffix(" ?").partition(" ")
                subject.fields.append(Field(table, name, kind, spec, contents.endswith(" ?")))
        yield subject


def draw(subject: Subject, random: Random) -> dict[Field, list[str]]:
    """Each field's cells."""
    cells: dict[Field, list[str]] = {}
    date_format = random.choice(_DATE_FORMATS) if len(subject.tables) == 1 else _DATE_FORMATS[0]
    for table in subject.tables:
        fields = [field for field in subject.fields if field.table == table]
        size = min((len(field.values) for field in fields if field.kind == "unique"), default=_ROWS)
        for field in fields:
            drawn = _column(field, size, cells, date_format, random)
            gaps = random.sample(range(size), max(1, round(_EMPTY * size))) if field.may_be_empty else ()
            cells[field] = ["" if i in gaps else cell for i, cell in enumerate(drawn)]
    return cells


def _column(field: Field, size: int, earlier: dict[Field, list[str]], date_format: str, random: Random) -> list[str]:
    if field.kind == "id":
        start, digits = re.fullmatch(r"(.*?)(\d+)", field.spec).groups()  # type: ignore[union-attr]
        return [f"{start}{int(digits) + i:0{len(digits)}}" for i in range(size)]
    if field.kind == "unique":
        return field.values[:size]
    if values := field.values or _keys(field, earlier, random):
        cells = [*values, *random.choices(values, k=size)][:size]
        return random.sample(cells, size)
    if field.kind == "time":
        return [f"{random.randint(6, 21):02}:{random.randrange(0, 60, 5):02}" for _ in range(size)]
    low, high = field.spec.split("..")
    if field.kind in ("date", "datetime"):
        first, seconds = datetime(int(low), 1, 1), (int(high) - int(low) + 1) * 365 * 86400
        written = date_format if field.kind == "date" else "%Y-%m-%d %H:%M:%S"
        return [f"{first + timedelta(seconds=random.randrange(seconds)):{written}}" for _ in range(size)]
    places = max(len(end.partition(".")[2]) for end in (low, high))
    numbers = [float(low), float(high), *(random.uniform(float(low), float(high)) for _ in range(size))][:size]
    return [f"{round(number, places) + 0.0:.{places}f}" for number in random.sample(numbers, size)]


def _keys(field: Field, earlier: dict[Field, list[str]], random: Random) -> list[str]:
    """A few of a parent's rows have no children."""
    parent = next((cells for other, cells in earlier.items() if field.spec == f"{other.table}.{other.name}"), [])
    return random.sample(parent, len(parent) - len(parent) // 6)


def write(cells: dict[Field, list[str]], header: Callable[[Field], str], folder: Path, name: str) -> Path:
    """A lone table is a CSV file with this name, and several are a SQLite database."""
    folder.mkdir(parents=True, exist_ok=True)
    tables = {field.table: [other for other in cells if other.table == field.table] for field in cells}
    if len(tables) == 1:
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(map(header, cells)), *zip(*cells.values(), strict=True)])
        return folder / f"{name}.csv"
    (path := folder / "data.sqlite").unlink(missing_ok=True)
    parents = {f"{field.table}.{field.name}": field for field in cells}

    def declared(field: Field) -> str:
        parent = parents.get(field.spec, field)
        is_number = parent.kind in ("int", "dec") or (parent.kind == "id" and parent.spec.isdigit())
        key = f' REFERENCES "{parent.table}"("{header(parent)}")' if parent is not field else ""
        return f'"{header(field)}" {"NUMERIC" if is_number else "TEXT"}{key}'

    with closing(sqlite3.connect(path)) as connection, connection:
        for table, fields in tables.items():
            connection.execute(f'CREATE TABLE "{table}" ({", ".join(map(declared, fields))})')
            rows = zip(*([cell or None for cell in cells[field]] for field in fields), strict=True)
            connection.executemany(f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(fields))})', rows)
    return path
