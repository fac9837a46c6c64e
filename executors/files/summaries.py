"""Rows that sum up other rows, and would be counted twice if they were data."""

import math
import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.files.spelling import is_figure
from executors.tables.long.cells import Cells
from executors.tables.table import row_label, total_rows
from executors.values.numbers import first_number

_SUM_WORDS = (
    "sum|all(?: .*)?|overall|gesamt.*|insgesamt|(?:zwischen)?summe|totaal|totale|somme|suma|razem|итого|合[计計]"
)
_SUM = re.compile(rf"(?:.*[\s-])?(?:sub)?totals?:?|totals?\s.*|(?:{_SUM_WORDS}):?", re.IGNORECASE)
_MEAN = re.compile(r"(?:.*\s)?(?:average|mean|avg):?", re.IGNORECASE)
_HINT = f"(?i)total|^({_SUM_WORDS}|career):?$|(average|mean|avg):?$"
_MAX_CLAIMS = 5000
"""A label that more rows than this bear is a category."""


def summary_rows(columns: Sequence[Cells]) -> set[int]:
    """Rows such as "North Total", "Sum" or "Average" whose figure bears the label out, and what trails the last one.

    A figure may sum up all the rows above it, or those since the summary before. An unlabelled row may too, if
    it sums up several, and a first row may sum up the rest.
    """

    @cache
    def running(column: int) -> NDArray[np.float64]:
        """[rows + 1, 2]: the sum of the numbers above each row, and how many they are."""
        numbers = columns[column].numbers(lambda texts: list(map(first_number, texts)))
        pairs = np.stack([np.nan_to_num(numbers), ~np.isnan(numbers)], 1)
        return np.pad(pairs.cumsum(0), ((1, 0), (0, 0)))

    def sums_up(position: int, column: int, figure: float, is_mean: bool, least: int) -> bool:
        above, earlier = running(column), np.array(found, int)
        whole = above[position] - (above[earlier + 1] - above[earlier]).sum(0) if position else above[-1] - above[1]
        section = above[position] - above[found[-1] + 1 if found else 0]
        tolerance = 0.005 if is_mean else 1e-6
        return any(
            count >= least and math.isclose(figure, total / (count if is_mean else 1), rel_tol=tolerance)
            for total, count in (whole, section)
        )

    last, found = len(columns[0].codes) - 1, list[int]()
    for i, row in _claims(columns).items():
        label = row_label(row)
        is_mean, is_bare = bool(_MEAN.fullmatch(label)), not row[0] and not label
        figures = [(j, figure) for j, cell in enumerate(row) if is_figure(cell) and (figure := first_number(cell))]
        if is_bare and i < last:
            is_summary = bool(i and figures) and all(sums_up(i, *own, False, 2) for own in figures)
        else:
            claims = is_mean or _SUM.fullmatch(label) or (is_bare and i > 2)
            is_summary = bool(claims) and any(sums_up(i, *own, is_mean, 1 if i else 2) for own in figures)
        if is_summary or (i == last and i - 1 in found and not any(row[1:])):
            found.append(i)
    return set(found)


def labelled_totals(columns: Sequence[Cells]) -> set[int]:
    """What `Table` would find by layout alone, without reading every row."""
    rows = _claims(columns)
    positions = list(rows)
    padding = [[""]] * (len(rows) + 2)
    return {positions[i - len(padding)] for i in total_rows([*padding, *map(list, rows.values())])}


def _claims(columns: Sequence[Cells]) -> dict[int, tuple[str, ...]]:
    """The last row, those whose first cell is empty, and those with a word such as "total"."""
    hinted = columns[0].where(pc.equal(columns[0].distinct, ""))
    hinted &= hinted.sum() <= _MAX_CLAIMS
    hinted[-1] = True
    for cells in columns:
        if cells.is_few or any(any(map(str.isalpha, text)) for text in cells.texts(cells.sample)):
            own = cells.where(pc.match_substring_regex(cells.distinct, _HINT))
            hinted |= own & (own.sum() <= _MAX_CLAIMS)
    (positions,) = hinted.nonzero()
    return dict(zip(positions.tolist(), zip(*(cells.at(positions) for cells in columns), strict=True), strict=True))
