"""Arrow's typed columns as a sheet."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from executors.files.formats.records import typed_column
from executors.files.sheet import Sheet, check_size
from executors.values.typed import Type, duration_text

Named: TypeAlias = tuple[str, pa.ChunkedArray | Sequence[object]]


def from_columns(named: Iterable[Named]) -> Sheet:
    columns = [column for name, values in named for column in _flattened(name, values)]
    check_size(max((len(values) for _, values in columns), default=0), len(columns))
    typed = [_arrow_column(v) if isinstance(v, pa.ChunkedArray) else typed_column(v) for _, v in columns]
    return Sheet([texts for texts, _ in typed], [kind for _, kind in typed], [name for name, _ in columns])


def _flattened(name: str, values: Any) -> Iterator[Named]:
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
    texts = pc.replace_substring_regex(_text(values), r"\.0+$|(\.\d*[1-9])0+$", r"\1")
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
