"""The sums of a table's figures between the rows that may be totals."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.tables.meaning import Meaning


class Stretch(NamedTuple):
    """Rows from `start` up to, but not including, `end`."""

    start: int
    end: int


class RunningSums:
    """A stretch may begin or end at either end of the table, or on either side of one of the `claims`."""

    def __init__(self, figures: Sequence[Meaning], claims: Sequence[int]) -> None:
        self._figures = figures
        self.last_places = np.array([10.0 ** -(9 if f.traits.places is None else f.traits.places) for f in figures])
        """For each column, what a 1 in its last decimal place is worth."""
        bounds = sorted({0, len(figures[0].cells.codes), *claims, *(claim + 1 for claim in claims)})
        self._before = dict(zip(bounds, np.stack([_running(figure)[bounds] for figure in figures], 2), strict=True))
        self.left_out: list[int] = []
        self._left_out_sums = [self._before[0]]

    def row(self, position: int) -> NDArray[np.float64]:
        return np.array([figure.numbers[figure.cells.codes[position]] for figure in self._figures])

    def leave_out(self, position: int) -> None:
        """Of all later sums. Call it from top to bottom."""
        self.left_out.append(position)
        self._left_out_sums.append(self._left_out_sums[-1] + self._before[position + 1] - self._before[position])

    def over(self, stretch: Stretch) -> NDArray[np.float64]:
        """[3, columns]: the sum, how many numbers it has, and how many of those are not 0."""
        start, end = (self._before[bound] - self._left_out_sums[bisect_left(self.left_out, bound)] for bound in stretch)
        sums: NDArray[np.float64] = end - start
        return sums

    def extremes(self, stretch: Stretch) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        numbers = np.stack([figure.numbers[figure.cells.codes[slice(*stretch)]] for figure in self._figures], 1)
        return np.fmin.reduce(numbers), np.fmax.reduce(numbers)


def _running(figure: Meaning) -> NDArray[np.float64]:
    numbers = figure.numbers[figure.cells.codes]
    each = np.stack([np.nan_to_num(numbers), ~np.isnan(numbers), np.nan_to_num(numbers) != 0], 1)
    return np.pad(each.cumsum(0), ((1, 0), (0, 0)))


def pivot_totals(figure: Meaning) -> list[int]:
    """A pivot table's grand total, and its groups, which bear only their names and stand above their rows.

    None unless the rows fall wholly into such groups, and the groups add up to the last row.
    """
    *numbers, grand = np.nan_to_num(figure.numbers[figure.cells.codes]).tolist()
    heads, left = list[int](), 0.0
    for position, number in enumerate(numbers):
        if math.isclose(left, 0, abs_tol=1e-9 * abs(grand)) and (number or not heads):
            heads.append(position)
            left = number
        else:
            left -= number
    is_whole = math.isclose(left, 0, abs_tol=1e-9 * abs(grand)) and len(numbers) > 2 * len(heads) > 2
    return [*heads, len(numbers)] if is_whole and math.isclose(math.fsum(numbers[i] for i in heads), grand) else []
