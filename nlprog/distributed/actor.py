"""An actor: it owns a shard of the questions and their memory, and turns a batch into weighted programs."""

import time
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlprog.distributed.transfer import FolderContents, unpack_parser
from nlprog.encoding.batch import Flags, QuestionBatch, TrieBatch, pad
from nlprog.encoding.packing import pack_questions, pack_tries
from nlprog.policy.device import mixed_precision
from nlprog.policy.network import Policy
from nlprog.search.graph import Route
from nlprog.training.config import Config
from nlprog.training.examples import Examples, Memory
from nlprog.training.judge import Judge
from nlprog.training.objectives import find_objective
from nlprog.training.step import (
    attempt,
    grow_memories,
    in_context,
    objective_loss,
    score_memories,
    seed_step,
    shuffled,
    step_metrics,
    used_operators,
)
from nlprog.training.training_set import TrainingSet, starting_memories

Weights: TypeAlias = dict[str, NDArray[np.float32]]


class Experience(NamedTuple):
    """All that the learner needs of a batch. It holds arrays, and no table."""

    questions: QuestionBatch
    tries: TrieBatch
    """Per question: a program from inside the memory and one from outside, or fewer if a stratum has no weight."""
    figures: NDArray[np.float32]
    """[questions, programs, 2]: each one's weight, and its log-probability when it was drawn."""
    used_operators: Flags | None
    memories: dict[int, Memory]
    """Those that changed, by their positions in the shard."""
    metrics: dict[str, float]


class Actor:
    def __init__(
        self,
        config: Config,
        model: FolderContents,
        reference: Weights | None,
        sets: Sequence[Examples],
        stored: list[Memory] | None,
    ):
        torch.set_num_threads(1)
        self._config, self._objective = config, find_objective(config.objective)
        self._judge = Judge.of(config)
        self._parser = unpack_parser(model)
        self._policy = self._parser.policy.train()
        self._reference = _with_weights(deepcopy(self._policy).eval(), reference) if reference else None
        self._problems = TrainingSet(sets, self._parser, config, starting_memories(sets, config, stored))

    def memories(self) -> list[Memory]:
        return self._problems.memories

    def act(self, step: int, progress: float, turn: int, weights: Weights) -> Experience:
        """`turn` counts this actor's own batches."""
        started, config = time.process_time(), self._config
        _with_weights(self._policy, weights)
        problems = self._problems.batch(turn)
        inputs = shuffled(problems, config, step)
        seed_step(config.seed, step, 1)
        with torch.no_grad(), mixed_precision(self._policy.device):
            sampler = score_memories(self._policy, problems, inputs)
            tried = attempt(sampler, problems, self._objective, config.objective, self._judge)
        tried = in_context(tried, problems, progress, self._reference)

        # A program's weight is the objective's derivative by its log-probability, so any objective can be spread.
        strata = tried.rollout.memory.requires_grad_(), tried.rollout.samples.requires_grad_()
        loss = objective_loss(tried.rollout, self._objective, config.objective)
        slopes = torch.autograd.grad(loss.sum(), strata, materialize_grads=True)
        chosen: list[dict[Route, tuple[float, float]]] = [{} for _ in problems]
        remembered = [problem.memory.programs for problem in problems]
        for routes, stratum, slope in zip((remembered, tried.routes), strata, slopes, strict=True):
            for picks, among, log_probs, (i, weight) in zip(
                chosen, routes, stratum.tolist(), draw_one(-slope), strict=True
            ):
                if weight and among:
                    picks[among[i]] = picks.get(among[i], (0.0,))[0] + weight, log_probs[i]
        tries = [problem.memory.with_programs(picks) for problem, picks in zip(problems, chosen, strict=True)]
        figures = pad([np.array(list(picks.values()), np.float32).reshape(-1, 2) for picks in chosen])
        labels = used_operators(self._parser, problems, tried.rollout)

        if self._objective.memory:
            grow_memories(problems, tried, config.search.capacity)
        metrics = step_metrics(tried, loss.detach(), config.objective, self._objective)
        metrics["actors/actor_seconds"] = time.process_time() - started
        return Experience(
            pack_questions(inputs), pack_tries(tries), figures, labels, self._problems.note(turn, problems), metrics
        )


def draw_one(weights: Tensor) -> list[tuple[int, float]]:
    """For each row, one place and a weight for it, whose expectation is the whole row."""
    sizes = weights.abs().sum(1, keepdim=True)
    places = torch.multinomial(torch.where(sizes > 0, weights.abs(), 1.0), 1)
    return list(zip(places[:, 0].tolist(), (weights.gather(1, places).sign() * sizes)[:, 0].tolist(), strict=True))


def _with_weights(policy: Policy, weights: Weights) -> Policy:
    policy.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()}, strict=False)
    return policy
