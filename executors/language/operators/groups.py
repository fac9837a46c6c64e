"""Outputs that group rows by a column's values. Empty cells form no group; groups come in order of first row."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from executors.language.arithmetic import PLACES, add_up, is_exact, mean
from executors.language.declaration import Cells, Number, Numeric, Pairs, output
from executors.language.operators.shared import GROUPED, PERIODS, has_repeats
from executors.tables.column import Column
from executors.tables.parts import Part
from executors.tables.rows import Rows, pick
from executors.values.numbers import denoise
from executors.values.types import Denotation


@output(
    words="give the most common {0}",
    cues="most more majority common frequent frequently often popular top consecutive multiple twice once -est",
    suits=has_repeats,
    parts=(*PERIODS, Part.FIRST, Part.LAST),
)
def most_common(rows: Rows, column: Column) -> Cells:
    """The values that occur most often."""
    return _best(max, Counter(column.values_at(rows)))


@output(
    words="give the least common {0}",
    cues="least less fewer fewest only once rarest unique",
    suits=has_repeats,
    parts=PERIODS,
)
def least_common(rows: Rows, column: Column) -> Cells:
    """The values that occur least often."""
    return _best(min, Counter(column.values_at(rows)))


@output(
    words="subtract the count of the rarest {0} from that of the commonest",
    cues="difference more less fewer",
    suits=has_repeats,
    counts=True,
)
def count_range(rows: Rows, column: Column) -> Number:
    """How many more rows the most common value has than the least common."""
    counts = Counter(column.values_at(rows)).values()
    return (float(max(counts) - min(counts)) if counts else None,)


@output(words="give the {0} with the highest total {1}", cues="most more top total combined overall -est")
def largest_sum(rows: Rows, column: Column, of: Numeric) -> Cells:
    """The groups with the largest sum."""
    return _best(max, _sums(rows, column, of))


@output(words="give the {0} with the lowest total {1}", cues="least less fewer fewest lowest smallest")
def smallest_sum(rows: Rows, column: Column, of: Numeric) -> Cells:
    """The groups with the smallest sum."""
    return _best(min, _sums(rows, column, of))


@output(words="give the {0} with the highest average {1}", cues="average mean")
def largest_average(rows: Rows, column: Column, of: Numeric) -> Cells:
    """The groups with the largest mean."""
    return _best(max, _rounded(_figures(mean, rows, column, of)))


@output(words="give the {0} with the lowest average {1}", cues="average mean")
def smallest_average(rows: Rows, column: Column, of: Numeric) -> Cells:
    """The groups with the smallest mean."""
    return _best(min, _rounded(_figures(mean, rows, column, of)))


@output(
    words="count the rows for each {0}",
    cues=GROUPED,
    header="count",
    suits=has_repeats,
    parts=PERIODS,
    previewed=False,
    counts=True,
)
def count_by(rows: Rows, column: Column) -> Pairs:
    """Each group with its number of rows."""
    return tuple((value, float(size)) for value, size in Counter(column.values_at(rows)).items())


@output(words="add up {1} for each {0}", cues=GROUPED, header="total {1}")
def sum_by(rows: Rows, column: Column, of: Numeric) -> Pairs:
    """Each group with its sum."""
    sums = _figures(add_up, rows, column, of).items()
    return tuple((value, total if is_exact(of) else total and denoise(total)) for value, total in sums)


@output(words="average {1} for each {0}", cues="average mean", header="average {1}")
def average_by(rows: Rows, column: Column, of: Numeric) -> Pairs:
    """Each group with its mean."""
    return tuple(_figures(mean, rows, column, of).items())


def _sums(rows: Rows, column: Column, of: Column) -> dict[Any, float]:
    """As they are compared."""
    sums = _figures(add_up, rows, column, of)
    return {value: total for value, total in sums.items() if total is not None} if is_exact(of) else _rounded(sums)


def _figures(
    reduce: Callable[[list[float], Column], float], rows: Rows, column: Column, of: Column
) -> dict[Any, float | None]:
    """Each group's figure; None for a group without numbers."""
    rows &= column.by_value.keyed
    groups: dict[Any, list[float]] = {}
    for value, key in zip(pick(column.values, rows), pick(of.keys, rows), strict=True):
        group = groups.setdefault(value, [])
        if key is not None:
            group.append(key)
    return {value: reduce(keys, of) if keys else None for value, keys in groups.items()}


def _best(extreme: Callable[..., Any], figures: Mapping[Any, float]) -> Denotation:
    best = extreme(figures.values(), default=None)
    return tuple([value for value, figure in figures.items() if figure == best])


def _rounded(figures: Mapping[Any, float | None]) -> dict[Any, float]:
    return {value: round(figure, PLACES) for value, figure in figures.items() if figure is not None}
