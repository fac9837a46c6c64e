"""Running a program's SQL on a database engine, and comparing its rows with the interpreter's."""

import math
import os
from itertools import groupby

import pytest

from executors import Program, Step, interpret
from executors.language.frames import Scan
from executors.language.interpreter import advance_place, first_place
from executors.sql import Schema, to_sql
from executors.sql.duck import denotation_of, quoted
from executors.tables.database import Database
from executors.values.types import Duration
from tests.generated_programs import has_ties


def postgres_connection():
    """For a fixture. Its tables are temporary."""
    address = os.environ.get("NLPROG_TEST_POSTGRES")
    if not address:
        pytest.skip("needs a PostgreSQL server; set NLPROG_TEST_POSTGRES to its connection string")
    import psycopg

    with psycopg.connect(address, autocommit=True, prepare_threshold=None) as connection:
        connection.execute("SET search_path = pg_temp")
        yield connection


def executor(connection, dialect, table):
    """Loads the table or database into SQLite or PostgreSQL. Returns a function to call as `interpret` is."""
    database, cursor = Database.of(table), connection.cursor()
    for name in database.tables:
        schema = Schema.in_database(database, name)
        marks = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(schema.fields))
        cursor.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
        cursor.execute(schema.create_statement(dialect))
        cursor.executemany(f"INSERT INTO {quoted(name)} VALUES ({marks})", schema.rows())

    def run(program, table):
        return denotation_of(program, table, cursor.execute(to_sql(program, table, dialect)).fetchall())

    return run


def agrees(found, program, table):
    """Whether these are the interpreter's rows, in its order as far as that is defined."""
    place = first_place(table)
    *steps, output = program.steps
    for step in steps:
        place = advance_place(step, place)
    if output.name == "select":
        program, found = Program((*steps, Step.of("show", *output.operands))), [(cell,) for cell in found]
    expected = interpret(program, table)
    if len(found) != len(expected):
        return False
    is_relation, spare = hasattr(expected, "ranks"), []
    if has_ties(place.frame) and is_relation and expected.ranks:
        ranks, spare = expected.ranks, list(expected.spare) if steps[-1].name == "head" else []
    elif isinstance(place.frame, Scan) or has_ties(place.frame):
        ranks = [0] * len(expected)
    else:
        ranks = range(len(expected))
    runs = [list(run) for _, run in groupby(range(len(expected)), ranks.__getitem__)]
    return all(
        _are_among([found[i] for i in run], [*(expected[i] for i in run), *(spare if run is runs[-1] else [])])
        for run in runs
    )


def _are_among(rows, others):
    for row in rows:
        place = next((i for i, other in enumerate(others) if _is_same(row, other)), None)
        if place is None:
            return False
        del others[place]
    return True


def _is_same(one, other):
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_is_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        are_alike = isinstance(one, Duration) == isinstance(other, Duration)
        return are_alike and math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-7)
    if isinstance(one, str) and isinstance(other, str):
        return one.removesuffix(" 00:00:00") == other.removesuffix(" 00:00:00")
    return one == other
