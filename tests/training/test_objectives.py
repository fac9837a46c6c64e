"""Each objective against a gradient that can be derived."""

from itertools import product
from random import Random

import pytest
import torch

from executors import InputError, interpret
from nlprog.training.config import ObjectiveConfig
from nlprog.training.objectives import OBJECTIVES, Rollout, find_objective
from nlprog.training.step import attempt, grow_memories, score_memories
from tests.spaces import problem, small_space, step_by_step

UNCLIPPED = ObjectiveConfig(min_weight=0)
# A policy that is one softmax over four programs, so that the gradient of log π(a) is onehot(a) - π.
PI = torch.tensor([0.01, 0.03, 0.36, 0.6])
REWARDS = torch.tensor([1.0, 1.0, 1.0, 0.0])
ONEHOT = torch.eye(4)


def rollout(log_probs, rewards, memory, samples):
    padded = torch.cat([log_probs[memory], torch.tensor([-torch.inf])])[None]
    return Rollout(padded, log_probs[samples][None], rewards[samples][None], padded.detach().softmax(1).nan_to_num())


def ascent(name, memory, samples=(3,), config=UNCLIPPED):
    logits = PI.log().requires_grad_()
    loss = OBJECTIVES[name].loss(rollout(logits.log_softmax(0), REWARDS, memory, list(samples)), config)
    return -torch.autograd.grad(loss.sum(), logits)[0]


def test_iml_pulls_towards_every_remembered_program_equally():
    torch.testing.assert_close(ascent("iml", [0, 1]), torch.tensor([0.5, 0.5, 0, 0]) - PI)


def test_mml_pulls_towards_the_posterior():
    torch.testing.assert_close(ascent("mml", [0, 1]), torch.tensor([0.25, 0.75, 0, 0]) - PI)


def test_hard_em_pulls_towards_the_likeliest():
    torch.testing.assert_close(ascent("hard-em", [0, 1]), ONEHOT[1] - PI)


@pytest.mark.parametrize("name", ["iml", "mml", "hard-em"])
def test_an_empty_memory_teaches_the_likelihood_objectives_nothing(name):
    assert ascent(name, []).tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize(("name", "weight"), [("rl", 0.0), ("augmented", 0.1)])
def test_reinforce_averages_to_the_gradient_of_expected_reward(name, weight):
    mean = sum(PI[a] * PI[b] * ascent(name, [0, 1], (a, b)) for a, b in product(range(4), repeat=2))
    exact = PI * (REWARDS - PI @ REWARDS)
    torch.testing.assert_close(mean, weight * (ONEHOT[1] - PI) + (1 - weight) * exact)


def test_clipping_lifts_the_memorys_weight_to_alpha():
    mass, alpha = 0.04, 0.1
    inside, outside = (1 - mass) * (torch.tensor([0.25, 0.75, 0, 0]) - PI), (0 - mass) * (ONEHOT[3] - PI)
    torch.testing.assert_close(ascent("mapo", [0, 1], config=ObjectiveConfig()), alpha * inside + (1 - alpha) * outside)


def test_an_empty_memory_gets_no_weight_even_with_clipping():
    torch.testing.assert_close(ascent("mapo", [], (2,), ObjectiveConfig()), ONEHOT[2] - PI)


def gradient(value, parser):
    found = torch.autograd.grad(value, list(parser.policy.parameters()), retain_graph=True, materialize_grads=True)
    return torch.cat([part.flatten() for part in found])


@pytest.fixture(scope="module")
def space():
    parser, item = small_space()
    exact = step_by_step(parser, item)
    routes, log_probs = list(exact), torch.stack(list(exact.values()))
    rewards = torch.tensor([problem(item).reward(route, interpret) for route in routes])
    return parser, item, routes, log_probs, rewards


@pytest.mark.parametrize("size", range(5))
def test_unclipped_mapos_expected_gradient_is_exact_for_any_memory(size, space):
    parser, _, routes, log_probs, rewards = space
    memory = Random(size).sample(rewards.nonzero()[:, 0].tolist(), min(size, int(rewards.sum())))
    outside = [i for i in range(len(routes)) if i not in memory]
    chances = log_probs[outside].detach().softmax(0)
    losses = [OBJECTIVES["mapo"].loss(rollout(log_probs, rewards, memory, [i]), UNCLIPPED) for i in outside]
    exact = gradient(log_probs.exp() @ rewards, parser)
    assert exact.norm() > 0.01
    torch.testing.assert_close(gradient(-torch.cat(losses) @ chances, parser), exact)


@pytest.mark.parametrize(("name", "inside"), [("mapo", "sum"), ("mapo", "sample"), ("rl", "sum")])
def test_the_real_sampler_gives_that_gradient_too(name, inside, space):
    parser, item, routes, log_probs, rewards = space
    problems = [problem(item, [routes[i] for i in rewards.nonzero()[:2, 0]] if name == "mapo" else [])]
    config = ObjectiveConfig(min_weight=0, inside=inside, samples=30_000)
    tried = attempt(score_memories(parser.policy, problems), problems, OBJECTIVES[name], config, interpret)
    estimate = gradient(-OBJECTIVES[name].loss(tried.rollout, config).sum(), parser)
    exact = gradient(log_probs.exp() @ rewards, parser)
    assert (estimate - exact).norm() < 0.08 * exact.norm()


def test_rewarded_samples_join_the_memory_and_a_full_one_drops_its_least_likely(space):
    parser, item, routes, log_probs, rewards = space
    rewarded = sorted(rewards.nonzero()[:, 0].tolist(), key=lambda i: -log_probs[i].item())
    problems = [problem(item, [routes[rewarded[-1]]])]
    config = ObjectiveConfig(samples=4000)
    grow_memories(
        problems, attempt(score_memories(parser.policy, problems), problems, OBJECTIVES["mapo"], config, interpret), 2
    )
    assert problems[0].memory.programs == [routes[i] for i in rewarded[:2]]


@pytest.mark.parametrize(
    ("samples", "share", "split"), [(2, 0.5, (1, 1)), (10, 0.3, (3, 7)), (4, 1, (3, 1)), (1, 0, (1, 1))]
)
def test_samples_are_split_between_the_strata(samples, share, split):
    assert ObjectiveConfig(samples=samples, inside_share=share).split == split


def test_an_objective_of_your_own_is_one_function():
    assert find_objective("nlprog.training.objectives:rl") is OBJECTIVES["rl"]
    assert find_objective("math:exp").memory
    with pytest.raises(InputError, match="choose from mapo"):
        find_objective("ppo")
