"""Arrow tables, pandas and Polars frames, and Parquet. Neither pandas nor Polars is imported."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from executors.errors import InputError, first_line
from executors.files.formats.records import typed_column
from executors.files.options import Options
from executors.files.sheet import Sheet, check_size
from executors.values.typed import Type, duration_text, value_text

_Named: TypeAlias = tuple[str, pa.ChunkedArray | Sequence[object]]
_NOT_ARROWS = ("object", "period", "interval", "Sparse")


def read_frame(frame: Any) -> Sheet:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        check_size(*frame.shape)
        return _sheet(_pandas_columns(frame))
    if hasattr(frame, "get_columns"):
        check_size(*frame.shape)
        return _sheet((series.name, _polars_values(series)) for series in frame.get_columns())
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
    columns: list[_Named] = list(zip(table.column_names, table.columns, strict=True))
    return _sheet(_as_pandas_had_them(table, columns) if table.schema.pandas_metadata else columns)


def _as_pandas_had_them(table: pa.Table, columns: list[_Named]) -> Iterator[_Named]:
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


def _pandas_columns(frame: Any) -> Iterator[_Named]:
    """An index becomes columns, unless it is unnamed whole numbers, which only count rows."""
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        if level.name is not None or level.dtype.kind not in "iu":
            yield value_text("index" if level.name is None else level.name), _pandas_values(level)
    for position, name in enumerate(frame.columns):
        words = map(value_text, name if isinstance(name, tuple) else [name])
        yield " ".join(filter(None, words)), _pandas_values(frame.iloc[:, position])


def _pandas_values(values: Any) -> pa.ChunkedArray | list[object]:
    """Arrow would have to guess the type of Python objects, and cannot spell pandas' own types."""
    if (
        values.dtype.kind != "c"
        and str(getattr(values.dtype, "categories", values).dtype).partition("[")[0] not in _NOT_ARROWS
    ):
        array = pa.array(values)
        return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    return [None if missing else value for value, missing in zip(values.tolist(), values.isna().tolist(), strict=True)]


def _polars_values(series: Any) -> pa.ChunkedArray | list[object]:
    is_foreign = series.dtype.is_object() or str(series.dtype).endswith("128")
    return list(series) if is_foreign else pa.chunked_array([series.to_arrow()])


def _sheet(named: Iterable[_Named]) -> Sheet:
    columns = [column for name, values in named for column in _flattened(name, values)]
    check_size(max((len(values) for _, values in columns), default=0), len(columns))
    typed = [_arrow_column(v) if isinstance(v, pa.ChunkedArray) else typed_column(v) for _, v in columns]
    return Sheet([texts for texts, _ in typed], [kind for _, kind in typed], [name for name, _ in columns])


def _flattened(name: str, values: Any) -> Iterator[_Named]:
    if isinstance(values, pa.ChunkedArray) and pa.types.is_struct(values.type):
        for field, inner in zip(values.type, values.flatten(), strict=True):
            yield from _flattened(f"{name} {field.name}", inner)
    elif isinstance(values, list) and {type(value) for value in values} - {type(None)} == {dict}:
        for key in {key: None for value in values for key in value or ()}:
            yield from _flattened(f"{name} {key}", [(value or {}).get(key) for value in values])
    else:
        yield name, values


def _arrow_column(values: pa.ChunkedArray) -> tuple[pa.Array, Type]:
    """As `typed_column`, but with little work in Python."""
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        plain = pa.string() if types.is_string_view(kind.value_type) else kind.value_type
        return _arrow_column(pa.chunked_array([c.dictionary.cast(plain).take(c.indices) for c in values.chunks], plain))
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return _text(values), Type.TEXT
    if types.is_floating(kind):
        texts = _text(values.cast(pa.float32()) if types.is_float16(kind) else values)
        return pc.if_else(pc.equal(texts, "nan"), "", texts), Type.NUMBER
    if types.is_integer(kind) or (types.is_decimal(kind) and 0 <= kind.scale <= 6):
        return _text(values), Type.NUMBER
    if types.is_boolean(kind):
        return _text(values), Type.BOOLEAN
    if types.is_date(kind) or types.is_time(kind) or types.is_timestamp(kind):
        return _clock_column(values)
    if types.is_duration(kind):
        places = {"s": 0, "ms": 3, "us": 6, "ns": 9}[kind.unit]
        encoded = values.cast(pa.int64()).combine_chunks().dictionary_encode()
        texts = [duration_text(Decimal(count).scaleb(-places)) for count in encoded.dictionary.to_pylist()]
        return _checked(pa.array(texts, pa.string()).take(encoded.indices).fill_null(""), Type.INTERVAL)
    if types.is_interval(kind):
        spans = values.to_pylist()
        if any(span and span.months for span in spans):
            return typed_column([span and _interval_text(span) for span in spans])
        return typed_column([span and datetime.timedelta(span.days, 0, span.nanoseconds // 1000) for span in spans])
    return typed_column(values.to_pylist())


def _clock_column(values: pa.ChunkedArray) -> tuple[pa.Array, Type]:
    kind = values.type
    if pa.types.is_timestamp(kind) and kind.tz:
        local = pc.local_timestamp(values)
        if pc.rank(local, tiebreaker="dense") != pc.rank(values, tiebreaker="dense"):
            return _text(values), Type.TEXT  # Clocks went back, so only the offsets tell these times apart.
        values = local
    texts = pc.replace_substring_regex(
        pc.replace_substring_regex(_text(values), r"(\.\d*[1-9])0+$", r"\1"), r"\.0+$", ""
    )
    if pa.types.is_timestamp(kind):
        return _checked(pc.replace_substring_regex(texts, " 00:00:00$", ""), Type.TIMESTAMP)
    return _checked(texts, Type.DATE if pa.types.is_date(kind) else Type.TIME)


def _checked(texts: pa.Array, kind: Type) -> tuple[pa.Array, Type]:
    """Text, if SQL's type would not give every value back: nanoseconds, or a year beyond 1 to 9999."""
    is_odd = pc.any(pc.match_substring_regex(texts, r"\.\d{7}|^(<|-\d+-|\d{5}-|0000-)")).as_py()
    return texts, Type.TEXT if is_odd else kind


def _interval_text(span: Any) -> str:
    rest = Decimal(86400 * span.days * 10**9 + span.nanoseconds).scaleb(-9)
    months = f"{span.months} {'month' if span.months == 1 else 'months'}" if span.months else ""
    return f"{months} {duration_text(rest) if rest or not months else ''}".strip()


def _text(values: pa.ChunkedArray) -> pa.Array:
    return values.cast(pa.string()).fill_null("").combine_chunks()
