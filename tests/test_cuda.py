"""Each path that makes tensors, on a GPU."""

import signal

import pytest
import torch

import nlprog
from nlprog.policy.extras.config import ArchitectureConfig
from nlprog.speed.asking import QUESTIONS, sales
from nlprog.training.objectives import OBJECTIVES
from nlprog.training.run import Run
from tests.training.test_resume import at_step

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
GPU, CPU = ["--device", "cuda"], ["--device", "cpu"]
DUAL = ["--dual", "--labeled-fraction=0.5", "--set=dual.width=16", "--set=dual.regularizer=0.01"]
CHANGES = [
    *([f"--objective={name}"] for name in OBJECTIVES),
    *([f"--set=policy.extras.{name}=2"] for name in ArchitectureConfig.__struct_fields__),
    ["--set=objective.inside=sample", "--set=train.shuffle_columns=0.5"],
    ["--init=packaged"],
    DUAL,
]


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change[0])
def test_a_model_trained_on_the_gpu_scores_alike_on_the_cpu(change, run, tiny, tmp_path):
    run("train", *tiny, *change, *GPU, "--out", tmp_path / "run")
    scores = run.json("evaluate", *tiny[:2], "--model", tmp_path / "run", *CPU)
    assert abs(scores["correct"] - Run(tmp_path / "run").best()["dev/correct"]) <= 2


@pytest.mark.parametrize(("first", "second"), [(GPU, CPU), (CPU, GPU)], ids=["gpu to cpu", "cpu to gpu"])
def test_a_run_resumes_on_the_other_device(first, second, run, tiny, tmp_path, monkeypatch):
    flags = [*tiny, *DUAL, "--set=train.average_last=0.9", "--out", tmp_path / "run"]
    with monkeypatch.context() as patch:
        at_step(patch, 6, lambda trainer: signal.raise_signal(signal.SIGINT))
        with pytest.raises(SystemExit, match="130"):
            run("train", *flags, *first)
    assert "steps 8 to" in run("train", *flags, *second, "--resume").err
    assert torch.load(tmp_path / "run" / "checkpoint.pt")["finished"]


def test_the_packaged_model_answers_and_writes_as_on_the_cpu(run):
    on_gpu, on_cpu = (nlprog.load(device=flags[1]).ask_many(sales(30), QUESTIONS) for flags in (GPU, CPU))
    assert [result.answer for result in on_gpu] == [result.answer for result in on_cpu]
    assert [r.confidence for r in on_gpu] == pytest.approx([r.confidence for r in on_cpu], abs=0.05)
    assert len(run("generate", "datasets/demo/tables/ships-1.csv", "--count", 4, *GPU).out.splitlines()) == 4


def test_variance_is_measured(run, tiny):
    variances = run.json("variance", *tiny, *GPU, "--batches", 1, "--draws", 2)
    assert all(variance >= 0 for stage in variances.values() for variance in stage.values())
    assert any(variances["early"].values())
