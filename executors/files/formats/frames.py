"""Arrow tables, pandas and Polars frames, and Parquet. Neither pandas nor Polars is imported."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa

from executors.errors import InputError, first_line
from executors.files.formats.arrow import Named, from_columns
from executors.files.options import Options
from executors.files.sheet import Sheet, check_size
from executors.values.typed import value_text

_UNKNOWN_TO_ARROW = ("object", "period", "interval", "Sparse")


def read_frame(frame: Any) -> Sheet:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        check_size(*frame.shape)
        return from_columns(_pandas_columns(frame))
    if hasattr(frame, "get_columns"):
        check_size(*frame.shape)
        return from_columns((series.name, _polars_values(series)) for series in frame.get_columns())
    if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "iloc"):
        return from_arrow(pa.RecordBatchReader.from_stream(frame))
    raise InputError(f"a table is a path, a frame, a list of dicts or a connection, not a {type(frame).__name__}")


def read_parquet(path: Path, options: Options) -> Sheet:
    from pyarrow import parquet

    try:
        with path.open("rb") as stream, parquet.ParquetFile(stream) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            return from_arrow(file.read().to_reader())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a Parquet file ({first_line(error)})") from None


def from_arrow(reader: pa.RecordBatchReader) -> Sheet:
    batches, rows = [], 0
    for batch in reader:
        check_size(rows := rows + batch.num_rows, batch.num_columns)
        batches.append(batch)
    table = pa.Table.from_batches(batches, reader.schema)
    columns: list[Named] = list(zip(table.column_names, table.columns, strict=True))
    return from_columns(_as_pandas_had_them(table, columns) if table.schema.pandas_metadata else columns)


def _as_pandas_had_them(table: pa.Table, columns: list[Named]) -> Iterator[Named]:
    """The index comes first. A period or an interval is stored as numbers, which only pandas can spell."""
    described = table.schema.pandas_metadata
    special = [c["field_name"] for c in described["columns"] if c["numpy_type"].startswith(("period", "interval"))]
    if special and not find_spec("pandas"):
        raise InputError(f"its column {special[0]!r} has a type of pandas' own: pip install pandas")
    if special:
        yield from _pandas_columns(table.to_pandas(integer_object_nulls=True))
        return
    for index in described["index_columns"]:
        if isinstance(index, dict) and index["name"] is not None:
            if len(counted := range(index["start"], index["stop"], index["step"])) == table.num_rows:
                yield str(index["name"]), counted
        elif index in table.column_names and not index.startswith("__index_level_"):
            yield index, table[index]
        elif index in table.column_names and not pa.types.is_integer(table[index].type):
            yield "index", table[index]
    yield from (column for column in columns if column[0] not in described["index_columns"])


def _pandas_columns(frame: Any) -> Iterator[Named]:
    """An index becomes columns, unless it is unnamed whole numbers, which only count rows."""
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        if level.name is not None or level.dtype.kind not in "iu":
            yield value_text("index" if level.name is None else level.name), _pandas_values(level)
    for position, name in enumerate(frame.columns):
        words = map(value_text, name if isinstance(name, tuple) else [name])
        yield " ".join(filter(None, words)), _pandas_values(frame.iloc[:, position])


def _pandas_values(values: Any) -> pa.ChunkedArray | list[object]:
    """Arrow would have to guess the type of Python objects, and cannot spell pandas' own types."""
    stored = getattr(values.dtype, "categories", values).dtype
    if stored.kind != "c" and not str(stored).startswith(_UNKNOWN_TO_ARROW):
        array = pa.array(values)
        return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    return [None if missing else value for value, missing in zip(values.tolist(), values.isna().tolist(), strict=True)]


def _polars_values(series: Any) -> pa.ChunkedArray | list[object]:
    is_foreign = str(series.dtype) in ("Object", "Int128", "UInt128")
    return list(series) if is_foreign else pa.chunked_array([series.to_arrow()])
