"""pandas and Polars frames and Arrow tables. They are only read, and neither library is imported."""

from typing import Any

import pyarrow as pa

from executors.errors import InputError
from executors.files.sheet import Sheet, from_values, value_text


def from_frame(frame: Any) -> Sheet:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _from_pandas(frame)
    if hasattr(frame, "get_columns"):
        return from_values(frame.columns, list(map(_polars_values, frame.get_columns())))
    if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "iloc"):
        return from_arrow(pa.table(frame))
    raise InputError(f"a table is a path, a pandas or Polars frame or an Arrow table, not a {type(frame).__name__}")


def from_arrow(table: pa.Table) -> Sheet:
    return from_values(table.column_names, table.columns)


def _from_pandas(frame: Any) -> Sheet:
    """An index becomes columns, unless it is unnamed whole numbers, which only count rows."""
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    named = [
        (level.name or "index", level) for level in levels if level.name is not None or level.dtype.kind not in "iu"
    ]
    named += [(name, frame.iloc[:, i]) for i, name in enumerate(frame.columns)]
    header = [" ".join(filter(None, map(value_text, name))) if isinstance(name, tuple) else name for name, _ in named]
    return from_values(header, [_pandas_values(values) for _, values in named])


def _pandas_values(values: Any) -> pa.ChunkedArray | list[object]:
    try:
        array = pa.array(values)
        if not isinstance(array.type, pa.BaseExtensionType):
            return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    except (pa.ArrowException, TypeError, OverflowError):
        pass  # Arrow has no type for mixed objects, complex numbers and the like.
    return [None if missing else value for value, missing in zip(values.tolist(), values.isna().tolist(), strict=True)]


def _polars_values(series: Any) -> pa.ChunkedArray | list[object]:
    if series.dtype.is_object() or str(series.dtype).endswith("128"):
        return list(series)
    return pa.chunked_array([series.to_arrow()])
