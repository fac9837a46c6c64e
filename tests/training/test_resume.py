import errno
import os
import signal
import subprocess
import sys
import time

import pytest
import torch

from nlprog.training import objectives
from nlprog.training.run import Run
from nlprog.training.trainer import Trainer


def outcome(folder):
    """All that a run leaves, but for its clocks."""
    state = torch.load(folder / "checkpoint.pt")
    metrics = [
        {k: v for k, v in record.items() if not k.endswith(("seconds", "_gb"))} for record in Run(folder).metrics()
    ]
    weights = {name: weight.tolist() for name, weight in state["policy"].items()}
    return weights, state["memories"], metrics, (folder / "model" / "model.safetensors").read_bytes()


def at_step(monkeypatch, step, action):
    train_step = Trainer.train_step

    def patched(trainer):
        if trainer.step == step:
            action(trainer)
        return train_step(trainer)

    monkeypatch.setattr(Trainer, "train_step", patched)


def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(run, tiny, tmp_path):
    flags = [*tiny, "--set", "train.checkpoint_every=1", "--set", "train.epochs=6", "--set", "search.budget=5"]
    run("train", *flags, "--out", tmp_path / "whole")
    broken = Run(tmp_path / "broken")
    for records in (1, 12):
        command = [sys.executable, "-m", "nlprog.train", *map(str, flags), "--out", broken.folder, "--resume"]
        with subprocess.Popen(command, env=os.environ | {"PYTHONHASHSEED": str(records)}) as process:
            while len(broken.metrics()) < records and process.poll() is None:
                time.sleep(0.005)
            process.kill()
        assert process.returncode != 0
    run("train", "--out", broken.folder, "--resume", "--device", "cpu")
    assert outcome(broken.folder) == outcome(tmp_path / "whole")


@pytest.mark.parametrize("step", [6, 28], ids=["policy", "reranker"])
def test_ctrl_c_saves_the_step_in_hand(step, run, tiny, tmp_path, monkeypatch):
    run("train", *tiny, "--out", tmp_path / "whole")
    at_step(monkeypatch, step, lambda trainer: signal.raise_signal(signal.SIGINT))
    with pytest.raises(SystemExit, match="130"):
        run("train", *tiny, "--out", tmp_path / "run")
    assert torch.load(tmp_path / "run" / "checkpoint.pt")["step"] == step + 1
    run("train", *tiny, "--out", tmp_path / "run", "--resume")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


def fill_the_disk(monkeypatch, trainer):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)


def spoil_the_weights(monkeypatch, trainer):
    trainer.policy.features.data[:] = torch.nan


def spoil_the_loss(monkeypatch, trainer):
    trainer.objective = objectives.Objective(lambda rollout, config: rollout.samples.sum(1) * torch.nan)


@pytest.mark.parametrize(
    ("fault", "cause"), [(fill_the_disk, "No space left"), (spoil_the_weights, "NaN"), (spoil_the_loss, "NaN")]
)
def test_a_fault_stops_the_run_and_keeps_the_last_good_checkpoint(fault, cause, run, tiny, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        at_step(patch, 7, lambda trainer: fault(patch, trainer))
        assert cause in run.fails("train", *tiny, "--out", tmp_path / "run")
    assert torch.load(tmp_path / "run" / "checkpoint.pt")["step"] == 4
    assert not list((tmp_path / "run").glob("*.partial"))
    assert "dev accuracy" in run("train", *tiny, "--out", tmp_path / "run", "--resume").out


def test_resuming_with_other_settings_or_data_names_the_difference(run, tiny, tmp_path):
    flags = [*tiny, "--out", tmp_path / "run"]
    run("train", *flags)
    before = outcome(tmp_path / "run")
    assert "is not empty" in run.fails("train", *flags)
    assert "seed was 0 and is now 1" in run.fails("train", *flags, "--resume", "--seed", 1)
    table = tmp_path / "data" / "tables" / "shops-1.csv"
    table.write_bytes(table.read_bytes().replace(b"Harbour", b"Port"))
    assert "the train tables changed" in run.fails("train", *flags, "--resume")
    assert outcome(tmp_path / "run") == before


def test_two_trainers_cannot_share_a_folder(run, tiny, tmp_path):
    with Run(tmp_path / "run").claim(None, resume=False):
        assert "another process" in run.fails("train", *tiny, "--out", tmp_path / "run")
