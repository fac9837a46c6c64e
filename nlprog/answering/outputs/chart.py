"""Which chart fits a result: what goes along its axis, what its series are, and whether it has lines or bars."""

import datetime
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from executors.errors import InputError
from executors.values.dates import is_date, read_day
from executors.values.typed import value_text
from nlprog.answering.outputs.result_column import NUMBERS, QUANTITIES, ResultColumn, ValueType

MAX_LABELS = 30
MAX_BARS = 90
MAX_SERIES = 10
MAX_PANELS = 4
_IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:id|code|zip|no|key|sku))$|[a-z](?:Id|ID|Code|Key)$")
_TIME_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60))


class Panel(NamedTuple):
    name: str
    series: list[tuple[str, list[float | None]]]
    """Each one's label, and its figure at each of the chart's labels."""


class Chart(NamedTuple):
    axis: str
    labels: list[str]
    positions: list[Any] | None
    """Where each label lies along a line: ascending numbers or dates. None for bars."""
    legend: str
    """What tells the series apart. Empty if the rows are not split into series."""
    panels: list[Panel]
    """One for each column of figures, since their scales may differ."""
    omissions: list[str]


def chart_of(columns: Sequence[ResultColumn]) -> Chart:
    size = len(columns[0].values)
    if not size:
        raise InputError("there is nothing to plot: no row matches")
    figures = [column for column in columns if _is_figure(column)]
    keys = [column for column in columns if not _is_figure(column)]
    if not any(value is not None for column in figures for value in column.values):
        raise InputError("there is nothing to plot: the result has no figures; ask for a count or a total by a column")
    if len(columns) == 1:
        cause = "a single value" if size == 1 else "one column of figures without labels"
        raise InputError(f"no chart fits {cause}: ask for the figure by a column, such as by month")
    if not keys and size == 1:
        return _side_by_side(figures)
    if not keys:
        keys, figures = figures[:1], figures[1:]
    axis, split = _axis_and_split(keys)
    return _chart(axis, split, figures)


def _is_figure(column: ResultColumn) -> bool:
    is_identifier = _IDENTIFIER.search(column.name) and not column.name.startswith(("count ", "percent "))
    return column.type in QUANTITIES and not column.is_key and not is_identifier


def _side_by_side(figures: Sequence[ResultColumn]) -> Chart:
    if len({column.type is ValueType.DURATION for column in figures}) > 1:
        raise InputError("no chart fits one row of durations and numbers")
    names = ResultColumn("figure", ValueType.TEXT, [column.name for column in figures])
    return _chart(names, None, [ResultColumn("value", figures[0].type, [column.values[0] for column in figures])])


def _axis_and_split(keys: Sequence[ResultColumn]) -> tuple[ResultColumn, ResultColumn | None]:
    """Keys that only describe each row, such as an id and a name, make one label."""
    if len(keys) == 1:
        return keys[0], None
    size = len(keys[0].values)
    if len(set(keys[0].values)) == size and _positions(keys[0]):
        return keys[0], None
    if any(len(set(key.values)) == size for key in keys):
        labels = [", ".join(map(_label, row)) for row in zip(*(key.values for key in keys), strict=True)]
        return ResultColumn(", ".join(key.name for key in keys), ValueType.TEXT, labels), None
    if len(keys) > 2:
        raise InputError(f"no chart fits {len(keys)} columns of labels: group by one column or two")
    axis, split = keys
    if _positions(split) and (not _positions(axis) or len(set(split.values)) > len(set(axis.values))):
        return split, axis
    return axis, split


def _chart(axis: ResultColumn, split: ResultColumn | None, figures: Sequence[ResultColumn]) -> Chart:
    size, omissions = len(axis.values), []
    along, across = axis.values, split.values if split else [None] * size
    positions = _positions(axis)
    if len(set(zip(along, across, strict=True))) < size:
        if split or size > MAX_LABELS:
            raise InputError(f"no chart fits, since {axis.name} repeats: ask for a total or an average by it")
        along, positions = list(range(size)), None
    if positions and not split and _is_ranking([positions.get(value) for value in along], figures):
        positions = None
    if len(figures) > MAX_PANELS:
        omissions.append(f"the first {MAX_PANELS} of {len(figures)} columns of figures")
    names, amounts = zip(*map(_amounts, figures[:MAX_PANELS]), strict=True)
    series = _largest(across, amounts[0], MAX_SERIES)
    if split and len(series) < len(set(across)):
        omissions.append(f"the largest {len(series)} of {len(set(across)):,} values of {split.name}")
    if positions:
        points = sorted(positions, key=positions.__getitem__)
        omissions += [f"only the rows that have a value of {axis.name}"] if None in along else []
    else:
        room = min(MAX_LABELS, MAX_BARS // len(series))
        is_sorted = not split and _is_monotonic(amounts[0])
        points = along[:room] if is_sorted else _largest(along, amounts[0], room)
        if len(points) < len(set(along)):
            which = "first" if is_sorted else "largest"
            omissions.append(f"the {which} {len(points)} of {len(set(along)):,} values of {axis.name}")
    rows = {pair: row for row, pair in enumerate(zip(along, across, strict=True))}
    panels = [
        Panel(name, [(_label(s), [column[rows[p, s]] if (p, s) in rows else None for p in points]) for s in series])
        for name, column in zip(names, amounts, strict=True)
    ]
    labelled = dict(zip(along, axis.values, strict=True))
    placed = [positions[point] for point in points] if positions else None
    return Chart(
        axis.name, [_label(labelled[p]) for p in points], placed, split.name if split else "", panels, omissions
    )


def _positions(column: ResultColumn) -> dict[Any, Any] | None:
    """Where each value lies on a line, if they are periods or ordered numbers, and enough to make one."""
    values = set(column.values) - {None}
    if len(values) < 3:
        return None
    if column.type in (ValueType.DATE, ValueType.TIMESTAMP):
        return {value: value for value in values}
    if column.type in NUMBERS and not _IDENTIFIER.search(column.name):
        return {value: float(value) for value in values}
    if column.type is ValueType.TIME:
        return {value: value.hour + value.minute / 60 + value.second / 3600 for value in values}
    if column.type is not ValueType.TEXT or not all(map(is_date, values)):
        return None
    days = {value: read_day(value) for value in values}
    dates = {value: day.day_first for value, day in days.items() if day and day.day_first == day.month_first}
    starts = {value: datetime.date(d.year, d.month, d.day or 1) for value, d in dates.items() if d and d.year}
    return starts if len(starts) == len(values) else None


def _is_ranking(positions: Sequence[Any], figures: Sequence[ResultColumn]) -> bool:
    """The five best days are bars, not a line."""
    return not _is_monotonic(positions) and any(_is_monotonic(column.values) for column in figures)


def _is_monotonic(values: Sequence[Any]) -> bool:
    filled = [value for value in values if value is not None]
    return filled in (sorted(filled), sorted(filled, reverse=True))


def _largest(values: Sequence[Any], amounts: Sequence[float | None], limit: int) -> list[Any]:
    """The different values, in their order. If there are too many, those with the largest figures, largest first."""
    sizes: dict[Any, float] = defaultdict(float)
    for value, amount in zip(values, amounts, strict=True):
        sizes[value] += abs(amount or 0.0)
    return list(sizes) if len(sizes) <= limit else sorted(sizes, key=sizes.__getitem__, reverse=True)[:limit]


def _amounts(column: ResultColumn) -> tuple[str, list[float | None]]:
    """Its axis's name, and its figures as floats. Durations are counted in a unit that suits the longest."""
    if column.type is not ValueType.DURATION:
        return column.name, [None if v is None or not math.isfinite(v) else float(v) for v in column.values]
    seconds = [None if value is None else value.total_seconds() for value in column.values]
    longest = max(abs(value or 0) for value in seconds)
    unit, size = next(((unit, size) for unit, size in _TIME_UNITS if longest >= 3 * size), ("seconds", 1))
    return f"{column.name} ({unit})", [None if value is None else value / size for value in seconds]


def _label(value: object) -> str:
    return value_text(value) or "(empty)"
