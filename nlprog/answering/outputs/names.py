"""Short names for the columns of a result, such as "total Quantity" and "month of OrderDate"."""

import re
from collections import Counter
from collections.abc import Sequence

from executors.language.expression import Argument, Call, is_condition
from executors.language.frames import Scan
from executors.language.operators import outputs
from executors.language.wording import expression_in_words
from executors.tables.parts import Part
from executors.tables.table import unique_names

_NAMES = {
    "count": "count",
    "count_if": "count where {0}",
    "share": "percent where {0}",
    outputs.count_distinct.name: "count of different {0}",
    "sum": "total {0}",
    "average": "average {0}",
    "median": "median {0}",
    "min": "lowest {0}",
    "max": "highest {0}",
    "deviation": "standard deviation of {0}",
    "percent_of": "{0} as percent of {1}",
    "percent_change": "percent change from {0} to {1}",
    "divide": "{0} per {1}",
    "absolute": "absolute {0}",
    "per_row": "{0}",
    "overall": "overall {0}",
    "year_month": "month of {0}",
    "year_quarter": "quarter of {0}",
    "day": "day of {0}",
}
"""Any other function is named by its own words."""
_ARITHMETIC = ("plus", "minus", "times", "divide")
_VAGUE = frozenset({"name", "title", "id", "code", "type", "description"})
"""Across a key, these need their table's name."""


def column_names(expressions: Sequence[Argument], scan: Scan) -> list[str]:
    """They all differ. A column across a key is named with its path only where it would be unclear without."""
    short = [name_of(expression, scan) for expression in expressions]
    uses = Counter(map(str.casefold, short))
    return unique_names(
        name if uses[name.casefold()] == 1 else name_of(expression, scan, with_paths=True)
        for name, expression in zip(short, expressions, strict=True)
    )


def name_of(expression: Argument, scan: Scan, *, with_paths: bool = False) -> str:
    if isinstance(expression, str):
        return _column_name(expression, scan, with_paths=with_paths)
    if not isinstance(expression, Call) or is_condition(expression):
        return expression_in_words(expression)
    names = []
    for argument in expression.arguments:
        name = name_of(argument, scan, with_paths=with_paths)
        is_nested = expression.name in _ARITHMETIC and isinstance(argument, Call) and argument.name in _ARITHMETIC
        names.append(f"({name})" if is_nested else name)
    if expression.name == "sum" and names[0].casefold().startswith("total"):
        return f"sum of {names[0]}"
    words = _NAMES.get(expression.name) or expression.function.words.removeprefix("the ").strip("()")
    return words.format(*names)


def _column_name(name: str, scan: Scan, *, with_paths: bool) -> str:
    database = scan.database
    path, own_name = database.resolve(scan.name, name)
    column, part = database.table(path[-1].parent if path else scan.name).origin(own_name)
    words = column.name if part in (Part.YEAR, Part.MONTH) else own_name
    if path:
        steps = [re.sub(r">.*", "", database.key_names[key]) for key in path]
        if with_paths:
            words = " ".join([*steps, words])
        elif words.casefold() in _VAGUE or words in scan.table.by_name or steps[-1] != path[-1].parent:
            words = f"{steps[-1]} {words}"
    return f"{part.value} of {words}" if part in (Part.YEAR, Part.MONTH) else words
