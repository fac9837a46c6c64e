"""On demand: python -m pytest -s tests/benchmarks/test_source_sql.py

Does the SQL give the same result on the user's own file? The questions and their judge are those of test_language.py.
"""

import json
import runpy
import sqlite3
from contextlib import closing
from functools import cache

import duckdb
import pytest

import nlprog
from executors import answer_items, interpret
from executors.files import read_database
from executors.sql import to_sql
from executors.sql.duck import quoted
from tests.benchmarks.test_language import programs_by_line


@pytest.fixture(scope="module")
def cases(benchmark_file):
    questions = benchmark_file("../analyst/questions.jsonl")
    lines = map(json.loads, questions.read_text("utf-8").splitlines())
    return [line | {"path": questions.parent / line["table"]} for line in lines]


@pytest.fixture(scope="module")
def judge(benchmark_file):
    return runpy.run_path(str(benchmark_file("../check.py")))


def rows_from(connection, *statements):
    """Those of the last statement, or the engine's complaint as one cell."""
    with closing(connection):
        try:
            return [list(row) for row in [connection.execute(sql).fetchall() for sql in statements][-1]]
        except (duckdb.Error, sqlite3.Error) as error:
            return [str(error).splitlines()[0]]


def loading(path, database):
    """As an analyst would load a CSV file: NA is empty, and a second row of headers is skipped."""
    ((name, table),) = database.tables.items()
    rows = f"FROM read_csv('{path}', nullstr = ['', 'NA'])"
    return f"CREATE TABLE {quoted(name)} AS {rows} OFFSET (SELECT COUNT(*) - {table.size} {rows})"


def is_same(judge, case, answer, rows):
    """Repeats and empty cells count, and the spelling of a date or a number does not."""
    wanted, found = (judge["as_rows"](side) for side in (answer, rows))
    if list(map(len, wanted)) != list(map(len, found)):
        return False
    return not wanted or judge["same_rows"](wanted, found, {"ordered": case.get("ordered")})


def test_right_answers_have_sql_that_gives_them_on_the_source(cases, judge):
    model, read = nlprog.load(device="cpu"), cache(nlprog.read)
    right, plain, misses = 0, 0, []
    for case in cases:
        try:
            result = model.ask(read(case["path"]), case["question"])
        except nlprog.InputError:
            continue
        if judge["verdict"](case, result.to_json()) != "right":
            continue
        right += 1
        if case["path"].suffix == ".sqlite":
            rows = rows_from(sqlite3.connect(f"{case['path'].as_uri()}?mode=ro", uri=True), result.sql)
        else:
            rows = rows_from(duckdb.connect(), *filter(None, [result.source_sql, result.sql]))
        if not is_same(judge, case, result.answer, rows):
            misses.append(f"{case['question']}: {result.sql}: {rows!s:.200}")
        elif "all_varchar" not in (result.source_sql or ""):
            plain += 1
    print("", *misses, sep="\n")
    print(f"{right - len(misses)} of {right} right answers have SQL that gives them, {plain} after a plain read_csv")
    assert right and misses == []


def test_relational_programs_have_sql_that_runs_on_the_source(cases, judge):
    read, programs, misses = cache(read_database), programs_by_line(), []
    for number, program in programs.items():
        case = cases[number - 1]
        path, database = case["path"], read(case["path"])
        if path.suffix == ".sqlite":
            connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
            rows = rows_from(connection, to_sql(program, database, "sqlite"))
        else:
            rows = rows_from(duckdb.connect(), loading(path, database), to_sql(program, database))
        if not is_same(judge, case, answer_items(interpret(program, database)), rows):
            misses.append(f"line {number}: {program}: {rows!s:.200}")
    print("", *misses, f"{len(programs) - len(misses)} of {len(programs)} programs' SQL gives their result", sep="\n")
    assert misses == []
