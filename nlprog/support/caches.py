"""Caches of work on tables. They keep their tables alive, so they can all be emptied together."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
_TABLE_CACHES: list[Any] = []


def table_cache(size: int) -> Callable[[F], F]:
    """An LRU cache whose keys hold tables, which `forget_tables` empties."""

    def decorate(function: F) -> F:
        _TABLE_CACHES.append(cached := lru_cache(size)(function))
        return cast(F, cached)

    return decorate


def forget_tables(most: int) -> None:
    """Empty the caches once one holds more than `most`, for work that seldom meets a table twice."""
    if any(cached.cache_info().currsize > most for cached in _TABLE_CACHES):
        for cached in _TABLE_CACHES:
            cached.cache_clear()
