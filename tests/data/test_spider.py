import json
import sqlite3
from contextlib import closing

import pytest

from nlprog.data.spider_engine import is_same_result


@pytest.mark.parametrize(
    ("expected", "found", "as_bags", "as_lists"),
    [
        ([], [], True, True),
        ([(1, "a"), (2, "b")], [("a", 1), ("b", 2)], True, True),
        ([(1, "a"), (2, "b")], [("b", 2.0), ("a", 1.0)], True, False),
        ([(1, "a"), (2, "b")], [(2, "a"), (1, "b")], False, False),
        ([(1,), (1,), (2,)], [(1,), (2,), (2,)], False, False),
        ([(1,)], [(1, 1)], False, False),
        ([(0.3,)], [(0.1 + 0.2,)], False, False),
    ],
)
def test_results_are_the_same_under_some_order_of_the_columns(expected, found, as_bags, as_lists):
    assert [is_same_result(expected, found, ordered=ordered) for ordered in (False, True)] == [as_bags, as_lists]


def test_every_question_counts_and_a_prediction_can_only_read(run, tmp_path):
    (folder := tmp_path / "spider_data" / "database" / "zoo").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "zoo.sqlite")) as connection:
        connection.executescript("CREATE TABLE pet (kind); INSERT INTO pet VALUES ('cat'), ('cat'), ('distinct');")
    golds = [{"db_id": "zoo", "query": "SELECT DISTINCT kind FROM pet WHERE kind != 'distinct'"}] * 5
    for name in ("dev.json", "train_spider.json"):
        (folder.parents[1] / name).write_text(json.dumps(golds))
    lines = [
        "DELETE FROM pet RETURNING kind",
        f"ATTACH '{tmp_path / 'new.db'}' AS x",
        "",
        "SELECT kind FROM pet LIMIT 2",
    ]
    (tmp_path / "guess.sql").write_text("\n".join(lines))
    flags = ["--dataset=spider", "--data", tmp_path]
    assert run.json("evaluate", *flags, "--score", tmp_path / "guess.sql") == {
        "correct": 1,
        "total": 5,
        "accuracy": 0.2,
    }
    assert not (tmp_path / "new.db").exists()
    assert "only --score" in run.fails("evaluate", *flags)


def test_published_predictions_score_as_they_do_officially(run, benchmark_file):
    flags = ["--data", benchmark_file("spider.zip"), "--score", benchmark_file("checks/spider-dev-codes-1b.sql")]
    scores = run.json("evaluate", "--dataset=spider", *flags)
    assert (scores["correct"], scores["total"]) == (805, 1034)
