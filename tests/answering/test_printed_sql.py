"""The printed SQL on the user's own file or database."""

import datetime
import json
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest

from executors import Program, interpret
from executors.files import tidy_table
from executors.sql import to_sql
from executors.values.printing import render

HEADER = ["Customer", "Placed", "Units", "How likely are you to recommend us to a friend or a colleague of yours?"]
ROWS = [
    ["Alder Foods", "2022-03-04", 5, "Very"],
    ["Birch Glass", "2023-01-01", 7, "Hardly"],
    ["Alder Timber", "2023-06-30", 2, "Very"],
    ["Cedar Mills", "2024-02-29", 9, "Very"],
]
QUESTIONS = {
    "How many orders were placed in 2023?": ["2"],
    "What is the total units of Alder?": ["7"],
    "Which customer is listed last?": ["Cedar Mills"],
    "Which customer was placed most recently?": ["Cedar Mills"],
    "How many are Hardly likely to recommend us?": ["1"],
    "units by year placed": [["2022", "5"], ["2023", "9"], ["2024", "9"]],
}


def printed(connection, sql):
    rows = [[c if isinstance(c, str) else render(float(c)) for c in row] for row in connection.execute(sql).fetchall()]
    return sorted(row if row[1:] else row[0] for row in rows)


@pytest.fixture
def frame():
    return pd.DataFrame(ROWS, columns=HEADER)


def test_sql_runs_on_a_tidy_file_as_duckdb_loads_it(model, frame, tmp_path):
    frame.to_csv(path := tmp_path / "it's.csv", index=False)
    for result in model.ask_many(path, QUESTIONS):
        assert result.source_sql == f"""CREATE TABLE data AS SELECT * FROM read_csv('{tmp_path}/it''s.csv')"""
        assert printed(duckdb.connect().execute(result.source_sql), result.sql) == QUESTIONS[result.question]
        assert result.answer == QUESTIONS[result.question]


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_sql_runs_on_a_databases_own_table_and_on_its_saved_copy(connect, run, tmp_path):
    with closing(connect(tmp_path / "shop.db")) as connection:
        connection.execute(f'CREATE TABLE "my orders" (Customer TEXT, Placed TEXT, Units INT, "{HEADER[-1]}" TEXT)')
        connection.executemany('INSERT INTO "my orders" VALUES (?, ?, ?, ?)', ROWS)
        connection.commit()
    output = run("ask", tmp_path / "shop.db", *QUESTIONS, "--json", "--save-db", tmp_path / "copy.db").out
    lines = list(map(json.loads, output.splitlines()))
    assert [line["source_sql"] for line in lines] == [""] * len(QUESTIONS)
    for name in ("shop.db", "copy.db"):
        with closing(connect(tmp_path / name)) as connection:
            assert [printed(connection, line["sql"]) for line in lines] == list(QUESTIONS.values())


def test_source_sql_converts_what_duckdb_would_leave_as_text(model, tmp_path):
    lines = ["Shop,Opened,Sales", 'Ash,"May 3, 2021","$1,200"', 'Elm,"June 4, 2023",NA', 'Oak,"May 9, 2024",$90']
    (path := tmp_path / "shops.csv").write_text("\n".join(lines))
    result = model.ask(path, "What is the total sales of shops opened after 2022?")
    assert printed(duckdb.connect().execute(result.source_sql), result.sql) == result.answer == ["90"]


def test_there_is_no_source_sql_where_only_a_saved_copy_will_do(model, frame, tmp_path):
    (path := tmp_path / "trips.csv").write_text("Trip,Length\nA,12 km\nB,900 m\nC,3 km\n")
    assert model.ask(path, "Which trip has the greatest length?").source_sql is None
    assert model.ask(frame, "How many customers are there?").source_sql is None
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("CREATE TABLE t (Shop, Sales); INSERT INTO t VALUES ('Ash', '$9'), ('Elm', '$10')")
        assert model.ask(connection, "What is the total sales?").source_sql is None


@pytest.mark.parametrize(
    ("step", "condition"),
    [
        ('equals("Name", phrase("foods"))', """"Name" ILIKE '%food%'"""),
        ('equals("Name", phrase("ash"))', """"Name" IN ('Ash Foods', 'Red Ash')"""),
        ('equals("Name", phrase("cafe"))', """"Name" = 'Café Food'"""),
        ('equals("Name", phrase("nobody"))', """"Name" = 'nobody'"""),
        ('differs("Name", phrase("red"))', """"Name" <> 'Red Ash' OR "Name" IS NULL"""),
    ],
)
def test_a_phrase_becomes_a_test_that_passes_the_same_rows(step, condition):
    names = ["Ash Foods", "Red Ash", "Cashew", "Café Food"]
    table, program = tidy_table([["Name"], *zip(names)]), Program.parse(f"{step} | count()")
    sql = to_sql(program, table, as_answer=True)
    assert sql == f"SELECT COUNT(*) FROM data WHERE {condition}"
    connection = duckdb.connect().execute('CREATE TABLE data AS SELECT unnest(?) AS "Name"', [names])
    assert connection.execute(sql).fetchall() == [interpret(program, table)]


@pytest.mark.parametrize("start", ["2023", "the start of 2023", "January 2023", "2023-01-01", "January 1, 2023"])
def test_since_includes_its_day(model, frame, start):
    result = model.ask(frame, f"How many orders were placed since {start}?")
    assert result.answer == ["3"], result.program


def test_since_is_not_read_as_on(model, frame):
    assert model.ask(frame, "units since 2023-06-30").answer in (["2", "9"], ["11"])
    assert model.ask(frame, "units on 2023-06-30").answer == ["2"]


def test_after_leaves_its_year_out(model, frame):
    assert model.ask(frame, "How many orders were placed after 2023?").answer == ["1"]


def test_a_note_spells_out_a_date_relative_to_today(model, frame, monkeypatch):
    for module in ("values.relative", "language.wording"):
        monkeypatch.setattr(f"executors.{module}.today", lambda: datetime.date(2024, 3, 9))
    result = model.run(frame, 'at_least("Placed", ago(9, "day")) | count()')
    assert result.answer == ["1"] and "Today is 2024-03-09, so 9 days ago is February 29, 2024." in result.notes
    assert "'2024-02-29'" in result.sql
