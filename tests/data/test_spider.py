import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import torch

from executors.tables.column import Kind
from nlprog.data.spider import Spider
from nlprog.data.spider_engine import is_same_result
from nlprog.training.trainer import Trainer
from tests.school import QUESTIONS, write_spider

OLD_MODEL = Path(__file__).parents[1] / "frozen" / "model-2"
SMALL = ["--config=small", "--set=policy.width=32", "--set=policy.scratch_min_tables=1", "--device=cpu"]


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
    golds = [
        {"db_id": "zoo", "question": "Kinds?", "query": "SELECT DISTINCT kind FROM pet WHERE kind != 'distinct'"}
    ] * 5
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


def test_published_predictions_score_as_they_do_officially(run, benchmark_file):
    flags = ["--data", benchmark_file("spider.zip"), "--score", benchmark_file("checks/spider-dev-codes-1b.sql")]
    scores = run.json("evaluate", "--dataset=spider", *flags)
    assert (scores["correct"], scores["total"]) == (805, 1034)


def test_tuning_databases_are_apart_from_those_that_are_learnt_from(tmp_path):
    spider, count = Spider(write_spider(tmp_path)), len(QUESTIONS)
    ids = {split: [example.id for example in spider.load(split)] for split in ("fit", "held-out", "dev")}
    assert ids["fit"] + ids["held-out"] == [f"train-{i}" for i in range(2 * count)]
    assert len(ids["fit"]) == len(ids["dev"]) == count


def test_a_model_learns_from_answers_and_its_prediction_file_scores_the_same(run, tmp_path):
    data = ["--dataset=spider", "--data", write_spider(tmp_path / "spider")]
    schedule = ["--set=train.epochs=90", "--set=train.learning_rate=0.01", "--set=train.warmup_steps=5"]
    run("train", *data, *SMALL, *schedule, "--set=train.evaluations=1", "--out", tmp_path / "run")
    scores = run.json("evaluate", *data, "--model", tmp_path / "run", "--predictions", tmp_path / "dev.sql")
    assert scores["correct"] >= 15 and scores["total"] == 19
    assert run.json("evaluate", *data, "--score", tmp_path / "dev.sql")["correct"] == scores["correct"]
    assert "How many teachers are there?" in run("inspect", tmp_path / "run").out
    assert "not trained on questions about databases" in run.fails("evaluate", *data, "--model", OLD_MODEL)
    assert "single tables" in run.fails("train", *data, *SMALL, "--dual", "--out", tmp_path / "dual")


def test_weights_depend_on_neither_the_gold_queries_text_nor_an_interruption(run, tmp_path, monkeypatch):
    def train(name, *more):
        flags = ["--dataset=spider", "--data", tmp_path / name, *SMALL, "--set=train.checkpoint_every=1"]
        run("train", *flags, "--out", tmp_path / f"{name}-run", *more)
        state = torch.load(tmp_path / f"{name}-run" / "checkpoint.pt")
        return state["memories"], {name: weight.tolist() for name, weight in state["policy"].items()}

    def stopping(trainer, train_step=Trainer.train_step):
        if trainer.step == 3:
            raise RuntimeError("stopped")
        return train_step(trainer)

    write_spider(tmp_path / "plain")
    write_spider(tmp_path / "wrapped", {question: f"SELECT * FROM ({sql})" for question, sql in QUESTIONS.items()})
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="stopped"):
        patch.setattr(Trainer, "train_step", stopping)
        train("wrapped")
    assert train("wrapped", "--resume") == train("plain")


def test_a_resampled_copy_keeps_the_kinds_of_its_columns(tmp_path):
    with closing(sqlite3.connect(write_spider(tmp_path) / "database" / "school" / "school.sqlite")) as connection:
        connection.executescript("UPDATE teacher SET town = CASE name WHEN 'Ada' THEN 'x' ELSE '7' END")
    example = Spider(tmp_path, copies=20).load("fit")[0]
    towns = [copy.table("teacher").column("town") for copy, _ in example.answer.copies]
    assert any("x" not in town.cells for town in towns) and {town.kind for town in towns} == {Kind.TEXT}
