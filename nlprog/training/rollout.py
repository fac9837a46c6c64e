"""What an objective is given."""

from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass(frozen=True)
class Rollout:
    """What one step knows about a batch. Only `memory` and `samples` carry a gradient."""

    memory: Tensor
    """[questions, programs]: the log-probabilities of the remembered programs, padded with -inf."""
    samples: Tensor
    """[questions, samples]: the log-probabilities of on-policy samples; 0 where the memory is everything."""
    rewards: Tensor
    """[questions, samples]"""
    inside: Tensor
    """[questions, programs]: the policy renormalised to the memory, or frequencies drawn from it."""
    memory_rewards: Tensor | float = 1.0
    """[questions, programs]: each above 0, padded with 1."""
    log_auxiliary: Tensor | float = 0.0
    """[questions, programs]: the log of the dual loop's auxiliary reward. `inside` is already weighted by it."""
    progress: float = 0.0
    """The share of the policy's steps that are done."""
    reference_memory: Tensor | None = None
    """As `memory`, under the policy that the run started from. An objective asks for it with `reference=True`."""
    reference_samples: Tensor | None = None
    """As `samples`, likewise."""
    metrics: dict[str, Tensor] = field(default_factory=dict)

    @property
    def remembered(self) -> Tensor:
        """[questions, programs]: False for padding."""
        return self.memory.isfinite()

    @property
    def log_probs(self) -> Tensor:
        """`memory` with 0 as its padding, so that it can be weighted and summed."""
        return self.memory.masked_fill(~self.remembered, 0.0)

    @property
    def log_rewards(self) -> Tensor:
        """[questions, programs]: the log of each remembered program's reward, times any auxiliary one."""
        return (torch.ones_like(self.inside) * self.memory_rewards).log() + self.log_auxiliary

    worth = log_rewards

    @property
    def mass(self) -> Tensor:
        """[questions]: π(B)."""
        return self.memory.detach().exp().sum(1).clamp(max=1.0)

    @property
    def memory_value(self) -> Tensor:
        """[questions]: the memory's part of the expected reward. It is π(B) if every reward is 1."""
        return (self.memory.detach().exp() * self.memory_rewards).sum(1)

    def log(self, name: str, values: Tensor | float) -> None:
        """Have the mean of `values` written to the run's metrics, as objective/NAME."""
        self.metrics[f"objective/{name}"] = torch.as_tensor(values, device=self.samples.device).detach()
