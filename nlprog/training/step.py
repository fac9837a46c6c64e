"""One training step: score the memory, draw samples, take the objective's loss, and remember what was rewarded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from executors.errors import InputError
from executors.language.interpreter import Executor, interpret
from nlprog.decoding.parser import Parser
from nlprog.decoding.sampling import Sampler
from nlprog.encoding.batch import Flags
from nlprog.encoding.inputs import Input
from nlprog.policy.device import send
from nlprog.policy.network import Policy
from nlprog.search.graph import Route
from nlprog.training.config import Config, ObjectiveConfig
from nlprog.training.objectives import Objective, Rollout
from nlprog.training.problem import Problem


class Attempt(NamedTuple):
    rollout: Rollout
    routes: list[list[Route]]
    entropy: Tensor
    """[questions]"""


def attempt(
    sampler: Sampler, problems: Sequence[Problem], objective: Objective, config: ObjectiveConfig, executor: Executor
) -> Attempt:
    """Draw and reward the samples that the objective asks for."""
    inside_count, outside_count = config.split
    outside = objective.samples == "outside"
    scores, samples = sampler.scores, sampler.sample(outside_count if outside else config.samples, outside=outside)
    rewards = [
        [problem.reward(route, executor) for route in routes] or [0.0] * samples.log_probs.shape[1]
        for problem, routes in zip(problems, samples.routes, strict=True)
    ]
    inside = scores.log_probs.detach().softmax(1).nan_to_num()
    if config.inside == "sample":
        solved = inside.any(1, keepdim=True)
        drawn = torch.multinomial(torch.where(solved, inside, 1.0), inside_count, replacement=True)
        inside = torch.nn.functional.one_hot(drawn, inside.shape[1]).sum(1) * solved / inside_count
    rollout = Rollout(scores.log_probs, samples.log_probs, send(rewards, inside.device), inside)
    return Attempt(rollout, samples.routes, scores.entropy + samples.entropy)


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
            row[[ids[problem.input.graph.moves[index].operator] for index in problem.memory.programs[best]]] = True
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
        if found := {route: p for route, p, reward in zip(routes, log_probs, rewards, strict=False) if reward}:
            problem.remember(memory, found, capacity)


def step_metrics(tried: Attempt, loss: Tensor, config: ObjectiveConfig, objective: Objective) -> dict[str, float]:
    rollout = tried.rollout
    sampled = rollout.rewards.mean(1)
    solved = rollout.remembered.any(1)
    metrics = {
        "train/loss": loss,
        "train/reward": rollout.mass + (1 - rollout.mass) * sampled if objective.samples == "outside" else sampled,
        "train/entropy": tried.entropy,
    }
    if objective.memory:
        metrics |= {
            "memory/mass": rollout.mass,
            "memory/clipped": solved & (rollout.mass < config.min_weight),
            "memory/coverage": solved,
            "memory/programs": rollout.remembered.sum(1),
        }
    means = torch.stack([values.detach().float().mean() for values in metrics.values()])
    return dict(zip(metrics, means.tolist(), strict=True))


def seed_step(*numbers: int) -> None:
    # torch.manual_seed would do, but it records a stack trace for each kind of accelerator on every call.
    mixed = int(np.random.SeedSequence(numbers).generate_state(1)[0])
    torch.default_generator.manual_seed(mixed)
    for generator in torch.cuda.default_generators:
        generator.manual_seed(mixed)


def make_executor(name: str) -> Executor:
    if name == "interpreter":
        return interpret
    from executors.sql import DuckDBExecutor

    return DuckDBExecutor()
