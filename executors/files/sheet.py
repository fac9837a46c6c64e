"""What every reader gives: columns of text, before titles, spellings and totals are dealt with."""

import datetime
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.errors import InputError
from executors.tables.table import MAX_COLUMNS, cell_text

MAX_ROWS = 10_000_000
MAX_CELLS = 100_000_000
MAX_CELL = 1 << 20
MAX_BYTES = 1 << 30
_CHUNK = 2000


class Sheet(NamedTuple):
    columns: list[pa.Array]
    """Strings without nulls. The header is among the rows."""
    european: bool = False
    """Whether 1,200 cannot be assumed to be above a thousand."""
    typed: frozenset[int] | None = None
    """For a source with a schema: the columns that hold real numbers. Its first row is then known to be its header."""
    lengths: NDArray[np.int64] | None = None
    """How many cells each row had before it was padded."""


def from_rows(rows: Iterable[Sequence[str]], *, european: bool = False) -> Sheet:
    """Rows may differ in length. They are taken a few at a time, so that they are never all Python objects."""
    chunks: list[list[pa.Array]] = []
    lengths, remaining = list[int](), iter(rows)
    while chunk := list(islice(remaining, _CHUNK)):
        size = len(lengths)
        lengths += map(len, chunk)
        check_size(len(lengths), max(len(chunks), *lengths[size:]))
        columns = list(zip_longest(*chunk, fillvalue=""))
        chunks += ([pa.repeat("", size)] for _ in range(len(columns) - len(chunks)))
        for own, cells in zip_longest(chunks, columns, fillvalue=("",) * len(chunk)):
            own.append(pa.array(cells, pa.string()))  # type: ignore[union-attr]
    return Sheet([pa.concat_arrays(own) for own in chunks], european, lengths=np.array(lengths, np.int64))


def from_values(header: Sequence[object], columns: Sequence[pa.ChunkedArray | Sequence[object]]) -> Sheet:
    """Columns of any type, from a database, a frame or a file with a schema."""
    check_size(max(map(len, columns), default=0), len(columns))
    texts, typed = [], set()
    for position, (name, values) in enumerate(zip(header, columns, strict=True)):
        cells, is_numeric = _arrow_text(values) if isinstance(values, pa.ChunkedArray) else _python_text(values)
        texts.append(pa.concat_arrays([pa.array([value_text(name)]), cells]))
        typed |= {position} if is_numeric else set()
    return Sheet(texts, typed=frozenset(typed))


def value_text(value: object) -> str:
    """A typed value as a person would write it."""
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if value.days < 0 else clock
    if isinstance(value, dict):
        return ", ".join(map(value_text, value.values()))
    if isinstance(value, Decimal):
        return f"{value:f}" if value.is_finite() else ""
    if isinstance(value, list | tuple):
        return ", ".join(map(value_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).lower() if isinstance(value, bool) else cell_text(value)


def check_size(rows: int, columns: int) -> None:
    limits = (("rows", rows - 1, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for name, size, limit in limits:
        if size > limit:
            raise InputError(f"it has more than {limit:,} {name}")


def _python_text(values: Sequence[object]) -> tuple[pa.Array, bool]:
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {float}):
        return _arrow_text(pa.chunked_array([values]))
    return pa.array(list(map(value_text, values)), pa.string()), kinds <= {int, float, Decimal}


def _arrow_text(values: pa.ChunkedArray) -> tuple[pa.Array, bool]:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _arrow_text(
            pa.chunked_array(
                [chunk.dictionary.cast(pa.string()).take(chunk.indices) for chunk in values.chunks], pa.string()
            )
        )
    is_numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if pa.types.is_timestamp(kind):
        text = pc.local_timestamp(values).cast(pa.string())
        text = pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    elif is_numeric or pa.types.is_date(kind) or pa.types.is_boolean(kind) or "string" in str(kind).split("<")[0]:
        text = values.cast(pa.string())
    else:
        return pa.array(list(map(value_text, values.to_pylist())), pa.string()), False
    if pa.types.is_floating(kind):
        text = pc.if_else(pc.is_finite(values.cast(pa.float64())), text, "")
    return pc.fill_null(text, "").combine_chunks(), is_numeric
