"""What a researcher adds from a module of their own, by following the docs."""

import json
import signal
import sys

import pytest
import torch

from nlprog.storage.checkpoints import read_checkpoint
from nlprog.training.config import ObjectiveConfig
from nlprog.training.objectives import OBJECTIVES, Rollout, find_objective, mapo
from nlprog.training.run import Run
from tests.conftest import doc_example
from tests.frozen.test_frozen import HERE
from tests.training.test_objectives import PI
from tests.training.test_resume import at_step, outcome

QUICK = ["--set=train.epochs=0.5", "--set=train.rerank_epochs=0"]


@pytest.fixture
def module(users_folder):
    def write(name, code):
        (users_folder / f"{name}.py").write_text(code)
        sys.modules.pop(name, None)

    return write


@pytest.mark.parametrize(
    ("page", "name"), [("objectives.md", "kl.py"), ("rewards.md", "brevity.py"), ("language.md", "my_operators.py")]
)
def test_each_example_is_under_thirty_lines(page, name):
    assert len(doc_example(page, name).splitlines()) < 30


def test_the_kl_terms_expected_gradient_is_that_of_the_divergence_from_the_reference(module):
    module("kl", doc_example("objectives.md", "kl.py"))
    loss = find_objective(ObjectiveConfig(name="kl:grpo_kl", options={"beta": 2})).loss
    logits, reference = PI.log().requires_grad_(), torch.tensor([0.1, 0.2, 0.3, 0.4])
    samples, nothing = logits.log_softmax(0)[:, None], torch.zeros(4, 0)
    rollout = Rollout(nothing, samples, torch.zeros(4, 1), nothing, reference_samples=reference.log()[:, None])
    (gradient,) = torch.autograd.grad(PI @ loss(rollout, None), logits)
    torch.testing.assert_close(gradient, 2 * (PI - reference))


def test_grpo_with_a_kl_term_takes_its_setting_logs_and_resumes_exactly(run, tiny, module, tmp_path, monkeypatch):
    module("kl", doc_example("objectives.md", "kl.py"))
    flags = [*tiny, "--objective=kl:grpo_kl", "--init", HERE / "model-1", "--set=objective.samples=8"]
    flags += ["--set=train.rerank_epochs=0", "--set=train.epochs=1"]
    for beta in (0, 5):
        run("train", *flags, f"--set=objective.options.beta={beta}", "--out", tmp_path / str(beta))
        assert Run(tmp_path / str(beta)).metrics()[-1]["objective/kl"] > 0
    assert outcome(tmp_path / "0") != outcome(tmp_path / "5")
    at_step(monkeypatch, 9, lambda trainer: signal.raise_signal(signal.SIGINT))
    with pytest.raises(SystemExit, match="130"):
        run("train", *flags, "--set=objective.options.beta=5", "--out", "broken")
    run("train", "--resume", "--out", "broken", "--device=cpu")
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "5")
    assert "beta was 5" in run.fails("train", "--resume", "--out", "broken", "--set=objective.options.beta=1")
    assert "it has beta" in run.fails("train", *flags, "--set=objective.options.gamma=1", "--out", "typo")
    assert "options.beta" in run.fails("train", *flags, "--set=objective.options.beta=high", "--out", "typo")


def test_the_memory_keeps_a_graded_reward_through_a_checkpoint_and_the_dual_loop(run, tiny, module, tmp_path):
    module("brevity", doc_example("rewards.md", "brevity.py"))
    run("train", *tiny, *QUICK, "--reward=brevity:short_f1", "--dual", "--set=objective.samples=20", "--out", "run")
    memories = json.loads(read_checkpoint(tmp_path / "run" / "checkpoint.pt")["memories"])
    kept = [(reward, 0.9 ** program.count(" | ")) for memory in memories for program, _, reward in memory]
    assert all(0 < reward <= most + 1e-6 for reward, most in kept)
    assert {reward < most - 1e-6 for reward, most in kept} == {True, False}
    assert "dropped" not in run("train", "--resume", "--out", "run", "--device=cpu").err
    module("brevity", "def short_f1(outcome):\n    return None\n")
    assert "reward's module changed" in run.fails("train", "--resume", "--out", "run")
    assert "finite number" in run.fails("train", *tiny, "--reward=brevity:short_f1", "--out", "other")


def test_an_objective_sees_the_runs_progress_and_cannot_replace_a_built_in_one(run, tiny, module, tmp_path):
    code = "from nlprog.training.objectives import objective\n@objective()\ndef mapo(rollout, config):\n"
    module("mine", code + "    rollout.log('progress', rollout.progress)\n    return -rollout.log_probs.sum(1)\n")
    run("train", *tiny, *QUICK, "--objective=mine:mapo", "--set=train.log_every=1", "--out", "run")
    seen = [record["objective/progress"] for record in Run(tmp_path / "run").metrics()]
    assert seen == pytest.approx([step / len(seen) for step in range(len(seen))], abs=1e-4)
    assert OBJECTIVES["mapo"].loss is mapo


def test_compare_takes_a_partial_from_the_current_folder_and_notices_when_its_module_changes(
    run, tiny, module, tmp_path
):
    code = (
        "from functools import partial\nfrom nlprog.training.objectives import objective, rl\nSCALE = {}\n"
        "@objective(memory=False, samples='anywhere')\n"
        "def scaled(rollout, config, by):\n    return SCALE * by * rl(rollout, config)\n"
        "twice = partial(scaled, by=2)\n"
    )
    module("mine", code.format(1))
    flags = ["compare", *tiny, *QUICK, "--seeds=1", "--objectives=mine:twice", "--out=grid"]
    assert "| `mine:twice` | 1 |" in run(*flags).out
    assert "memory/mass" not in Run(tmp_path / "grid" / "mine_twice" / "seed-0").metrics()[-1]
    assert "1 of 1 runs are finished" in run(*flags).err
    module("mine", code.format(3))
    assert "objective's module changed" in run.fails(*flags)
