"""Small pieces of SQL, as sqlglot nodes."""

from collections.abc import Collection
from itertools import chain, count
from typing import TypeAlias

from sqlglot import exp

from executors.values.numbers import FLOAT_DIGITS, MAX_DIGITS, WIDE, as_decimal
from executors.values.printing import render

Node: TypeAlias = exp.Expr
TABLE_NAME = "data"
EMPTIES_LAST = "empties last"
"""Marks a sort key that may be NULL."""


def constant(value: str | float, places: int | None = None) -> Node:
    """`places` are those of an exact column that a number is compared with."""
    if isinstance(value, str):
        return exp.Literal.string(value)
    text, digits = render(abs(value)), as_decimal(abs(value)).normalize(WIDE)
    if places is not None and -int(digits.as_tuple().exponent) <= places and digits.adjusted() + places < MAX_DIGITS:
        text = f"{digits:f}"
    elif "e" not in text and len(text.replace(".", "")) > FLOAT_DIGITS:
        text += "e0"  # DuckDB reads digits as a DECIMAL, and converting a long one to DOUBLE can miss by a bit.
    number = exp.Literal(this=text, is_string=False)
    return exp.Neg(this=number) if value < 0 else number


def table_name(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=name != TABLE_NAME)


def call(name: str, *arguments: Node | str | int) -> Node:
    """A function of one engine, which sqlglot prints as it is."""
    return exp.Anonymous(this=name, expressions=[exp.convert(argument, copy=True) for argument in arguments])


def is_null(node: Node) -> Node:
    return node.is_(exp.null())


def count_rows() -> Node:
    return exp.Count(this=exp.Star())


def divide(number: Node, divisor: Node) -> Node:
    """sqlglot adds a cast where an engine would divide integers to an integer."""
    is_safe = divisor.is_number and divisor.to_py() != 0
    return number / (divisor if is_safe else exp.Nullif(this=divisor, expression=exp.convert(0)))


def substring(text: Node, start: int, end: int) -> Node:
    """As a Python slice."""
    return exp.Substring(this=text.copy(), start=exp.convert(start + 1), length=exp.convert(end - start))


def ascending(node: Node) -> exp.Ordered:
    return exp.Ordered(this=node.copy(), nulls_first=False)


def descending(node: Node) -> exp.Ordered:
    return exp.Ordered(this=node.copy(), desc=True, nulls_first=False)


def empties_last(node: Node, *, descends: bool = False) -> exp.Ordered:
    order = (descending if descends else ascending)(as_key(node))
    order.meta[EMPTIES_LAST] = not isinstance(node, exp.Count)
    return order


def as_key(node: Node) -> Node:
    """In GROUP BY and ORDER BY, a bare number would stand for a column of the result."""
    return exp.cast(node, "DOUBLE") if node.is_number else node


def window(function: Node, partition: list[Node], order: list[exp.Ordered]) -> Node:
    keys = [node.copy() for node in partition]
    return exp.Window(
        this=function, partition_by=keys, order=exp.Order(expressions=order) if order else None, over="OVER"
    )


def unused_name(stem: str, taken: Collection[str]) -> str:
    folded = {name.casefold() for name in taken}
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in folded)
