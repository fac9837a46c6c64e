"""Timing one stage."""

import os
import platform
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import torch

from nlprog.policy.device import cpu_capabilities

T = TypeVar("T")


class Timing(NamedTuple):
    stage: str
    unit: str
    amount: int
    cpu_seconds: float
    """Those of finished child processes included."""
    seconds: float


class Clock(list[Timing]):
    def time(self, stage: str, unit: str, amount: int | Callable[[T], int], work: Callable[[], T]) -> T:
        """`amount` may be worked out from the result."""
        cpu, wall = _now()
        result = work()
        cpu, wall = (after - before for before, after in zip((cpu, wall), _now(), strict=True))
        self.append(Timing(stage, unit, amount(result) if callable(amount) else amount, cpu, wall))
        return result


def hardware(device: torch.device) -> str:
    cpu = cpu_capabilities().get("cpu_name") or platform.machine()
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else cpu
    return f"{name}, torch {torch.__version__} with {torch.get_num_threads()} thread(s)"


def _now() -> tuple[float, float]:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.process_time() + sum(os.times()[2:4]), time.perf_counter()
