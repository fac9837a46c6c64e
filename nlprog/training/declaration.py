"""Declaring an objective: what the loop must give it, and its settings."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar

import msgspec
from torch import Tensor

from executors.errors import InputError

Loss: TypeAlias = Callable[..., Tensor]
"""It takes a `Rollout`, an `ObjectiveConfig` and any settings of its own, and gives a loss per question."""
L = TypeVar("L", bound=Loss)
_TYPES: dict[type, Any] = {bool: bool, str: str, float: float, int: int | float}
"""What a setting takes, by the type of its default."""


@dataclass(frozen=True)
class Objective:
    loss: Loss
    memory: bool = True
    """Whether the loop searches for programs and remembers them."""
    samples: Literal["outside", "anywhere"] = "outside"
    """Whether samples avoid the memory. Either way, rewarded ones join it."""
    reference: bool = False
    """Whether the rollout has log-probabilities under the policy that the run started from."""

    @classmethod
    def of(cls, loss: Loss) -> "Objective":
        """A `functools.partial` keeps the declaration of its function."""
        function = loss.func if isinstance(loss, partial) else loss
        return replace(getattr(function, "declaration", cls(loss)), loss=loss)

    def with_options(self, options: Mapping[str, Any]) -> "Objective":
        """The loss's parameters after the first two are its settings. A value must have the type of the default."""
        parameters = dict(list(inspect.signature(self.loss).parameters.items())[2:])
        values = {}
        for name, value in options.items():
            if name not in parameters:
                known = ", ".join(parameters) or "none"
                raise InputError(f"the objective has no setting objective.options.{name}; it has {known}")
            try:
                values[name] = msgspec.convert(value, _TYPES.get(type(parameters[name].default), Any))
            except msgspec.ValidationError as error:
                raise InputError(f"bad setting: {error} - at `objective.options.{name}`") from None
        try:
            inspect.signature(self.loss).bind(None, None, **values)
        except TypeError as error:
            raise InputError(f"an objective takes a rollout, a config and its objective.options: {error}") from None
        return replace(self, loss=partial(self.loss, **values)) if values else self


def objective(
    *, memory: bool = True, samples: Literal["outside", "anywhere"] = "outside", reference: bool = False
) -> Callable[[L], L]:
    if samples not in ("outside", "anywhere"):
        raise ValueError(f'samples is "outside" or "anywhere", not {samples!r}')

    def declare(loss: L) -> L:
        loss.declaration = Objective(loss, memory, samples, reference)  # type: ignore[attr-defined]
        return loss

    return declare
