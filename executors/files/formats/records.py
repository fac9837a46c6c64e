"""Python's values: lists of dicts, JSON and JSON Lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from executors.errors import InputError
from executors.files.formats.text import decode
from executors.files.options import Options
from executors.files.sheet import Sheet, check_size, choose
from executors.values.typed import Type, type_of, value_text

MAX_DEPTH = 32
_DECODER = msgspec.json.Decoder(float_hook=Decimal)


def from_values(header: Sequence[object], columns: Sequence[Sequence[object]]) -> Sheet:
    check_size(max(map(len, columns), default=0), len(columns))
    typed = list(map(typed_column, columns))
    return Sheet([texts for texts, _ in typed], [kind for _, kind in typed], list(map(value_text, header)))


def typed_column(values: Sequence[Any]) -> tuple[pa.Array, Type]:
    """Values of several types are text, each spelled as it would be alone."""
    values = [value.item() if isinstance(value, np.integer | np.bool_) else value for value in values]
    try:
        texts = list(map(value_text, values))
    except RecursionError:
        raise InputError("a value is nested too deeply") from None
    one_of_each = {type(value): value for value in compress(values, texts)}
    types = set(map(type_of, one_of_each.values()))
    return pa.array(texts, pa.string()), types.pop() if len(types) == 1 else Type.TEXT


def read_records(records: Iterable[object]) -> Sheet:
    """A key that a record lacks is an empty cell. An inner object gives columns, such as "address city"."""
    columns: dict[tuple[object, ...], list[object]] = {}
    for size, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise InputError(f"each row must map names to values, and row {size + 1} is a {type(record).__name__}")
        cells = dict(_flattened(record, ()))
        if not cells.keys() <= columns.keys() or not size % 10_000:
            check_size(size + 1, len(columns.keys() | cells.keys()))
            columns |= {path: [None] * size for path in cells if path not in columns}
        for path, values in columns.items():
            values.append(cells.get(path))
    parents = {path[:depth] for path in columns for depth in range(1, len(path))}
    kept = {
        path: values for path, values in columns.items() if path not in parents or any(v is not None for v in values)
    }
    return from_values([" ".join(map(value_text, path)) for path in kept], list(kept.values()))


def read_json_lines(path: Path, options: Options) -> Sheet:
    lines, notes = decode(path, options)
    records = (_parsed(line, f"line {number}") for number, line in enumerate(lines, 1) if line.strip())
    return read_records(records)._replace(notes=notes)


def read_json(path: Path, options: Options) -> Sheet:
    text, notes = decode(path, options)
    documents = _parsed(text.read(), "it", many=True)
    return _table_in(documents[0] if len(documents) == 1 else documents, options.name)._replace(notes=notes)


def _table_in(document: Any, name: str | None) -> Sheet:
    """A list of objects, alone or inside others; columns as lists; or a layout that pandas writes."""
    if not isinstance(document, dict):
        return read_records(document if isinstance(document, list) else [document])
    values, columns, data = list(document.values()), document.get("columns"), document.get("data")
    if isinstance(columns, list) and isinstance(data, list) and _are_lists_of(len(columns), data):
        return from_values(columns, list(zip(*data, strict=True)) or [()] * len(columns))
    lists = {" ".join(map(str, path)): value for path, value in _flattened(document, ()) if isinstance(value, list)}
    if tables := {key: rows for key, rows in lists.items() if rows and all(isinstance(row, dict) for row in rows)}:
        return read_records(tables[choose(name or ("data" if "schema" in document else None), tables, "table")])
    if values and isinstance(values[0], list) and _are_lists_of(len(values[0]), values):
        return from_values(list(document), values)
    if values and all(isinstance(value, dict) for value in values):
        if all(value.keys() == values[0].keys() for value in values) and all(map(str.isdecimal, values[0])):
            return from_values(list(document), [[column[row] for row in values[0]] for column in values])
        return read_records({"key": key, "": row} for key, row in document.items())
    return read_records([document])


def _are_lists_of(length: int, values: list[Any]) -> bool:
    return all(isinstance(value, list) and len(value) == length for value in values)


def _parsed(text: str, place: str, *, many: bool = False) -> Any:
    try:
        return _DECODER.decode_lines(text) if many else _DECODER.decode(text)
    except (msgspec.DecodeError, ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON ({error})") from None


def _flattened(record: Mapping[Any, Any], path: tuple[object, ...]) -> Iterator[tuple[tuple[object, ...], object]]:
    if len(path) > MAX_DEPTH:
        raise InputError(f"its objects are nested more than {MAX_DEPTH} deep")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, (*path, key))
        else:
            yield (*path, key), value
