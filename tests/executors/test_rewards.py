import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from executors import InputError, Program, SetAnswer, Table
from executors.matching.answers import RowsAnswer
from executors.rewards import f1
from executors.scoring import score_program, score_sql, score_sql_batch, sql_reward
from executors.sql import sandbox, to_sql
from executors.sql.sandbox import Sandbox
from nlprog.data.folder import Folder

CITIES = Table(
    ["City", "Country", "Founded", "Area", "Code"],
    [["Oslo", "Norway", "May 3, 2001", "454 km", "007"], ["Lund", "Sweden", "June 1, 1990", "26 km", "046"]],
)


@pytest.mark.parametrize(
    ("sql", "answer", "reward"),
    [
        ("SELECT City, Founded FROM data LIMIT 1", [["Oslo", "May 3, 2001"]], 1),
        ("SELECT 'Oslo', DATE '2001-05-03'", [["Oslo", "May 3, 2001"]], 1),
        ("SELECT City, Area FROM data", [["Lund", "26 km"], ["oslo", 454]], 1),
        ("SELECT City, Area FROM data LIMIT 1", [["Oslo", "454 kg"]], 0),
        ("SELECT 'Oslo Norway'", [["Oslo", "Norway"]], 0),
        ("SELECT Country, City FROM data LIMIT 1", [["Oslo", "Norway"]], 0),
        ("SELECT 'a', 1 / 3", [["a", 0.3333333]], 1),
        ("SELECT 'a', 1 / 3", [["a", 0.3333]], 0),
        ("SELECT 'B+', 1", [["B", 1]], 0),
        ("SELECT 'a', -1", [["a", "1"]], 0),
        ("SELECT 'a', 7", [["a", "007"]], 0),
        ("SELECT 'a', 9007199254740993", [["a", 9007199254740992]], 0),
        ("SELECT 'a', NULL, 1 < 2", [["a", None, "true"]], 1),
        ("SELECT 'a', 1 FROM data", [["a", 1]], 0),
        ("SELECT * FROM data WHERE City = 'Lund'", [["Lund", "Sweden", "1990-06-01", "26 km", "046"]], 1),
        ("Here it is:\n```sql\nSELECT 1\n```\nNo, rather\n```SQL\nSELECT COUNT(*) FROM data;\n```\nDone.", 2, 1),
        ("```SELECT 2```", 2, 1),
        ("<think>```sql\nSELECT 1```</think>\n`SELECT 2`", 2, 1),
        ("```sql\nSELECT 2\n```\nOutput:\n```\n2\n```", 2, 1),
        ("```sql\nSELECT 2", 2, 1),
    ],
)
def test_rows_match_cell_by_cell(sql, answer, reward):
    assert score_sql(sql, CITIES, answer).reward == reward


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 9).map(lambda n: n / 7), st.integers(0, 2))), st.randoms()
)
def test_rows_match_in_any_order_and_despite_noise(rows, random):
    noisy = [(a, b + random.uniform(-1e-9, 1e-9), c) for a, b, c in random.sample(rows, len(rows))]
    assert RowsAnswer(rows).matches(noisy) and not RowsAnswer(rows).matches([*noisy, ("a", 0.0, 0)])
    assert RowsAnswer(rows).overlap(noisy[1:]).shared == len(noisy[1:])


def test_order_counts_only_on_request_and_a_gold_query_can_stand_for_the_answer():
    down, gold = "SELECT City FROM data ORDER BY City DESC", "SELECT City FROM data ORDER BY City"
    assert [score_sql(down, CITIES, gold=gold, ordered=ordered).reward for ordered in (False, True)] == [1, 0]
    assert [score_sql(sql, CITIES, ["Lund", "Oslo"], ordered=True).reward for sql in (gold, down)] == [1, 0]
    assert score_sql("SELECT 1 WHERE false", CITIES, gold="FROM data LIMIT 0").reward == 1
    with pytest.raises(InputError, match="Tin FROM data' failed"):
        score_sql(down, CITIES, gold="SELECT Tin FROM data")
    with pytest.raises(InputError, match="one of `answer` and `gold`"):
        score_sql(down, CITIES)


def test_the_table_is_plain_unless_a_query_names_a_helper(medals):
    assert score_sql("SELECT COUNT(*), SUM(Gold)::TEXT || '!' FROM data", medals, [[4, "14!"]]).reward == 1
    assert score_sql("SELECT SUM(Gold) AS row_id FROM data", medals, 14).reward == 1
    assert len(score_sql("FROM data", medals, [[]]).result[0]) == len(medals.columns)
    assert score_sql(to_sql(Program.parse('total_row() | select("Gold")'), medals), medals, 14).reward == 1


def test_f1_gives_partial_credit_for_items_and_rows(medals):
    assert score_program('equals("Gold", 5) | select("Nation")', medals, "Italy", reward=f1).reward == 2 / 3
    assert score_program('sum_by("Region", "Gold")', medals, [["North", 6], ["South", 9]], reward=f1).reward == 0.5
    assert score_sql("SELECT City FROM data", CITIES, gold="SELECT 'Oslo'", reward=f1).reward == 2 / 3
    assert score_sql("FROM data LIMIT 0", CITIES, [], reward=f1).reward == 1


def test_a_users_grouped_averages_are_solved_and_score_from_a_prediction_file(tmp_path):
    (tmp_path / "t.csv").write_text("Zone,Pay\nZone 1,1\nZone 1,1\nZone 1,2\nZone 2,5\nZone 3,\n")
    answer = [["Zone 1", 1.3333333], ["Zone 2", 5], ["Zone 3", None]]
    (tmp_path / "train.jsonl").write_text(json.dumps({"table": "t.csv", "question": "mean pay", "answer": answer}))
    dataset, program = Folder(tmp_path), Program.parse('average_by("Zone", "Pay")')
    (example,) = dataset.load("train")
    assert example.is_answered_by(program) and dataset.is_right(example, program)
    assert not SetAnswer.of([["Oslo", "Norway"]]).matches(("Oslo Norway",))


def test_a_batch_keeps_its_order_through_failures_timeouts_and_more_tables_than_fit(monkeypatch):
    monkeypatch.setattr(sandbox, "_COLUMN_BYTES", 100 << 20)
    tables = [Table(["n"], [[n]]) for n in range(5)] * 2
    queries = ["SELECT n FROM data"] * 10
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n WHERE i < 0"
    queries[1], queries[2] = "SELECT error('no')", endless
    scores = score_sql_batch(queries, tables, [*range(5)] * 2, Sandbox(seconds=1))
    assert [score.reward for score in scores] == [1, 0, 0, *[1] * 7]
    assert "more than 1 s" in scores[2].error


def test_trls_columns_are_taken_as_they_come(tmp_path):
    (tmp_path / "t.csv").write_text("n\n1\n")
    tables = [str(tmp_path / "t.csv"), {"header": ["n"], "rows": [["2"]]}, CITIES]
    completions = ["SELECT n FROM data", [{"role": "assistant", "content": "```sql\nFROM data\n```"}], "I don't know"]
    columns = {"prompts": [""] * 3, "completion_ids": [], "trainer_state": None}
    rewards = sql_reward(
        completions=completions, table=tables, answer=["1", None, "x"], gold=[None, "SELECT 2", ""], **columns
    )
    assert rewards == [1, 1, 0]


@pytest.mark.parametrize(
    ("sql", "answer"),
    [("SELECT 'B'", "B+"), ("SELECT 'A (US)'", "A (UK)"), ("SELECT 21", "021"), ("SELECT 1, 2", [2, 1])],
)
def test_strictly_items_are_one_column_of_cells(sql, answer):
    assert [score_sql(sql, CITIES, answer, strict=strict).reward for strict in (False, True)] == [1, 0]
    assert sql_reward([sql, "SELECT 'a' FROM data"], table=[CITIES] * 2, answer=[answer, ["A"]]) == [0, 1]


@pytest.mark.parametrize(
    "columns",
    [{"answer": "18"}, {"table": CITIES}, {"table": [{"rows": []}] * 2}, {"reward": "f1"}, {"answer": [{}, {}]}],
)
def test_a_mistake_in_the_call_is_an_error_and_not_a_reward_of_zero(columns):
    with pytest.raises(InputError):
        sql_reward(["SELECT 1", "SELECT 8"], **{"table": [CITIES] * 2, "answer": [1, 8]} | columns)
