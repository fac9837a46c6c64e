"""AdamW with clipping and a schedule, and the running mean of weights."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import nn

from executors.errors import InputError
from nlprog.storage.names import Renaming
from nlprog.storage.upgrades import name_moments
from nlprog.training.config import TrainConfig


class Optimizer:
    def __init__(self, module: nn.Module, config: TrainConfig, peak_rate: Callable[[str], float]) -> None:
        """`peak_rate` gives the learning rate for a parameter's name."""
        self._config = config
        self._weights = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
        groups: dict[tuple[float, float], list[str]] = {}
        for name, weight in self._weights.items():
            groups.setdefault((peak_rate(name), config.weight_decay if weight.dim() > 1 else 0.0), []).append(name)
        self.groups = list(groups.values())
        """The names of the weights that share a rate and a decay."""
        self._names = [name for group in self.groups for name in group]
        self._adam = torch.optim.AdamW(
            [
                {"params": [self._weights[name] for name in group], "peak_lr": rate, "weight_decay": decay}
                for (rate, decay), group in groups.items()
            ],
            betas=(0.9, 0.98),
            fused=self._weights[self._names[0]].device.type in ("cpu", "cuda"),
        )

    def clip(self) -> torch.Tensor:
        """Clip the gradient, and return the norm that it had."""
        return torch.nn.utils.clip_grad_norm_(
            [self._weights[name] for name in self._names], self._config.max_gradient_norm
        )

    def step(self, done: int, steps: int) -> None:
        """Use up the gradient, at a rate that warms up and then falls to zero over `steps`."""
        warmup = min(self._config.warmup_steps, math.ceil(steps / 10))
        for group in self._adam.param_groups:
            group["lr"] = group["peak_lr"] * min((done + 1) / warmup, 1 - done / steps)
        self._adam.step()
        self._adam.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        """Each weight's moments, by its name."""
        return {self._names[number]: moments for number, moments in self._adam.state_dict()["state"].items()}

    def load_state_dict(self, state: dict[str, Any], weights: Iterable[str], renaming: Renaming) -> None:
        """`weights` are the names of the checkpoint's weights, in its order."""
        numbered = {}
        for name, moments in name_moments(state, self.groups, weights).items():
            averages = {key: renaming.rows(name, moments[key]) for key in ("exp_avg", "exp_avg_sq")}
            if any(average.shape != self._weights[name].shape for average in averages.values()):
                raise InputError(f"its optimiser does not fit the weight {name}")
            numbered[self._names.index(name)] = moments | averages
        self._adam.load_state_dict(self._adam.state_dict() | {"state": numbered})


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
        if count <= 0:
            return
        for name, weight in self._weights.items():
            mean = self._means[name] = self._means.get(name, weight).lerp(weight, 1 / count)
            if not steps_left:
                weight.copy_(mean)

    def state_dict(self) -> dict[str, Any]:
        return self._means

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._means = {name: mean.to(self._weights[name].device) for name, mean in state.items()}
