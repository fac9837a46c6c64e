import datetime
import re
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
import sqlglot
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from executors import InputError, Program, Step, Table, interpret
from executors.files import read_table, tidy_table
from executors.language.operator import OPERATORS
from executors.sql import DIALECTS, DuckDBExecutor, Schema, to_sql
from executors.sql.duck import denotation_of
from executors.sql.export import save_database
from executors.sql.translations import TRANSLATIONS
from tests.engines import postgres_connection
from tests.strategies import LITERALS, any_tables, random_program, same_result

randoms = st.randoms(use_true_random=True)


@pytest.fixture(scope="module")
def duck():
    return DuckDBExecutor()


@pytest.fixture(scope="module")
def postgres():
    yield from postgres_connection()


def every_operator(random, table):
    return [random_program(random, table, name) for name in OPERATORS]


def check(connection, dialect, mark, table, programs):
    schema, cursor = Schema(table), connection.cursor()
    cursor.execute("DROP TABLE IF EXISTS data")
    cursor.execute(schema.create_statement(dialect))
    cursor.executemany(f"INSERT INTO data VALUES ({', '.join([mark] * len(schema.fields))})", schema.rows())
    for program in programs:
        sql = to_sql(program, table, dialect)
        found = denotation_of(program, table, cursor.execute(sql).fetchall())
        assert same_result(found, interpret(program, table), table), f"{program}\n{sql}"


def test_every_operator_has_sql_and_a_strategy():
    assert set(TRANSLATIONS) == set(OPERATORS.values())
    assert {kind for operator in OPERATORS.values() for kind in operator.literals} <= set(LITERALS)


@settings(max_examples=80)
@given(any_tables(), randoms)
def test_interpreter_agrees_with_duckdb(duck, table, random):
    for program in every_operator(random, table):
        assert same_result(duck(program, table), interpret(program, table), table), str(program)
    for column in (column for column in table.columns if column.places is not None and not column.is_clock):
        for program in (Program((Step(name, (column.name,)),)) for name in ("sum", "range", "max")):
            assert duck(program, table) == interpret(program, table), str(program)


@given(any_tables(), randoms)
def test_interpreter_agrees_with_sqlite(table, random):
    """SQLite has no decimals, so it keeps only a float's digits, and its sums of cents may differ in the last."""
    assume(all(not column.traits or column.traits.digits <= 15 for column in table.columns))
    with closing(sqlite3.connect(":memory:")) as connection:
        check(connection, "sqlite", "?", table, every_operator(random, table))


@given(any_tables(), randoms)
def test_interpreter_agrees_with_postgresql(postgres, table, random):
    check(postgres, "postgres", "%s", table, every_operator(random, table))


@settings(max_examples=12)
@given(any_tables(), randoms, st.sampled_from(DIALECTS))
def test_sql_survives_a_round_trip(duck, table, random, dialect):
    for program in every_operator(random, table):
        sql = to_sql(program, table, dialect)
        assert sqlglot.parse_one(sql, dialect).sql(dialect) == sql


@pytest.mark.parametrize(
    ("program", "sql"),
    [
        ('equals("Team", "O\'Dell") | select("Points")', """SELECT "Points" FROM data WHERE "Team" = 'O''Dell'"""),
        ('between("Points", 5, 10) | count()', 'SELECT COUNT(*) FROM data WHERE "Points" BETWEEN 5 AND 10'),
        ('either("Team", "A", "B") | sum("Points")', """SELECT SUM("Points") FROM data WHERE "Team" IN ('A', 'B')"""),
        (
            'argmax("Points") | select("Team")',
            'SELECT "Team" FROM data WHERE "Points" = (SELECT MAX("Points") FROM data)',
        ),
    ],
)
@pytest.mark.parametrize("dialect", DIALECTS)
def test_simple_programs_read_as_an_analyst_would_write_them(program, sql, dialect):
    written = to_sql(Program.parse(program), Table(["Team", "Points"], [["A", "1"], ["B", "2"]]), dialect)
    assert written == (re.sub(r'"\w+"', r"data.\g<0>", sql) if dialect == "sqlite" else sql)


def test_an_unknown_dialect_is_named(medals):
    with pytest.raises(InputError, match="oracle"):
        to_sql(Program.parse("count()"), medals, "oracle")


def test_large_numbers_cancel_alike_in_both_executors(duck):
    table = Table(["x"], [["999999999999999"], ["0.00000001"], ["-999999999999999"]])
    program = Program.parse('share("x")')
    assert duck(program, table) == interpret(program, table)


def test_exact_sums_are_the_same_to_the_last_digit(duck):
    table = tidy_table([["K", "V"], ["a", "123456789012345678.91"], ["a", "-123456789012345678.90"], ["b", "0.1"]])
    for text in (
        'sum("V")',
        'sum_by("K", "V")',
        'range("V")',
        'max("V")',
        'greater("V", number("123456789012345678.9")) | count()',
    ):
        assert duck(Program.parse(text), table) == interpret(Program.parse(text), table)
    assert interpret(Program.parse('sum("V")'), table) == (0.11,)


def test_a_column_of_thirty_digits_does_not_round_the_fractions_beside_it(duck):
    table = tidy_table(
        [["K", "A", "B", "C"], ["x", "123456789012345678901234567890", "0.3", "0.1"], ["y", "", "", "0"]]
    )
    program = Program.parse("smallest_column()")
    assert duck(program, table) == interpret(program, table) == ("C",)


def test_sqlite_refuses_a_missing_column_and_does_not_take_its_name_for_text():
    table = Table(["Team", "Founded"], [["Ajax", "May 3, 1900"]])
    sql = to_sql(Program.parse('greater("Founded", date("1800-00-00")) | count()'), table, "sqlite")
    with (
        closing(sqlite3.connect(":memory:")) as connection,
        pytest.raises(sqlite3.OperationalError, match="no such col"),
    ):
        connection.execute("CREATE TABLE data (Team, Founded)").execute(sql)


def test_typed_columns_keep_their_types():
    day = datetime.datetime(2024, 3, 2, 9)
    row = {"b": True, "i": 1, "m": Decimal("0.25"), "d": day.date(), "ts": day, "t": day.time(), "l": day - day}
    types = [field.type for field in Schema(read_table([row])).fields[: len(row)]]
    assert types == ["BOOLEAN", "BIGINT", "DECIMAL(18, 2)", "DATE", "TIMESTAMP", "TIME", "INTERVAL"]


def test_a_column_may_have_a_name_that_postgresql_keeps_for_itself(postgres):
    table = Table(["xmin", "xmin (2)", "ctid"], [["1", "2", "a"], ["3", "4", "b"]])
    check(postgres, "postgres", "%s", table, [Program.parse('argmax("xmin") | select("ctid")')])


def test_a_table_whose_helpers_outnumber_sqlites_columns_is_saved_and_queried(tmp_path):
    table = tidy_table([[f"m{i}" for i in range(700)], ["1 kg"] * 700, ["2 kg"] * 700])
    save_database(table, tmp_path / "t.db", "sqlite")
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        sql = to_sql(Program.parse('equals("m699", phrase("2")) | sum("m698")'), table, "sqlite")
        assert connection.execute(sql).fetchall() == [(2,)]
