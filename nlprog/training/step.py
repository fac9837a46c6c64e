"""One training step: score the memory, draw samples, take the objective's loss, and remember what was rewarded."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from executors.errors import InputError
from nlprog.decoding.parser import Parser
from nlprog.decoding.sampling import Sampler
from nlprog.encoding.batch import Flags
from nlprog.encoding.inputs import Input
from nlprog.policy.device import mixed_precision, send
from nlprog.policy.network import Policy
from nlprog.search.graph import Route
from nlprog.training.config import Config, ObjectiveConfig
from nlprog.training.judge import Judge
from nlprog.training.objectives import Objective, Rollout
from nlprog.training.problem import Problem


class Attempt(NamedTuple):
    rollout: Rollout
    routes: list[list[Route]]
    entropy: Tensor
    """[questions]"""


def attempt(
    sampler: Sampler, problems: Sequence[Problem], objective: Objective, config: ObjectiveConfig, judge: Judge
) -> Attempt:
    """Draw and reward the samples that the objective asks for."""
    inside_count, outside_count = config.split
    outside = objective.samples == "outside"
    scores, samples = sampler.scores, sampler.sample(outside_count if outside else config.samples, outside=outside)
    rewards = [
        [judge(problem.input.graph, route, problem.answer) for route in routes] or [0.0] * samples.log_probs.shape[1]
        for problem, routes in zip(problems, samples.routes, strict=True)
    ]
    inside = scores.log_probs.detach().softmax(1).nan_to_num()
    if config.inside == "sample":
        solved = inside.any(1, keepdim=True)
        drawn = torch.multinomial(torch.where(solved, inside, 1.0), inside_count, replacement=True)
        inside = torch.nn.functional.one_hot(drawn, inside.shape[1]).sum(1) * solved / inside_count
    remembered = [problem.rewards + [1.0] * (inside.shape[1] - len(problem.rewards)) for problem in problems]
    device = inside.device
    rollout = Rollout(scores.log_probs, samples.log_probs, send(rewards, device), inside, send(remembered, device))
    return Attempt(rollout, samples.routes, scores.entropy + samples.entropy)


def in_context(tried: Attempt, problems: Sequence[Problem], progress: float, reference: Policy | None) -> Attempt:
    """The attempt, with the run's progress and with its programs' log-probabilities under a reference policy."""
    rollout = replace(tried.rollout, progress=progress)
    if reference:
        pairs = list(zip(problems, tried.routes, strict=True))
        tries = [p.memory.with_programs(dict.fromkeys([*p.memory.programs, *routes])) for p, routes in pairs]
        with torch.no_grad(), mixed_precision(reference.device):
            scores = Sampler(reference, [problem.input for problem in problems], tries).scores.log_probs
        count = rollout.samples.shape[1]
        places = [
            [*map(t.programs.index, routes)] or [0] * count for t, routes in zip(tries, tried.routes, strict=True)
        ]
        rollout = replace(
            rollout,
            reference_memory=scores[:, : rollout.memory.shape[1]].masked_fill(~rollout.remembered, -torch.inf),
            reference_samples=scores.gather(1, send(places, scores.device))
            * send([[bool(routes)] for routes in tried.routes], scores.device),
        )
    return tried._replace(rollout=rollout)


def score_memories(policy: Policy, problems: Sequence[Problem], inputs: Sequence[Input] = ()) -> Sampler:
    """`inputs` stand in for the problems' own."""
    return Sampler(policy, inputs or [problem.input for problem in problems], [problem.memory for problem in problems])


def shuffled(problems: Sequence[Problem], config: Config, step: int) -> list[Input]:
    """The problems' inputs, some with their columns in another order."""
    random, inputs = np.random.default_rng([config.seed, step]), [problem.input for problem in problems]
    chance = config.train.shuffle_columns
    return [item._replace(tokens=item.tokens.shuffled(random)) if random.random() < chance else item for item in inputs]


def used_operators(parser: Parser, problems: Sequence[Problem], rollout: Rollout) -> Flags | None:
    """[questions, operators]: those of each likeliest remembered program, if the policy has a review to teach."""
    if not parser.policy.extras.reviewer:
        return None
    ids = parser.featurizer.layout.operator_ids
    used = np.zeros((len(problems), len(ids)), bool)
    for row, problem, best in zip(used, problems, rollout.memory.argmax(1).tolist(), strict=True):
        if problem.memory.programs:
            row[problem.input.features.arguments[list(problem.memory.programs[best]), 0]] = True
    return used


def objective_loss(rollout: Rollout, objective: Objective, config: ObjectiveConfig) -> Tensor:
    loss = objective.loss(rollout, config)
    if not (isinstance(loss, Tensor) and loss.shape == (len(rollout.samples),) and loss.requires_grad):
        raise InputError(f"{config.name} must return a tensor with a gradient and one loss per question")
    return loss


def grow_memories(problems: Sequence[Problem], tried: Attempt, capacity: int) -> None:
    rollout = tried.rollout
    for problem, routes, memory, log_probs, rewards in zip(
        problems, tried.routes, rollout.memory.tolist(), rollout.samples.tolist(), rollout.rewards.tolist(), strict=True
    ):
        drawn = zip(routes, rewards, log_probs, strict=False)
        if found := {route: (reward, log_prob) for route, reward, log_prob in drawn if reward > 0}:
            problem.remember(memory, found, capacity)


def step_metrics(tried: Attempt, loss: Tensor, config: ObjectiveConfig, objective: Objective) -> dict[str, float]:
    rollout = tried.rollout
    sampled = rollout.rewards.mean(1)
    solved = rollout.remembered.any(1)
    expected = rollout.memory_value + (1 - rollout.mass) * sampled if objective.samples == "outside" else sampled
    metrics = {"train/loss": loss, "train/reward": expected, "train/entropy": tried.entropy, **rollout.metrics}
    if objective.memory:
        metrics |= {
            "memory/mass": rollout.mass,
            "memory/clipped": solved & (rollout.mass < config.min_weight),
            "memory/coverage": solved,
            "memory/programs": rollout.remembered.sum(1),
        }
    means = torch.stack([values.detach().float().mean() for values in metrics.values()])
    return {name: mean for name, mean in zip(metrics, means.tolist(), strict=True) if math.isfinite(mean)}


def seed_step(*numbers: int) -> None:
    # torch.manual_seed would do, but it records a stack trace for each kind of accelerator on every call.
    mixed = int(np.random.SeedSequence(numbers).generate_state(1)[0])
    torch.default_generator.manual_seed(mixed)
    for generator in torch.cuda.default_generators:
        generator.manual_seed(mixed)
