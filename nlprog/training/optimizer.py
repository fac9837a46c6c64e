"""AdamW with clipping and a schedule, and the running mean of weights."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from nlprog.training.config import TrainConfig


class Optimizer:
    def __init__(self, module: nn.Module, config: TrainConfig, peak_rate: Callable[[str], float]) -> None:
        """`peak_rate` gives the learning rate for a parameter's name."""
        self._config = config
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, parameter in module.named_parameters():
            if parameter.requires_grad:
                groups.setdefault((peak_rate(name), config.weight_decay * (parameter.dim() > 1)), []).append(parameter)
        self._parameters = [parameter for group in groups.values() for parameter in group]
        self._adam = torch.optim.AdamW(
            [{"params": group, "peak_lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
            betas=(0.9, 0.98),
            fused=self._parameters[0].device.type in ("cpu", "cuda"),
        )

    def clip(self) -> torch.Tensor:
        """Clip the gradient, and return the norm that it had."""
        return torch.nn.utils.clip_grad_norm_(self._parameters, self._config.max_gradient_norm, foreach=True)

    def step(self, done: int, steps: int) -> None:
        """Use up the gradient, at a rate that warms up and then falls to zero over `steps`."""
        warmup = min(self._config.warmup_steps, math.ceil(steps / 10))
        for group in self._adam.param_groups:
            group["lr"] = group["peak_lr"] * min((done + 1) / warmup, 1 - done / steps)
        self._adam.step()
        self._adam.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return self._adam.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state)


class Average:
    """The mean of a module's weights over its last steps (Izmailov et al. 2018)."""

    def __init__(self, module: nn.Module, steps: int) -> None:
        self._weights = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
        self._steps = steps
        self._means: dict[str, torch.Tensor] = {}

    @torch.no_grad()
    def update(self, steps_left: int) -> None:
        """Call it after every step. After the last one, the mean replaces the weights."""
        count = self._steps - steps_left
        for name, weight in self._weights.items() if count > 0 else ():
            mean = self._means[name] = self._means.get(name, weight).lerp(weight, 1 / count)
            if not steps_left:
                weight.copy_(mean)

    def state_dict(self) -> dict[str, Any]:
        return self._means

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._means = {name: mean.to(self._weights[name].device) for name, mean in state.items()}
