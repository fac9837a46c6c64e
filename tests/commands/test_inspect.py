import json

import pytest

from nlprog.training.run import Run
from tests.frozen.test_frozen import copy_of_run


@pytest.fixture
def trained(run, tiny, tmp_path):
    run("train", *tiny, "--set=train.epochs=3", "--set=train.rerank_epochs=0", "--out", tmp_path / "run")
    return tmp_path / "run"


def reports(run, *flags):
    return [json.loads(line) for line in run("inspect", *flags, "--json", "--device=cpu").out.splitlines()]


def test_a_whole_split_agrees_with_the_run_and_its_memory(run, trained):
    dev = reports(run, trained)
    assert sum(report["right"] for report in dev) == Run(trained).best()["dev/correct"]
    assert len(dev) == Run(trained).best()["dev/total"] and {r["memory_source"] for r in dev} == {"search"}
    assert reports(run, trained, "--wrong") == [report for report in dev if not report["right"]]

    gaps = []
    for report in reports(run, trained, "--split=train"):
        assert report["memory_source"] == "checkpoint" and all(entry["right"] for entry in report["memory"])
        assert sum(entry["share"] for entry in report["memory"]) == pytest.approx(1)
        in_beam = {entry["program"]: entry["probability"] for entry in report["beam"]}
        gaps += [abs(e["probability"] - in_beam[e["program"]]) for e in report["memory"] if e["program"] in in_beam]
    # They differ where a program has two routes, and the beam or the memory holds only one.
    assert len(gaps) > 50 and sum(gap < 0.02 for gap in gaps) > 0.9 * len(gaps)


def test_the_terminal_shows_words_programs_and_verdicts_within_its_width(run, trained, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    (report,) = reports(run, trained, "--id", "train.jsonl:3")
    text = run("inspect", trained, "--id", "train.jsonl:3", "--device=cpu").out
    best = report["memory"][0]
    assert all(part in text for part in (report["question"], best["words"], best["program"], "π(B) = "))
    monkeypatch.setenv("COLUMNS", "90")
    assert max(map(len, run("inspect", trained, "--device=cpu").out.splitlines())) <= 110
    assert "looks like 'train.jsonl:1'" in run.fails("inspect", trained, "--id", "nope")
    assert "not a run folder" in run.fails("inspect", trained / "model")


def test_a_released_run_can_be_inspected_once_it_has_a_model(run, tmp_path):
    folder = copy_of_run("run-0.1.0", tmp_path)
    assert "has saved one" in run.fails("inspect", folder)
    run("train", "--resume", "--out", folder, "--device=cpu")
    assert reports(run, folder, "--split=train", "--limit=1")[0]["memory"]
