"""The variance of MAPO's gradient estimator and of REINFORCE's, at equal samples."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from nlprog.decoding.sampling import Sampler
from nlprog.policy.network import Policy
from nlprog.training.config import ObjectiveConfig
from nlprog.training.judge import Judge
from nlprog.training.objectives import OBJECTIVES, Objective, Rollout
from nlprog.training.problem import Problem
from nlprog.training.step import attempt, score_memories

SPLIT_SAMPLES = 10
"""Samples per question when the split between the strata is varied."""


class Estimator(NamedTuple):
    objective: Objective
    config: ObjectiveConfig


def _reinforce_with_mapos_baseline(rollout: Rollout, config: ObjectiveConfig) -> torch.Tensor:
    """It separates what stratification gains from what the baseline π(B) gains."""
    return -((rollout.rewards - rollout.mass[:, None]) * rollout.samples).mean(1)


def _mapo(inside: int, outside: int) -> Estimator:
    total = inside + outside
    config = ObjectiveConfig(min_weight=0, inside="sample", samples=total, inside_share=inside / total)
    return Estimator(OBJECTIVES["mapo"], config)


ESTIMATORS = {
    "REINFORCE, 2 samples": Estimator(OBJECTIVES["rl"], ObjectiveConfig()),
    "REINFORCE with baseline π(B), 2 samples": Estimator(
        Objective(_reinforce_with_mapos_baseline, samples="anywhere"), ObjectiveConfig()
    ),
    "MAPO with baseline π(B), inside summed and 1 outside": Estimator(
        OBJECTIVES["mapo"], ObjectiveConfig(min_weight=0, baseline=True)
    ),
    "MAPO, 1 inside and 1 outside": _mapo(1, 1),
    "MAPO, inside summed and 1 outside": Estimator(OBJECTIVES["mapo"], ObjectiveConfig(min_weight=0)),
    **{f"MAPO, {n} inside and {SPLIT_SAMPLES - n} outside": _mapo(n, SPLIT_SAMPLES - n) for n in (1, 3, 5, 7, 9)},
}


def gradient_variances(policy: Policy, batches: Sequence[Sequence[Problem]], draws: int) -> dict[str, float]:
    """For each estimator, the trace of its gradient's covariance over all weights, per question.

    Only the drawing of programs varies: the questions and the memory are fixed, and dropout is off.
    """
    policy.eval()
    totals = dict.fromkeys(ESTIMATORS, 0.0)
    for problems in batches:
        sampler = score_memories(policy, problems)
        for name, estimator in ESTIMATORS.items():
            # Welford's method, so that memory does not grow with the draws.
            mean = _gradient(policy, sampler, problems, estimator)
            for count in range(2, draws + 1):
                change = _gradient(policy, sampler, problems, estimator) - mean
                mean += change / count
                totals[name] += change.square().sum().item() * (count - 1) / count / (draws - 1)
    return {name: total / sum(map(len, batches)) for name, total in totals.items()}


def _gradient(policy: Policy, sampler: Sampler, problems: Sequence[Problem], estimator: Estimator) -> torch.Tensor:
    objective, config = estimator
    loss = objective.loss(attempt(sampler, problems, objective, config, Judge()).rollout, config).sum()
    weights = [weight for weight in policy.parameters() if weight.requires_grad]
    gradients = torch.autograd.grad(loss, weights, retain_graph=True, materialize_grads=True)
    return torch.cat([gradient.flatten() for gradient in gradients])
