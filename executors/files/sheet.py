"""What every reader gives: columns of text with their types, before the header and the totals are found."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from executors.errors import InputError
from executors.tables.table import MAX_COLUMNS
from executors.values.typed import Type

MAX_ROWS = 10_000_000
MAX_CELLS = 100_000_000
MAX_CELL = 1 << 20
MAX_BYTES = 1 << 30
_CHUNK = 2000


class Sheet(NamedTuple):
    columns: list[pa.Array]
    """Strings without nulls."""
    types: list[Type]
    header: list[str] | None = None
    """Only a source with a schema has one, and all its rows are data. In any other, the header is among the rows."""
    european: bool = False
    """Whether 1,200 cannot be assumed to be above a thousand."""
    lengths: NDArray[np.int64] | None = None
    """For text: how many cells each row had before it was padded."""
    notes: tuple[str, ...] = ()


def from_rows(rows: Iterable[Sequence[str]], *, european: bool = False) -> Sheet:
    """Rows may differ in length. They are taken a few at a time, so that they are never all Python objects."""
    chunks, lengths, width, remaining = [pa.array([], pa.string())], list[int](), 0, iter(rows)
    while chunk := list(islice(remaining, _CHUNK)):
        lengths += map(len, chunk)
        check_size(len(lengths) - 1, width := max(width, *lengths[-len(chunk) :]))
        chunks.append(pa.array(chunk, pa.list_(pa.string())).values)
    cells, sizes = pa.concat_arrays([*chunks, pa.array([""])]), np.array(lengths, np.int64)
    starts = sizes.cumsum() - sizes
    columns = [cells.take(np.where(sizes > i, starts + i, len(cells) - 1)) for i in range(width)]
    return Sheet(columns, [Type.TEXT] * width, european=european, lengths=sizes)


def check_size(rows: int, columns: int) -> None:
    limits = (("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for name, size, limit in limits:
        if size > limit:
            raise InputError(f"it has more than {limit:,} {name}")


def choose(name: str | None, names: Collection[str], noun: str) -> str:
    """One of a workbook's sheets, or of a database's tables."""
    if not names:
        raise InputError("it is empty")
    if name in names or (name is None and len(names) == 1):
        return name or next(iter(names))
    problem = f"it has no {noun} {name!r}" if name else f"it has {len(names)} {noun}s"
    raise InputError(f"{problem}; name one (--table): {', '.join(list(names)[:20])}")


def listed(items: Sequence[object], limit: int = 3) -> str:
    """For a note."""
    shown = [*map(str, items[:limit]), *([f"{len(items) - limit:,} more"] if items[limit:] else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line[:40]}…"' if len(line) > 40 else f'"{line}"'
