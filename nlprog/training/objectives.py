"""The training objectives: pure functions from a batch's log-probabilities to a loss per question.

To add one, write a function here and list it at the end, or anywhere and name it as `--objective module:function`.
"""

import torch
from torch import Tensor

from nlprog.support.plugins import find_function
from nlprog.training.config import ObjectiveConfig
from nlprog.training.declaration import Objective, objective
from nlprog.training.rollout import Rollout

__all__ = ["OBJECTIVES", "Objective", "Rollout", "find_objective", "objective"]


def mapo(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Expected reward in two strata (Liang et al. 2018).

    A baseline leaves the expectation as it is, but trades part of the exact sum inside for a noisy sample outside.
    """
    baseline = rollout.memory_value[:, None] if config.baseline else 0.0
    weight = rollout.mass.clamp(min=config.min_weight) * rollout.remembered.any(1)
    inside = (rollout.inside * (rollout.memory_rewards - baseline) * rollout.log_probs).sum(1)
    outside = ((rollout.rewards - baseline) * rollout.samples).mean(1)
    return -(weight * inside + (1 - weight) * outside)


def mml(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Maximum marginal likelihood: the log of the memory's expected reward."""
    # An empty memory's loss would be infinite, and its gradient NaN. It gets neither.
    solved = rollout.remembered.any(1)
    return -torch.where(solved[:, None], rollout.memory + rollout.log_rewards, 0.0).logsumexp(1) * solved


def iml(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Iterative maximum likelihood: the mean of log π over the memory, weighted by reward."""
    weights = rollout.remembered * rollout.log_rewards.exp()
    return -(weights * rollout.log_probs).sum(1) / weights.sum(1).clamp(min=1e-30)


def hard_em(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """log π of the remembered program with the largest π times reward (Min et al. 2019)."""
    return -rollout.log_probs.gather(1, (rollout.memory + rollout.log_rewards).argmax(1, keepdim=True))[:, 0]


@objective(memory=False, samples="anywhere")
def rl(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """REINFORCE leave-one-out (RLOO): a sample's baseline is the others' mean reward, which leaves it unbiased."""
    others = rollout.rewards.sum(1, keepdim=True) - rollout.rewards
    baseline = others / max(rollout.rewards.shape[1] - 1, 1)
    return -((rollout.rewards - baseline) * rollout.samples).mean(1)


@objective(memory=False, samples="anywhere")
def grpo(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Rewards standardised within each question (Shao et al. 2024), without the KL term.

    Each batch gets one update, so the paper's probability ratio is 1 and its clipping does nothing.
    """
    spread = rollout.rewards.std(1, keepdim=True, correction=0)
    advantages = (rollout.rewards - rollout.rewards.mean(1, keepdim=True)) / (spread + 1e-4)
    rollout.log("tied", spread == 0)
    return -(advantages * rollout.samples).mean(1)


@objective(samples="anywhere")
def augmented(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """REINFORCE, pulled towards the best remembered program (Liang et al. 2017)."""
    return config.augment_weight * hard_em(rollout, config) + (1 - config.augment_weight) * rl(rollout, config)


_LOSSES = {loss.__name__.replace("_", "-"): loss for loss in (mapo, mml, iml, hard_em, rl, grpo, augmented)}
OBJECTIVES = {name: Objective.of(loss) for name, loss in _LOSSES.items()}


def find_objective(config: ObjectiveConfig) -> Objective:
    return Objective.of(find_function(config.name, _LOSSES, "objective")).with_options(config.options)
