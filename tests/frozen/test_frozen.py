"""What released versions stored still means what it did, however the language has changed since."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from executors.language import OPERATORS
from nlprog.api import load_ensemble
from nlprog.data.catalog import open_dataset
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question
from nlprog.storage import upgrades
from nlprog.storage.checkpoints import read_checkpoint
from nlprog.training.run import Run
from tests.training.test_resume import at_step

HERE = Path(__file__).parent
MODELS, RUNS = ("model-1", "model-2"), ("run-0.1.0", "run-0.3.0")


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr("nlprog.policy.device.has_native_bfloat16", lambda device: False)


@pytest.fixture
def changed_language(median):
    """With an operator added, and all the operators in the opposite order."""
    backwards = list(OPERATORS.items())[::-1]
    OPERATORS.clear()
    OPERATORS.update(backwards)


def frozen(name):
    return [json.loads(line) for line in (HERE / f"{name}.jsonl").read_text("utf-8").splitlines()]


def changed_beams(folder, name):
    """The questions whose programs, probabilities or confidence are not those that were frozen."""
    dataset, ensemble = open_dataset(str(HERE / "data")), load_ensemble([folder], torch.device("cpu"))
    examples, changed = dataset.load("dev"), []
    beams = ensemble.weigh(examples, link_question, Grammar.of(dataset))
    for example, beam, expected in zip(examples, beams, frozen(f"{name}.beams"), strict=True):
        program, confidence = ensemble.choose(beam)
        found, wanted = sorted([str(c.program), c.log_prob, share] for c, share in beam), sorted(expected["beam"])
        is_same = len(found) == len(wanted) and all(
            a == pytest.approx(b, abs=2e-4) for a, b in zip(found, wanted, strict=True)
        )
        if not is_same or (str(program), confidence) != pytest.approx(
            (expected["best"], expected["confidence"]), abs=2e-4
        ):
            changed.append(example.question)
    return changed


def copy_of_run(name, tmp_path):
    folder = shutil.copytree(HERE / name, tmp_path / name)
    config = folder / "config.toml"
    config.write_text(config.read_text().replace('"data"\n', json.dumps(str(HERE / "data")) + "\n", 1))
    return folder


@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_gives_the_same_beams(name):
    assert changed_beams(HERE / name, name) == []


@pytest.mark.parametrize("name", MODELS)
def test_so_it_does_after_the_language_changes_and_after_being_saved_again(name, changed_language, run, tmp_path):
    assert changed_beams(HERE / name, name) == []
    run("quantize", HERE / name, "--out", tmp_path / "copy")  # No matrix of these is large enough to be rounded.
    assert json.loads((tmp_path / "copy" / "model.json").read_text())["format"] == 3
    assert changed_beams(tmp_path / "copy", name) == []


@pytest.mark.parametrize("name", MODELS)
def test_these_checks_fail_if_two_operators_swap_places(name, monkeypatch):
    text = json.dumps(upgrades._unnamed()).replace("argmax", "@").replace("argmin", "argmax").replace("@", "argmin")
    monkeypatch.setattr(upgrades, "_unnamed", lambda: json.loads(text))
    assert len(changed_beams(HERE / name, name)) > 10


@pytest.mark.parametrize("is_changed", [False, True], ids=["today", "changed language"])
@pytest.mark.parametrize("name", RUNS)
def test_an_unfinished_run_keeps_its_memories_and_its_losses(name, is_changed, run, tmp_path, monkeypatch, request):
    if is_changed:
        request.getfixturevalue("changed_language")
    folder, losses, memories = copy_of_run(name, tmp_path), frozen(f"{name}.losses"), []
    at_step(monkeypatch, losses[0]["step"] - 1, lambda trainer: memories.extend(trainer.problems.memories))
    assert "dropped" not in run("train", "--resume", "--out", folder, "--device", "cpu").err
    assert [[known.program for known in memory] for memory in memories] == frozen(f"{name}.memories")

    # The generator has dropout, whose draws differ between builds of torch, so only its run's first step is compared.
    logged = {record["step"]: record for record in Run(folder).metrics()}
    for expected in losses if name == "run-0.1.0" else losses[:1]:
        assert {key: logged[expected["step"]][key] for key in expected} == pytest.approx(expected, abs=1e-3)
    assert read_checkpoint(folder / "checkpoint.pt")["finished"]
