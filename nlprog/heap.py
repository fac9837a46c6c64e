"""What stays in memory: millions of objects that live as long as the process, and caches of work on tables."""

import atexit
import ctypes
import gc
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
_TABLE_CACHES: list[Any] = []


def collect_seldom() -> None:
    """For a command's process. Imports alone make a million objects, and none of them is garbage, even at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def long_lived() -> Iterator[None]:
    """Collect garbage once, at the end, and exempt what survives from later collections."""
    gc.disable()
    try:
        yield
        gc.collect()
        gc.freeze()
    finally:
        gc.enable()


def return_freed_memory() -> None:
    """Batches of ever new shapes fragment glibc's heap, and it keeps the holes unless it is asked to give them back."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def table_cache(size: int) -> Callable[[F], F]:
    """An LRU cache whose keys hold tables, which `forget_tables` empties."""

    def decorate(function: F) -> F:
        _TABLE_CACHES.append(cached := lru_cache(size)(function))
        return cast(F, cached)

    return decorate


def forget_tables(most: int) -> None:
    """Empty the caches once one holds more than `most`, for work that seldom meets a table twice."""
    if any(cache.cache_info().currsize > most for cache in _TABLE_CACHES):
        for cache in _TABLE_CACHES:
            cache.cache_clear()
