"""Relational programs: the interpreter against three engines, on generated databases."""

import sqlite3
from contextlib import closing
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executors import Program
from executors.language.clauses import down
from executors.language.expression import FUNCTIONS
from executors.language.operator import CLAUSES, OPERATORS
from executors.language.wording import in_words
from executors.sql import DuckDBExecutor, to_sql
from executors.sql.translations import ASPECT_TRANSLATIONS, CLAUSE_TRANSLATIONS, FUNCTION_TRANSLATIONS
from tests.engines import agrees, executor, postgres_connection
from tests.generated_databases import databases, random_database
from tests.generated_programs import names_in, random_relational_program

randoms = st.randoms(use_true_random=True)
quick = settings(max_examples=25)


@pytest.fixture(scope="module")
def postgres():
    yield from postgres_connection()


def check(run, dialect, database, random):
    for program in (random_relational_program(random, database, dialect) for _ in range(20)):
        assert agrees(run(program, database), program, database), f"{program}\n{to_sql(program, database, dialect)}"


def test_every_clause_and_function_has_sql():
    assert set(CLAUSE_TRANSLATIONS) == set(CLAUSES.values())
    assert {*FUNCTION_TRANSLATIONS, *ASPECT_TRANSLATIONS, down} == set(FUNCTIONS.values())


def test_generated_programs_use_the_whole_language_print_and_parse_back_and_have_words():
    random, used = Random(0), set()
    for database in (random_database(random) for _ in range(40)):
        for program in (random_relational_program(random, database) for _ in range(40)):
            used |= names_in(program)
            assert Program.parse(str(program)) == program
            assert not set("{}") & set(in_words(program)), program
    assert used == {*CLAUSES, *FUNCTIONS, *OPERATORS}


@quick
@given(databases(), randoms)
def test_interpreter_agrees_with_duckdb(database, random):
    check(DuckDBExecutor(), "duckdb", database, random)


@quick
@given(databases(), randoms)
def test_interpreter_agrees_with_sqlite(database, random):
    with closing(sqlite3.connect(":memory:")) as connection:
        check(executor(connection, "sqlite", database), "sqlite", database, random)


@quick
@given(databases(), randoms)
def test_interpreter_agrees_with_postgresql(postgres, database, random):
    check(executor(postgres, "postgres", database), "postgres", database, random)
