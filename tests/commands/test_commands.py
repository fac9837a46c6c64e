import csv
import json
import shutil
import subprocess
import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from nlprog.study.groups import group_runs
from nlprog.training.configuring import PRESETS, load_config
from nlprog.training.run import Run


def test_training_raises_the_reward_and_the_saved_model_scores_as_logged(run, tiny, tmp_path):
    shown = run("train", "--objective", "mapo", *tiny, "--out", tmp_path / "run", "--set", "train.epochs=8").out
    records = Run(tmp_path / "run").metrics()
    rewards = [record["train/reward"] for record in records if "train/reward" in record]
    assert rewards[-1] > rewards[0] + 0.2
    assert all({"step", "seconds"} <= record.keys() for record in records)
    assert shown.count("program:") == 5

    data, file = tiny[:2], tmp_path / "predictions.tsv"
    scores = run.json("evaluate", *data, "--model", tmp_path / "run", "--predictions", file, "--device", "cpu")
    assert scores["accuracy"] == Run(tmp_path / "run").best()["dev/accuracy"] > 0
    assert run.json("evaluate", *data, "--score", file) == {k: scores[k] for k in ("correct", "total", "accuracy")}

    run("train", *tiny, "--init", tmp_path / "run", "--out", tmp_path / "tuned", "--set", "train.epochs=0.3")
    assert Run(tmp_path / "tuned").metrics()[0]["train/reward"] > rewards[0] + 0.2


def test_answers_never_reach_inference(run, tiny, tmp_path):
    run("train", *tiny, "--out", tmp_path / "run")
    lines = [json.loads(line) | {"answer": ["x"]} for line in (tiny[1] / "dev.jsonl").read_bytes().splitlines()]
    for name in ("before", "after"):
        run("evaluate", *tiny[:2], "--model", tmp_path / "run", "--predictions", tmp_path / name)
        (tiny[1] / "dev.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_without_exploration_the_memory_grows_from_samples(run, tiny, tmp_path):
    (tiny[1] / "dev.jsonl").unlink()
    run("train", *tiny, "--out", tmp_path / "run", "--set", "search.budget=0", "--set", "objective.samples=20")
    coverage = [record["memory/coverage"] for record in Run(tmp_path / "run").metrics() if "memory/coverage" in record]
    assert 0 == coverage[0] < max(coverage)
    assert (tmp_path / "run" / "model" / "model.json").exists()


def test_duckdb_rewards_train_the_same_model_and_tensorboard_gets_the_metrics(run, tiny, tmp_path):
    flags = [*tiny, "--set", "train.epochs=1"]
    run("train", *flags, "--out", tmp_path / "a")
    run("train", *flags, "--out", tmp_path / "b", "--set", "executor=duckdb", "--tensorboard")
    assert len({(tmp_path / name / "model" / "model.safetensors").read_bytes() for name in "ab"}) == 1
    logged = EventAccumulator(str(tmp_path / "b" / "tensorboard")).Reload().Scalars("train/reward")
    rewards = [record["train/reward"] for record in Run(tmp_path / "b").metrics() if "train/reward" in record]
    assert [event.value for event in logged] == pytest.approx(rewards)


def test_explore_reports_coverage_and_luck(run, tiny):
    report = run.json("explore", *tiny[:2], "--split", "train")
    assert report["coverage"] == 1 > report["decoy_coverage"] > 0
    assert report["programs_per_question"] > 1


def test_compare_runs_every_objective_then_skips_what_is_finished(run, tiny, tmp_path):
    out = tmp_path / "grid"
    flags = [*tiny, "--seeds", 2, "--out", out, "--set", "train.epochs=0.5"]
    run("compare", *flags)
    with (out / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["objective"] for row in rows] == ["mapo", "mml", "iml", "hard-em", "rl", "grpo", "augmented"]
    finals = [Run(out / "mapo" / f"seed-{seed}").metrics()[-1]["dev/accuracy"] for seed in range(2)]
    assert float(rows[0]["dev/accuracy mean"]) == pytest.approx(sum(finals) / 2, abs=1e-5)

    shutil.rmtree(out / "mapo" / "seed-1")
    again = run("compare", *flags, "--objectives", "mapo", "mapo+no-clipping+sampled")
    assert "1 of 4 runs are finished" in again.err
    assert Run(out / "mapo" / "seed-1").metrics()[-1]["dev/accuracy"] == finals[1]
    assert "| `mapo+no-clipping+sampled` | 2 |" in again.out and "| `augmented` | 2 |" in again.out
    assert ", ".join(f"{100 * final:.1f}" for final in finals) in again.out
    with (out / "results.csv").open() as file:
        first, second, *_ = csv.DictReader(file)
    gap = float(second["dev/accuracy mean"]) - float(first["dev/accuracy mean"])
    assert float(second["difference mean"]) == pytest.approx(gap, abs=1e-4)
    assert float(first["dev/accuracy seed 1"]) == finals[1]
    assert "choose another --out" in run.fails("compare", "--dataset=demo", "--objectives=mml+seed=0", "--out", out)
    groups = group_runs([Run(folder) for folder in sorted(out.glob("m*/*"), reverse=True)])
    assert [group.label for group in groups] == ["mml", "mapo", "mapo+no-clipping+sampled"]

    for suffix, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        run("plot", out / "mapo", out / "rl" / "seed-0", "--out", tmp_path / f"figure.{suffix}")
        assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


def test_stratifying_lowers_the_gradients_variance(run, tiny):
    late = run.json("variance", *tiny, "--batches", 4, "--draws", 6, "--set", "train.epochs=6")["late"]
    assert 0 < late["MAPO, 1 inside and 1 outside"] < late["REINFORCE, 2 samples"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --objective ppo", "unknown objective 'ppo'"),
        ("train --dataset nowhere", "neither demo"),
        ("train --dataset wtq --data nowhere.zip", "does not exist"),
        ("train --config huge", "neither a preset"),
        ("train --set train.epoch=2", "unknown field `epoch`"),
        ("train --set objective.min_weight=2", "objective.min_weight"),
        ("train --seed x", "--seed"),
        (f"train --seed {10**30}", "seed"),
        ("train --operators nowhere", "cannot import the operators 'nowhere'"),
        ("train --device abacus", "abacus"),
        ("train --resume", "needs --out"),
        ("train --resume --out typo", "no run to resume"),
        ("train --init nowhere", "not a model folder"),
        ("evaluate --dataset demo --score a --model b", "--model"),
        ("evaluate --dataset demo --model nowhere", "not a model folder"),
        ("evaluate --dataset demo --score nowhere", "No such file"),
        ("explore --dataset demo --split nope", "nope.jsonl"),
        ("compare --dataset demo --objectives mapo+fast --out x", "'fast'"),
        ("plot nowhere --out x.png", "holds no run"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(words, cause, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in run.fails(*words.split())
    assert not list(tmp_path.iterdir())


def test_the_console_script_dispatches():
    command = [sys.executable, "-m", "nlprog", "explore", "--dataset", "demo", "--split", "dev", "--json"]
    assert json.loads(subprocess.check_output(command))["coverage"] > 0.99


def test_presets_resolve():
    assert [load_config(name).policy.encoder.rpartition("/")[2] for name in PRESETS] == [
        "",
        "all-MiniLM-L6-v2",
        "roberta-base",
    ]
    assert load_config(None) == load_config("small")
    assert load_config(None, dataset="wikisql") == load_config("base", dataset="wikisql") != load_config("base")
    assert load_config("small", ["train.epochs=9"], dataset="wikisql").train.epochs == 9


def test_an_objective_of_your_own_trains_is_checked_and_is_not_resumed_once_edited(run, tiny, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def define(body):
        (tmp_path / "mine.py").write_text(f"def loss(rollout, config):\n    return {body}\n")
        sys.modules.pop("mine", None)
        return ["train", *tiny, "--objective", "mine:loss", "--resume", "--out"]

    assert "dev accuracy" in run(*define("-rollout.log_probs.sum(1)"), tmp_path / "run").out
    assert "objective's module changed" in run.fails(*define("-2 * rollout.log_probs.sum(1)"), tmp_path / "run")
    for body in ("None", "-rollout.log_probs.sum()", "-rollout.log_probs.detach().sum(1)"):
        assert "one loss per question" in run.fails(*define(body), tmp_path / "other")
        assert Run(tmp_path / "other").is_empty


def test_the_benchmark_times_every_stage_at_two_sizes(run):
    report = run.json("benchmark", "--questions", 2, "--rows", 5, "--set", "policy.width=16", "--device", "cpu")
    amounts = {}
    for timing in report["timings"]:
        amounts.setdefault(timing["stage"], []).append(timing["amount"])
    assert amounts["Search"] == amounts["Training step, `mapo`"] == [2, 20]
    assert amounts["`nlprog.read`, CSV"] == [5, 50] and amounts["`nlprog ask`, cold"] == [1, 1]
