"""One training step: score the memory, draw samples, take the objective's loss, and remember what was rewarded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from executors.errors import InputError, ProgramError
from executors.interpreter import Executor, interpret
from executors.matching import Answer
from executors.program import Program
from nlprog.policy.beam import beam_search
from nlprog.policy.device import send
from nlprog.policy.inputs import Input
from nlprog.policy.layers import pad
from nlprog.policy.network import Policy
from nlprog.policy.prefix import Prefix, Trie
from nlprog.policy.scoring import TrieScores
from nlprog.search.graph import Route
from nlprog.training.config import Config, ObjectiveConfig
from nlprog.training.objectives import Objective, Rollout


@dataclass(slots=True)
class Problem:
    """A training question, its answer, and its memory: the programs known to give that answer."""

    input: Input
    answer: Answer
    memory: Trie

    @classmethod
    def of(cls, item: Input, answer: Answer, programs: Iterable[Route]) -> "Problem":
        return cls(item, answer, Trie(Prefix(item.features), programs))

    def reward(self, route: Route, executor: Executor) -> float:
        graph = self.input.graph
        try:
            return float(self.answer.matches(executor(graph.program(route), graph.table)))
        except ProgramError:
            return 0.0

    def remember(self, log_probs: Sequence[float], found: dict[Route, float], capacity: int) -> None:
        """Add newly rewarded programs. A full memory drops its least likely ones."""
        programs = dict(zip(self.memory.programs, log_probs, strict=False)) | found
        kept = sorted(programs, key=programs.__getitem__, reverse=True)[:capacity]
        if set(kept) != set(self.memory.programs):
            self.memory = Trie(self.memory.nodes[0], kept, self.memory.nodes)


class Attempt(NamedTuple):
    rollout: Rollout
    routes: list[list[Route]]
    entropy: Tensor
    """[questions]"""


def attempt(
    scores: TrieScores, problems: Sequence[Problem], objective: Objective, config: ObjectiveConfig, executor: Executor
) -> Attempt:
    """Draw and reward the samples that the objective asks for."""
    inside_count, outside_count = config.split
    outside = objective.samples == "outside"
    samples = scores.sample(outside_count if outside else config.samples, outside=outside)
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


def score_memories(policy: Policy, problems: Sequence[Problem], inputs: Sequence[Input] = ()) -> TrieScores:
    """`inputs` stand in for the problems' own."""
    reading = policy.read(inputs or [problem.input for problem in problems])
    return TrieScores(policy, reading, [problem.memory for problem in problems])


def shuffled(problems: Sequence[Problem], config: Config, step: int) -> list[Input]:
    random, chance = np.random.default_rng([config.seed, step]), config.train.shuffle_columns
    return [p.input.shuffled(random) if random.random() < chance else p.input for p in problems]


def objective_loss(rollout: Rollout, objective: Objective, config: ObjectiveConfig) -> Tensor:
    loss = objective.loss(rollout, config)
    if not (isinstance(loss, Tensor) and loss.shape == (len(rollout.samples),) and loss.requires_grad):
        raise InputError(f"{config.name} must return a tensor with a gradient and one loss per question")
    return loss


def likeliest(problems: Sequence[Problem], rollout: Rollout) -> list[Program | None]:
    """Each question's likeliest remembered program."""
    return [
        problem.input.graph.program(problem.memory.programs[best]) if problem.memory.programs else None
        for problem, best in zip(problems, rollout.memory.argmax(1).tolist(), strict=True)
    ]


def grow_memories(problems: Sequence[Problem], tried: Attempt, capacity: int) -> None:
    rollout = tried.rollout
    for problem, routes, memory, log_probs, rewards in zip(
        problems, tried.routes, rollout.memory.tolist(), rollout.samples.tolist(), rollout.rewards.tolist(), strict=True
    ):
        if found := {route: p for route, p, reward in zip(routes, log_probs, rewards, strict=False) if reward}:
            problem.remember(memory, found, capacity)


def rerank_loss(policy: Policy, problems: Sequence[Problem]) -> tuple[Tensor, dict[str, float]]:
    """Per question, the negative log of the reranked beam's mass on right answers; 0 if the beam has none.

    The beam is made with dropout on. That makes the policy err on questions that it has learnt, as it will on new ones.
    """
    inputs = [problem.input for problem in problems]
    with torch.no_grad():
        reading = policy.read(inputs)
        beams = beam_search(policy, reading, inputs)
    log_probs = policy.rerank(reading, inputs, beams).log_softmax(1)
    verdicts = [
        np.array([p.answer.matches(c.denotation) for c in beam]) for p, beam in zip(problems, beams, strict=True)
    ]
    right = send(pad(verdicts), policy.device)
    hopeful = right.any(1)
    loss = -log_probs.masked_fill(~right & hopeful[:, None], -torch.inf).logsumexp(1) * hopeful
    return loss, {"rerank/loss": loss.mean().item(), "rerank/beam_recall": hopeful.float().mean().item()}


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
