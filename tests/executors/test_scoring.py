import sys

import pytest

from executors import Program, Table
from executors.scoring import score_program, score_sql
from executors.sql import DuckDBExecutor, to_sql
from executors.sql.sandbox import Sandbox


def test_a_program_earns_one_for_the_right_answer(medals):
    program = 'argmin("Gold") | select("Nation")'
    assert score_program(program, medals, "united states") == (1.0, ["United States"], None)
    assert score_program(program, medals, ["Peru"], DuckDBExecutor()) == (0.0, ["United States"], None)


def test_a_broken_program_earns_zero_and_says_why(medals):
    assert score_program('select("Tin")', medals, []) == (0.0, [], "the table has no column 'Tin'")


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT Gold FROM data WHERE Nation = 'Peru';", 3),
        ("WITH top AS (FROM data WHERE Gold = 5) SELECT Nation FROM top", ["Côte d'Ivoire", "Italy"]),
        ("SELECT 0.1 + 0.2", "0.3"),
        ("SELECT DATE '2001-05-03'", "May 3, 2001"),
        ("SELECT 1 < 2", "yes"),
        ("SELECT Nation FROM data WHERE Gold > 99", []),
    ],
)
def test_sql_text_is_scored(sql, answer, medals):
    assert score_sql(sql, medals, answer).reward == 1


@pytest.mark.parametrize("text", ['sum_by("Region", "Gold")', 'sum("Gold")', 'sum("Best time")'])
def test_a_programs_sql_earns_what_the_program_does(text, medals):
    answer = score_program(text, medals, []).result
    assert score_sql(to_sql(Program.parse(text), medals), medals, answer).reward == 1


def test_each_query_sees_its_own_table(medals):
    assert score_sql("SELECT COUNT(*) FROM data", Table(["a"], [["x"]]), 1).reward == 1
    assert score_sql("SELECT Nation FROM data LIMIT 1", medals, "Peru").reward == 1


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELEC 1", "syntax error"),
        ("SELECT Tin FROM data", "Tin"),
        ("", "single SELECT"),
        ("SELECT 1; SELECT 2", "single SELECT"),
        ("DELETE FROM data", "single SELECT"),
        ("SET memory_limit = '99GB'", "single SELECT"),
        ("INSTALL httpfs", "single SELECT"),
        ("COPY data TO '{file}'", "single SELECT"),
        ("SELECT * FROM read_text('{file}')", "disabled"),
        ("SELECT * FROM '{file}'", "disabled"),
        ("SELECT * FROM range(200000)", "more than 100,000 rows"),
        ("SELECT 1" + " " * 100_000, "longer than"),
    ],
    ids=lambda text: text[:30],
)
def test_a_refused_query_earns_zero_and_changes_nothing(sql, cause, medals, tmp_path):
    file = tmp_path / "private.csv"
    file.write_text("secret\n1\n")
    score = score_sql(sql.format(file=file), medals, [])
    assert score.reward == 0
    assert cause in score.error
    assert file.read_text() == "secret\n1\n"
    assert score_sql("SELECT Nation FROM data LIMIT 1", medals, "Peru").reward == 1


def test_runaway_queries_are_stopped_and_the_next_one_works(medals):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n WHERE i < 0"
    hasty = Sandbox(seconds=1)
    assert "more than 1 s" in score_sql(endless, medals, 0, hasty).error
    assert score_sql("SELECT 1", medals, 1, hasty).reward == 1
    frugal = Sandbox(seconds=60, megabytes=64)
    assert "memory" in score_sql("SELECT length(repeat('x', 3000000000))", medals, 0, frugal).error.lower()
    assert score_sql("SELECT 1", medals, 1, frugal).reward == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the process")
def test_the_memory_limit_leaves_out_what_many_cores_would_map_at_the_start(medals, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import mmap\nstacks = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert score_sql("SELECT COUNT(*) FROM data", medals, 4, Sandbox(megabytes=64)).reward == 1


@pytest.mark.parametrize(
    "write",
    ["DELETE FROM data", "UPDATE data SET Gold = 0", "INSERT INTO data (Gold) VALUES (9)"],
)
def test_the_engine_refuses_a_write_inside_a_select(write, medals):
    for _ in range(2):  # A failure starts a new transaction, which must be read-only too.
        assert score_sql(f"WITH x AS ({write} RETURNING 1) SELECT * FROM x", medals, 1).error
    assert score_sql("SELECT COUNT(*), SUM(Gold) FROM data", medals, [[4, 14]]).reward == 1
