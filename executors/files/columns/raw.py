"""A column, before it is read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.tables.cells import Cells
from executors.tables.traits import NO_VALUE, REMARKS, Traits
from executors.values.typed import Type


class RawColumn(NamedTuple):
    name: str
    cells: Cells
    type: Type
    has_schema: bool
    """Whether a program wrote it with types, so that even its text is as it was meant."""
    body: NDArray[np.bool_]
    """For each row, whether it is data and not a total."""
    filled: NDArray[np.bool_]
    """For each distinct cell, whether it is more than a way to say "nothing"."""
    judged: NDArray[np.bool_]
    """The distinct cells that decide what the column is: the body's filled ones."""

    @classmethod
    def of(cls, name: str, cells: Cells, kind: Type, body: NDArray[np.bool_], *, has_schema: bool) -> "RawColumn":
        filled = ~cells.are_among(NO_VALUE | REMARKS)
        return cls(name, cells, kind, has_schema, body, filled, filled & cells.present(body))

    @property
    def traits(self) -> Traits:
        return Traits(stored_as=self.type if self.has_schema and self.type is not Type.NUMBER else Type.TEXT)
