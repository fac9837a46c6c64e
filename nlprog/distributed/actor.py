"""An actor: it owns a shard of the questions and their memory, and turns a batch into weighted programs."""

import time
from collections.abc import Iterable, Sequence
from copy import copy
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlprog.distributed.parcels import Parcel, unpack_policy
from nlprog.policy.device import mixed_precision
from nlprog.policy.inputs import Input
from nlprog.policy.prefix import Trie
from nlprog.search.graph import Route
from nlprog.training.config import Config
from nlprog.training.objectives import find_objective
from nlprog.training.prepared import Examples
from nlprog.training.problems import Problems
from nlprog.training.step import (
    attempt,
    grow_memories,
    make_executor,
    objective_loss,
    score_memories,
    seed_step,
    shuffled,
    step_metrics,
)


class Experience(NamedTuple):
    """All that the learner needs of a batch. It holds arrays, and no table."""

    inputs: list[Input]
    tries: list[Trie]
    """Per question: a program from inside the memory and one from outside, or fewer if a stratum has no weight."""
    figures: list[NDArray[np.float32]]
    """Per question, [programs, 2]: each one's weight, and its log-probability when it was drawn."""
    memories: dict[int, list[Route]]
    """Those that changed, by their positions in the shard."""
    metrics: dict[str, float]


class Actor:
    def __init__(self, config: Config, model: Parcel, sets: Sequence[Examples], memories: list[list[Route]] | None):
        torch.set_num_threads(1)
        self._config, self._objective = config, find_objective(config.objective.name)
        self._executor = make_executor(config.executor)
        self._policy = unpack_policy(model).train()
        self._problems = Problems(sets, self._policy, config, memories)

    def memories(self) -> list[list[Route]]:
        return self._problems.memories

    def act(self, step: int, turn: int, weights: dict[str, NDArray[np.float32]]) -> Experience:
        """`turn` counts this actor's own batches."""
        started, config = time.process_time(), self._config
        self._policy.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()}, strict=False)
        problems = self._problems.batch(turn)
        inputs = shuffled(problems, config, step)
        seed_step(config.seed, step, 1)
        with torch.no_grad(), mixed_precision(self._policy.device):
            scores = score_memories(self._policy, problems, inputs)
            tried = attempt(scores, problems, self._objective, config.objective, self._executor)

        # A program's weight is the objective's derivative by its log-probability, so any objective can be spread.
        strata = tried.rollout.memory.requires_grad_(), tried.rollout.samples.requires_grad_()
        loss = objective_loss(tried.rollout, self._objective, config.objective)
        slopes = torch.autograd.grad(loss.sum(), strata, materialize_grads=True)
        chosen: list[dict[Route, tuple[float, float]]] = [{} for _ in problems]
        remembered = [problem.memory.programs for problem in problems]
        for routes, stratum, slope in zip((remembered, tried.routes), strata, slopes, strict=True):
            for own, among, log_probs, (i, weight) in zip(
                chosen, routes, stratum.tolist(), draw_one(-slope), strict=True
            ):
                if weight and among:
                    own[among[i]] = own.get(among[i], (0.0,))[0] + weight, log_probs[i]
        tries = [_bare_trie(problem.memory, own) for problem, own in zip(problems, chosen, strict=True)]
        figures = [np.array(list(own.values()), np.float32).reshape(-1, 2) for own in chosen]

        if self._objective.memory:
            grow_memories(problems, tried, config.search.capacity)
        metrics = step_metrics(tried, loss.detach(), config.objective, self._objective)
        metrics["actors/actor_seconds"] = time.process_time() - started
        return Experience(list(map(_bare_input, inputs)), tries, figures, self._problems.note(turn, problems), metrics)


def draw_one(weights: Tensor) -> list[tuple[int, float]]:
    """For each row, one place and a weight for it, whose expectation is the whole row."""
    sizes = weights.abs().sum(1, keepdim=True)
    places = torch.multinomial(torch.where(sizes > 0, weights.abs(), 1.0), 1)
    return list(zip(places[:, 0].tolist(), (weights.gather(1, places).sign() * sizes)[:, 0].tolist(), strict=True))


def _bare_input(item: Input) -> Input:
    bare: Any = copy(item)
    bare.graph, bare.features = None, SimpleNamespace(fixed=item.features.fixed)
    return bare  # type: ignore[no-any-return]


def _bare_trie(memory: Trie, programs: Iterable[Route]) -> Trie:
    trie = Trie(memory.nodes[0], programs, memory.nodes)
    trie.nodes = [SimpleNamespace(options=node.options, taken=node.taken) for node in trie.nodes]  # type: ignore[misc]
    return trie
