"""The training objectives: pure functions from a batch's log-probabilities to a loss per question.

To add one, write a function here under `@objective`, or anywhere and name it as `--objective module:function`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import torch
from torch import Tensor

from executors.errors import InputError
from nlprog.support.plugins import import_named
from nlprog.training.config import ObjectiveConfig


class Rollout(NamedTuple):
    """What one step knows about a batch. Every remembered program has reward 1."""

    memory: Tensor
    """[questions, programs]: the log-probabilities of the remembered programs, padded with -inf."""
    samples: Tensor
    """[questions, samples]: the log-probabilities of on-policy samples; 0 where the memory is everything."""
    rewards: Tensor
    """[questions, samples]"""
    inside: Tensor
    """[questions, programs]: the policy renormalised to the memory, or frequencies drawn from it. No gradient."""
    worth: Tensor | float = 0.0
    """[questions, programs]: the log of the dual loop's auxiliary reward. `inside` is already weighted by it."""

    @property
    def remembered(self) -> Tensor:
        """[questions, programs]: False for padding."""
        return self.memory.isfinite()

    @property
    def log_probs(self) -> Tensor:
        """`memory` with 0 as its padding, so that it can be weighted and summed."""
        return self.memory.masked_fill(~self.remembered, 0.0)

    @property
    def mass(self) -> Tensor:
        """[questions]: π(B), without gradient."""
        return self.memory.detach().exp().sum(1).clamp(max=1.0)


Loss: TypeAlias = Callable[[Rollout, ObjectiveConfig], Tensor]


@dataclass(frozen=True)
class Objective:
    loss: Loss
    memory: bool = True
    """Whether the loop searches for programs and remembers them."""
    samples: Literal["outside", "anywhere"] = "outside"
    """Whether samples avoid the memory. Either way, rewarded ones join it."""


OBJECTIVES: dict[str, Objective] = {}


def objective(*, memory: bool = True, samples: Literal["outside", "anywhere"] = "outside") -> Callable[[Loss], Loss]:
    if samples not in ("outside", "anywhere"):
        raise ValueError(f'samples is "outside" or "anywhere", not {samples!r}')

    def declare(loss: Loss) -> Loss:
        OBJECTIVES[loss.__name__.replace("_", "-")] = Objective(loss, memory, samples)
        return loss

    return declare


def find_objective(name: str) -> Objective:
    if name in OBJECTIVES:
        return OBJECTIVES[name]
    if ":" not in name:
        raise InputError(f"unknown objective {name!r}: choose from {', '.join(OBJECTIVES)}, or give module:function")
    loss = import_named(name, "objective")
    return next((known for known in OBJECTIVES.values() if known.loss is loss), Objective(loss))


@objective()
def mapo(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Expected reward in two strata (Liang et al. 2018), with the memory's expected reward π(B) as the baseline."""
    baseline = rollout.mass
    weight = baseline.clamp(min=config.min_weight) * rollout.remembered.any(1)
    inside = (1 - baseline) * (rollout.inside * rollout.log_probs).sum(1)
    outside = ((rollout.rewards - baseline[:, None]) * rollout.samples).mean(1)
    return -(weight * inside + (1 - weight) * outside)


@objective()
def mml(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Maximum marginal likelihood: log π(B)."""
    # An empty memory's loss would be infinite, and its gradient NaN. It gets neither.
    solved = rollout.remembered.any(1)
    return -torch.where(solved[:, None], rollout.memory + rollout.worth, 0.0).logsumexp(1) * solved


@objective()
def iml(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """Iterative maximum likelihood: the mean of log π over the memory."""
    weights = rollout.remembered * torch.as_tensor(rollout.worth).exp()
    return -(weights * rollout.log_probs).sum(1) / weights.sum(1).clamp(min=1)


@objective()
def hard_em(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """The largest log π in the memory (Min et al. 2019)."""
    return -rollout.log_probs.gather(1, (rollout.memory + rollout.worth).argmax(1, keepdim=True))[:, 0]


@objective(memory=False, samples="anywhere")
def rl(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """REINFORCE. A sample's baseline is the mean reward of the question's other samples, which leaves it unbiased."""
    others = rollout.rewards.sum(1, keepdim=True) - rollout.rewards
    baseline = others / max(rollout.rewards.shape[1] - 1, 1)
    return -((rollout.rewards - baseline) * rollout.samples).mean(1)


@objective(samples="anywhere")
def augmented(rollout: Rollout, config: ObjectiveConfig) -> Tensor:
    """REINFORCE, pulled towards the best remembered program (Liang et al. 2017)."""
    return config.augment_weight * hard_em(rollout, config) + (1 - config.augment_weight) * rl(rollout, config)
