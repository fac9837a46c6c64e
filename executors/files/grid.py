"""A sheet's cells by row and column, without making them all Python objects."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.files.looks import Row, is_figure, width

_DASHES = r"^(:?[-–—=_]+(\+-+)*:?)?$"
GLANCE = 200
"""How many rows are looked at, at each end of a sheet."""


class Grid:
    def __init__(self, columns: list[pa.Array]) -> None:
        self.columns = columns
        self.filled = [np.asarray(pc.not_equal(column, "")) for column in columns]
        self.widths = sum(self.filled, np.zeros(len(columns[0]) if columns else 0, np.int16))
        """How many filled cells each row has."""
        rows = np.flatnonzero(self.widths)
        dashed = rows if len(columns) > 1 else rows[:0]
        for column in columns:
            dashed = np.compress(pc.match_substring_regex(column.take(dashed), _DASHES), dashed)
        self.rules, self.rows = dashed, np.setdiff1d(rows, dashed, assume_unique=True)
        """The positions of the rows that hold only dashes, and of the others that are not blank."""

    def at(self, positions: Any) -> list[Row]:
        return list(zip(*(column.take(positions).to_pylist() for column in self.columns), strict=True))

    def copies(self, originals: Any, among: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those of the rows that are the same as one of the originals."""
        wanted = set(self.at(originals))
        alike = among[np.asarray(pc.is_in(self.columns[0], pa.array([row[0] for row in wanted])))[among]]
        return np.compress([row in wanted for row in self.at(alike)], alike)

    def comments(self, among: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those that start with a # on its own, and are short or have no figure."""
        marked = among[np.asarray(pc.match_substring_regex(self.columns[0], r"^#+(\s\D|$)"))[among]]
        full = self.widths[among].max(initial=0)
        return np.compress([width(row) < full or not any(map(is_figure, row)) for row in self.at(marked)], marked)
