"""A column as a reader hands it over: its cells, and what each distinct one means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from executors.tables.cells import Cells
from executors.tables.column import Column, Kind
from executors.tables.traits import Traits
from executors.values.types import Date, Moment


@dataclass(frozen=True)
class Meaning:
    name: str
    cells: Cells
    kind: Kind
    traits: Traits
    numbers: NDArray[np.float64]
    """For each distinct cell: its number, its date as yyyymmdd, or NaN."""
    exact: Mapping[int, float] = field(default_factory=dict)
    """The numbers that a float cannot hold."""
    seconds: NDArray[np.float64] | None = None
    """For each distinct cell, its time of day, if any cell has one."""

    @classmethod
    def text(cls, name: str, cells: Cells, traits: Traits) -> "Meaning":
        return cls(name, cells, Kind.TEXT, traits._replace(has_pieces=True), np.full(len(cells.distinct), np.nan))

    def keys(self, positions: NDArray[Any]) -> list[Any]:
        """Of some distinct cells."""
        keys: list[Any] = pa.array(self.numbers[positions], from_pandas=True).to_pylist()
        if self.kind is not Kind.DATE:
            return list(map(self.exact.get, positions.tolist(), keys)) if self.exact else keys
        dates = {key: key and date_from_number(int(key)) for key in set(keys)}
        if self.seconds is None:
            return [dates[key] for key in keys]
        pairs = zip(keys, self.seconds[positions].tolist(), strict=True)
        return [key and Moment._make((*dates[key], seconds)) for key, seconds in pairs]

    def column(self, positions: NDArray[Any], body_size: int) -> Column:
        """An ordinary column whose rows hold these distinct cells."""
        column = Column(self.name, self.cells.texts(positions), (1 << body_size) - 1, self.kind)
        return column.with_keys(self.keys(positions), self.traits)


def date_as_number(date: Date | Moment) -> int:
    return 10_000 * date.year + 100 * date.month + date.day


def date_from_number(number: int) -> Date:
    return Date(number // 10_000, number // 100 % 100, number % 100)
