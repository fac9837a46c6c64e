"""Each objective against a gradient that can be derived."""

from itertools import product
from random import Random

import pytest
import torch

from executors import InputError, SetAnswer
from executors.rewards import f1
from nlprog.training.config import ObjectiveConfig
from nlprog.training.judge import Judge
from nlprog.training.objectives import OBJECTIVES, Rollout, find_objective
from nlprog.training.step import attempt, grow_memories, in_context, score_memories
from tests.spaces import problem, small_space, step_by_step

UNCLIPPED = ObjectiveConfig(min_weight=0)
# A policy that is one softmax over four programs, so that the gradient of log π(a) is onehot(a) - π.
PI = torch.tensor([0.01, 0.03, 0.36, 0.6])
REWARDS = torch.tensor([1.0, 1.0, 1.0, 0.0])
GRADED = torch.tensor([1.0, 0.2, 0.5, -0.1])
ONEHOT = torch.eye(4)


def rollout(log_probs, rewards, memory, samples):
    padded = torch.cat([log_probs[memory], torch.tensor([-torch.inf])])[None]
    inside, earned = padded.detach().softmax(1).nan_to_num(), torch.cat([rewards[memory], torch.ones(1)])[None]
    return Rollout(padded, log_probs[samples][None], rewards[samples][None], inside, earned)


def ascent(name, memory, samples=(3,), config=UNCLIPPED, rewards=REWARDS):
    logits = PI.log().requires_grad_()
    loss = OBJECTIVES[name].loss(rollout(logits.log_softmax(0), rewards, memory, list(samples)), config)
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
@pytest.mark.parametrize(("rewards", "best"), [(REWARDS, 1), (GRADED, 0)])
def test_reinforce_averages_to_the_gradient_of_expected_reward(name, weight, rewards, best):
    mean = sum(PI[a] * PI[b] * ascent(name, [0, 1], (a, b), rewards=rewards) for a, b in product(range(4), repeat=2))
    exact = PI * (rewards - PI @ rewards)
    torch.testing.assert_close(mean, weight * (ONEHOT[best] - PI) + (1 - weight) * exact)


@pytest.mark.parametrize("baseline", [False, True])
@pytest.mark.parametrize("memory", [[], [0], [1, 2], [0, 1, 2]])
def test_unclipped_mapo_averages_to_it_with_graded_rewards_too(memory, baseline):
    config, outside = ObjectiveConfig(min_weight=0, baseline=baseline), [a for a in range(4) if a not in memory]
    mean = sum(PI[a] * ascent("mapo", memory, (a,), config, GRADED) for a in outside) / PI[outside].sum()
    torch.testing.assert_close(mean, PI * (GRADED - PI @ GRADED))


@pytest.mark.parametrize(
    ("name", "weights"),
    [("mml", [0.01 * 1, 0.03 * 0.2, 0, 0]), ("iml", [1, 0.2, 0, 0]), ("hard-em", [1.0, 0, 0, 0])],
)
def test_the_likelihood_objectives_weigh_each_program_by_its_reward(name, weights):
    torch.testing.assert_close(ascent(name, [0, 1], rewards=GRADED), torch.tensor(weights) / sum(weights) - PI)


def test_iml_takes_a_mean_however_small_the_rewards():
    torch.testing.assert_close(ascent("iml", [1], rewards=GRADED), ONEHOT[1] - PI)


def test_grpo_with_two_samples_climbs_the_chance_of_beating_another_sample():
    """Standardised, two different rewards are +1 and -1, however far apart they are."""
    mean = sum(PI[a] * PI[b] * ascent("grpo", [], (a, b), rewards=GRADED) for a, b in product(range(4), repeat=2))
    wins = (GRADED[:, None] - GRADED[None]).sign() @ PI
    torch.testing.assert_close(mean, PI * (wins - PI @ wins), atol=1e-3, rtol=0)


@pytest.mark.parametrize("baseline", [0, 0.04])
def test_clipping_lifts_the_memorys_weight_to_alpha(baseline):
    alpha, config = 0.1, ObjectiveConfig(baseline=bool(baseline))
    inside, outside = (1 - baseline) * (torch.tensor([0.25, 0.75, 0, 0]) - PI), (0 - baseline) * (ONEHOT[3] - PI)
    torch.testing.assert_close(ascent("mapo", [0, 1], config=config), alpha * inside + (1 - alpha) * outside)


def test_with_nothing_to_earn_outside_mapo_is_mml_weighted_by_the_clipped_mass():
    for memory, weight in (([0, 1], 0.1), ([0, 1, 2], 0.4)):
        torch.testing.assert_close(ascent("mapo", memory, config=ObjectiveConfig()), weight * ascent("mml", memory))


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
    rewards = torch.tensor([Judge()(item.graph, route, problem(item).answer) for route in routes])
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
    tried = attempt(score_memories(parser.policy, problems), problems, OBJECTIVES[name], config, Judge())
    estimate = gradient(-OBJECTIVES[name].loss(tried.rollout, config).sum(), parser)
    exact = gradient(log_probs.exp() @ rewards, parser)
    assert (estimate - exact).norm() < 0.08 * exact.norm()


def test_rewarded_samples_join_the_memory_and_a_full_one_drops_its_least_likely(space):
    parser, item, routes, log_probs, rewards = space
    rewarded = sorted(rewards.nonzero()[:, 0].tolist(), key=lambda i: -log_probs[i].item())
    problems = [problem(item, [routes[rewarded[-1]]])]
    config = ObjectiveConfig(samples=4000)
    grow_memories(
        problems, attempt(score_memories(parser.policy, problems), problems, OBJECTIVES["mapo"], config, Judge()), 2
    )
    assert problems[0].memory.programs == [routes[i] for i in rewarded[:2]]


@pytest.mark.parametrize(
    ("samples", "share", "split"), [(2, 0.5, (1, 1)), (10, 0.3, (3, 7)), (4, 1, (3, 1)), (1, 0, (1, 1))]
)
def test_samples_are_split_between_the_strata(samples, share, split):
    assert ObjectiveConfig(samples=samples, inside_share=share).split == split


def test_a_memory_keeps_each_programs_reward_and_the_real_sampler_gives_the_graded_gradient(space):
    parser, item, routes, log_probs, _ = space
    judge, problems = Judge(f1), [problem(item)]
    problems[0].answer = SetAnswer(["Benfica", "Ajax"])
    rewards = torch.tensor([judge(item.graph, route, problems[0].answer) for route in routes])
    config, mapo = ObjectiveConfig(min_weight=0, samples=30_000), OBJECTIVES["mapo"]
    grow_memories(problems, attempt(score_memories(parser.policy, problems), problems, mapo, config, judge), 3)
    kept = [routes.index(route) for route in problems[0].memory.programs]
    assert problems[0].rewards == rewards[kept].tolist() == rewards.topk(3).values.tolist()
    assert 0 < min(problems[0].rewards) < 1

    tried = attempt(score_memories(parser.policy, problems), problems, mapo, config, judge)
    estimate, exact = (
        gradient(v, parser) for v in (-mapo.loss(tried.rollout, config).sum(), log_probs.exp() @ rewards)
    )
    assert (estimate - exact).norm() < 0.08 * exact.norm()


def test_reference_log_probabilities_are_those_of_the_other_policy(space):
    parser, item, routes, *_ = space
    other, _ = small_space()
    torch.nn.init.normal_(other.policy.feature_bias, std=1.0)
    expected = step_by_step(other, item)
    problems, config = [problem(item, routes[:2]), problem(item)], ObjectiveConfig(samples=30)
    tried = attempt(score_memories(parser.policy, problems), problems, OBJECTIVES["rl"], config, Judge())
    rollout = in_context(tried, problems, 0.5, other.policy).rollout
    wanted = torch.tensor([[expected[route].item() for route in drawn] for drawn in tried.routes])
    torch.testing.assert_close(rollout.reference_samples, wanted, atol=0.05, rtol=0.02)
    wanted = torch.tensor([[expected[route].item() for route in routes[:2]], [-torch.inf] * 2])
    torch.testing.assert_close(rollout.reference_memory, wanted, atol=0.05, rtol=0.02)


def test_an_objective_of_your_own_is_one_function():
    assert find_objective(ObjectiveConfig(name="nlprog.training.objectives:rl")) == OBJECTIVES["rl"]
    for name, cause in (("ppo", "choose from mapo"), ("math:pi", "not a function"), ("os:getcwd", "takes a rollout")):
        with pytest.raises(InputError, match=cause):
            find_objective(ObjectiveConfig(name=name))
