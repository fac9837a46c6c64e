"""Sets of rows as bitsets: bit i of an integer stands for row i. Every conversion is linear in the rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any, TypeAlias, TypeVar

Rows: TypeAlias = int
T = TypeVar("T")

_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


def bitset(positions: Iterable[int], size: int) -> Rows:
    bits = bytearray(size // 8 + 1)
    for position in positions:
        bits[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(bits, "little")


def pick(items: Sequence[T], rows: Rows) -> list[T]:
    """The items at `rows`, in order."""
    if rows & (rows - 1):
        return list(compress(items, _flags(rows)))
    return [items[rows.bit_length() - 1]] if rows else []


@lru_cache(maxsize=8)
def _flags(rows: Rows) -> bytes:
    """A byte per row. Column after column is read at the same rows."""
    return bin(rows)[:1:-1].encode().translate(_DIGITS_TO_FLAGS)


class Index(dict[Any, Rows]):
    """The rows of each key in a column. A bitset is built when first asked for, so that long tables stay small."""

    def __init__(self, keys: Sequence[Hashable | None]) -> None:
        self.size = len(keys)
        self.positions: dict[Any, list[int]] = {}
        for position, key in enumerate(keys):
            self.positions.setdefault(key, []).append(position)
        self._lowest: dict[int, Rows] = {}

    def __missing__(self, key: Hashable) -> Rows:
        if key not in self.positions:
            return 0
        rows = self[key] = bitset(self.positions[key], self.size)
        return rows

    def any_of(self, keys: Iterable[Hashable]) -> Rows:
        return bitset((position for key in keys for position in self.positions[key]), self.size)

    @cached_property
    def ascending(self) -> list[Any]:
        return sorted(key for key in self.positions if key is not None)

    @cached_property
    def keyed(self) -> Rows:
        """The rows that have a key."""
        return (1 << self.size) - 1 & ~self[None]

    def below(self, bound: Any, *, inclusive: bool = False) -> Rows:
        rank = (bisect_right if inclusive else bisect_left)(self.ascending, bound)
        if rank not in self._lowest:
            self._lowest[rank] = self.any_of(self.ascending[:rank])
        return self._lowest[rank]

    def above(self, bound: Any, *, inclusive: bool = False) -> Rows:
        return self.keyed & ~self.below(bound, inclusive=not inclusive)
