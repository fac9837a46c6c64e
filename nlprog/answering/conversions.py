"""How DuckDB might work out a column of the printed SQL from the text of a CSV file."""

from collections.abc import Mapping

from sqlglot import exp

from executors.sql.nodes import Node, call, constant, window
from executors.sql.schema import Field
from executors.tables.column import Column, Kind
from executors.tables.table import Table

_NAMED_MONTHS = ("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y")
_CLOCKS = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def conversions(field: Field, table: Table, texts: Mapping[str, Node]) -> list[Node]:
    """The likely ways, simplest first; none if it cannot. `texts` has the file's column for each of the table's."""
    if column := table.by_name.get(field.name):
        if column.kind is Kind.NUMBER:
            return _numbers(texts[field.name], column, field.type)
        return [exp.Nullif(this=call("TRIM", texts[field.name]), expression=constant(""))]
    if field.name == "row_id":
        return [window(exp.RowNumber(), [], [])]
    name, _, part = field.name.removesuffix(")").rpartition(" (")
    if not (column := table.by_name.get(name)):
        return []
    if column.kind is Kind.DATE:
        return [way for moment in _moments(texts[name], column) if (way := _date_part(moment, column, part))]
    return _numbers(texts[name], column, field.type) if part == "number" else []


def _numbers(text: Node, column: Column, type_: str) -> list[Node]:
    has_commas = column.traits and column.traits.decimal_mark == ","
    digits = call("REGEXP_REPLACE", text, "[^0-9,-]" if has_commas else "[^0-9.-]", "", "g")
    # Without TRIM, DuckDB 2.0 makes the cast while it reads the file, and fails on the first NA.
    ways = [call("REPLACE", digits, ",", ".")] if has_commas else [call("TRIM", text), digits]
    return [exp.TryCast(this=way, to=exp.DataType.build(type_)) for way in ways]


def _moments(text: Node, column: Column) -> list[Node]:
    order = ("%d", "%m") if column.traits and column.traits.day_first else ("%m", "%d")
    days = ["%Y-%m-%d", *(mark.join((*order, year)) for year in ("%y", "%Y") for mark in "/.-"), *_NAMED_MONTHS]
    clocks = _CLOCKS if column.traits and column.traits.has_times else ("",)
    return [call("TRY_STRPTIME", text, day + clock) for day in days for clock in clocks]


def _date_part(moment: Node, column: Column, part: str) -> Node | None:
    if part == "date":
        return call(
            "STRFTIME", moment, "%Y-%m-%d %H:%M:%S" if column.traits and column.traits.has_times else "%Y-%m-%d"
        )
    if part == "day number":
        return call("DATE_DIFF", "day", exp.cast(constant("1970-01-01"), "DATE"), moment)
    return call("YEAR" if part == "year" else "MONTHNAME", moment) if part in ("year", "month") else None
