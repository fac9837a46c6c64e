"""A result's columns as an Arrow table or a pandas frame."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from nlprog.answering.outputs.result_column import ResultColumn, ValueType

_DIGITS = 38
"""The most that a decimal has in Polars and DuckDB."""
_TYPES = {
    ValueType.TEXT: pa.string(),
    ValueType.BOOLEAN: pa.bool_(),
    ValueType.INTEGER: pa.int64(),
    ValueType.FLOAT: pa.float64(),
    ValueType.DATE: pa.date32(),
    ValueType.TIME: pa.time64("us"),
    ValueType.DURATION: pa.duration("us"),
}


def arrow_table(columns: Sequence[ResultColumn]) -> pa.Table:
    return pa.table({column.name: _array(column) for column in columns})


def pandas_frame(columns: Sequence[ResultColumn]) -> Any:
    """By default pandas would make floats of integers that have a gap, and untyped objects of decimals and times."""
    import pandas as pd

    def dtype(arrow_type: pa.DataType) -> Any:
        if pa.types.is_decimal(arrow_type) or pa.types.is_time(arrow_type):
            return pd.ArrowDtype(arrow_type)
        return {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}.get(arrow_type)

    return arrow_table(columns).to_pandas(types_mapper=dtype, date_as_object=False)


def _array(column: ResultColumn) -> pa.Array:
    filled = [value for value in column.values if value is not None]
    if column.type is ValueType.TIMESTAMP:
        return pa.array(column.values, pa.timestamp("us", "UTC" if filled and filled[0].tzinfo else None))
    is_huge = column.type is ValueType.INTEGER and any(abs(value) >= 2**63 for value in filled)
    if column.type is not ValueType.DECIMAL and not is_huge:
        return pa.array(column.values, _TYPES[column.type])
    decimals = [None if value is None else Decimal(value) for value in column.values]
    places = -int(Decimal(filled[0]).as_tuple().exponent) if filled else 0
    if places > _DIGITS or any(decimal and decimal.adjusted() + places >= _DIGITS for decimal in decimals):
        return pa.array([None if decimal is None else f"{decimal:f}" for decimal in decimals], pa.string())
    return pa.array(decimals, pa.decimal128(_DIGITS, places))
