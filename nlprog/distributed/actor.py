"""An actor: it owns a shard of the questions and their memory, and turns a batch into weighted programs."""

import time
from collections.abc import Sequence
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
    weights: list[NDArray[np.float32]]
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
        inside, outside = (
            draw_one(-slope) for slope in torch.autograd.grad(loss.sum(), strata, materialize_grads=True)
        )
        tries, chosen = [], []
        for i, problem in enumerate(problems):
            weighted: dict[Route, float] = {}
            for routes, (place, weight) in ((problem.memory.programs, inside[i]), (tried.routes[i], outside[i])):
                if weight and routes:
                    weighted[routes[place]] = weighted.get(routes[place], 0.0) + weight
            tries.append(_bare_trie(Trie(problem.memory.nodes[0], weighted, problem.memory.nodes)))
            chosen.append(np.array(list(weighted.values()), np.float32))

        if self._objective.memory:
            grow_memories(problems, tried, config.search.capacity)
        metrics = step_metrics(tried, loss.detach(), config.objective, self._objective)
        metrics["actors/actor_seconds"] = time.process_time() - started
        return Experience(list(map(_bare_input, inputs)), tries, chosen, self._problems.note(turn, problems), metrics)


def draw_one(weights: Tensor) -> list[tuple[int, float]]:
    """For each row, one place and a weight for it, whose expectation is the whole row."""
    sizes = weights.abs().sum(1, keepdim=True)
    places = torch.multinomial(torch.where(sizes > 0, weights.abs(), 1.0), 1)
    return list(zip(places[:, 0].tolist(), (weights.gather(1, places).sign() * sizes)[:, 0].tolist(), strict=True))


def _bare_input(item: Input) -> Input:
    bare: Any = copy(item)
    bare.graph, bare.features = None, SimpleNamespace(fixed=item.features.fixed)
    return bare  # type: ignore[no-any-return]


def _bare_trie(trie: Trie) -> Trie:
    trie.nodes = [SimpleNamespace(options=node.options, taken=node.taken) for node in trie.nodes]  # type: ignore[misc]
    return trie
