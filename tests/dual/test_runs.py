import json
import signal

import pytest
import torch

from executors import Program, answer_items, interpret
from executors.files import read_table
from nlprog.training.corpus import _draw
from nlprog.training.run import Run
from tests.training.test_resume import at_step, outcome

PIECES = ("question_loop", "program_loop", "three_task", "reconstruction", "regularizer", "inference")


@pytest.fixture
def dual(tiny):
    settings = ("dual.width=16", "dual.programs=2", "train.epochs=1", "train.evaluations=1", "train.rerank_epochs=0.2")
    return [*tiny, "--dual", "--labeled-fraction", 0.5, *(f"--set={setting}" for setting in settings)]


def whole_outcome(folder):
    return outcome(folder), *((folder / "model" / f"generator.{end}").read_bytes() for end in ("json", "safetensors"))


def test_changing_the_dropped_answers_changes_nothing_and_a_broken_run_resumes(run, dual, tmp_path, monkeypatch):
    run("train", *dual, "--out", tmp_path / "whole")
    with monkeypatch.context() as patch:
        at_step(patch, 5, lambda trainer: signal.raise_signal(signal.SIGINT))
        with pytest.raises(SystemExit, match="130"):
            run("train", *dual, "--out", tmp_path / "resumed")
    file = tmp_path / "data" / "train.jsonl"
    lines = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    for line in _draw(lines, round(len(lines) / 2), seed=0)[1]:
        line["answer"] = ["1"]
    file.write_text("\n".join(map(json.dumps, lines)))
    run("train", *dual, "--out", tmp_path / "changed")
    run("train", *dual, "--out", tmp_path / "resumed", "--resume")
    assert (
        whole_outcome(tmp_path / "changed") == whole_outcome(tmp_path / "whole") == whole_outcome(tmp_path / "resumed")
    )


def test_each_piece_changes_the_parser_and_inference_alone_does_not(run, dual, tmp_path):
    def trained(piece):
        weights = (f"--set=dual.{name}={0.5 * (name == piece)}" for name in PIECES)
        run("train", *dual, *weights, "--set=train.rerank_epochs=0", "--out", tmp_path / piece)
        return torch.load(tmp_path / piece / "checkpoint.pt")["policy"]["features"]

    nothing = trained("none")
    assert not (tmp_path / "none" / "model" / "generator.json").exists()
    assert [piece for piece in PIECES if torch.equal(trained(piece), nothing)] == ["inference"]


@pytest.mark.parametrize("objective", ["rl", "augmented", "hard-em"])
def test_other_objectives_run_the_loop_on_a_users_unlabeled_file(objective, run, dual, tmp_path):
    lines = [{"table": "tables/shops-1.csv", "question": "Which shop sells most?"}, {"table": "tables/books-1.csv"}]
    (tmp_path / "data" / "unlabeled.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run("train", *dual, "--labeled-fraction", 1, "--objective", objective, "--out", tmp_path / "run")
    logged = {name for record in Run(tmp_path / "run").metrics() for name in record}
    assert {"dual/overruled", "dual/reconstruction", "dev/round_trip"} <= logged


def test_a_bad_unlabeled_line_is_named(run, dual, tmp_path):
    (tmp_path / "data" / "unlabeled.jsonl").write_text('\n{"question": "what?"}')
    assert "unlabeled.jsonl, line 2" in run.fails("train", *dual, "--out", tmp_path / "run")


def test_generated_lines_are_right_and_can_be_evaluated_on(run, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "data")
    written = run("generate", "tables/ships-1.csv", "--count", 6).out
    lines = [json.loads(line) for line in written.splitlines()]
    assert len({line["question"] for line in lines}) == 6
    for line in lines:
        assert answer_items(interpret(Program.parse(line["program"]), read_table(line["table"]))) == line["answer"]
    (tmp_path / "data" / "test.jsonl").write_text(written)
    assert run.json("evaluate", "--dataset", ".", "--split", "test")["correct"] >= 5
    scores = run.json("evaluate", "--dataset", ".", "--generator", "packaged")
    assert scores["perplexity"] > 1 and scores["bleu"] > 5 and scores["round_trip"] > 0.5


def test_a_model_without_a_generator_says_how_to_get_one(run):
    assert "--dual" in run.fails("generate", "datasets/demo/tables/ships-1.csv", "--model", "tests/frozen/model-1")
