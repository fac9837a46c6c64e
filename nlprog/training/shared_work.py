"""Results that runs in one process share, and what each cost. A run's clock is the same whoever did the work."""

import time
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from typing import Any, TypeVar

from nlprog.support.process import long_lived

T = TypeVar("T")


class SharedWork:
    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Any, float]] = {}
        self._used: set[Hashable] = set()
        self._reused_seconds = 0.0

    def once(self, key: Hashable, compute: Callable[[], T], *, keep: bool = True) -> T:
        """Without `keep`, `compute` leaves much garbage, which must be collected as it goes."""
        if key not in self._results:
            start = time.process_time() + self._reused_seconds
            with long_lived() if keep else nullcontext():
                computed = compute()
            self._results[key] = computed, time.process_time() + self._reused_seconds - start
        elif key not in self._used:
            self.charge(self._results[key][1])
        self._used.add(key)
        result: T = self._results[key][0]
        return result

    def charge(self, seconds: float) -> None:
        """Count CPU time that an earlier run spent on something that this one uses."""
        self._reused_seconds += seconds

    def reused_seconds(self) -> float:
        """What was charged since the last call."""
        seconds, self._reused_seconds, self._used = self._reused_seconds, 0.0, set()
        return seconds
