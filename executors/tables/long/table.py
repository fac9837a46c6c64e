"""A table of long columns."""

from collections.abc import Sequence
from functools import cached_property

from executors.tables.column import Column
from executors.tables.long.cells import Cells
from executors.tables.long.column import LongColumn, Reader
from executors.tables.parts import Part, parts_of
from executors.tables.table import Table


class LongTable(Table):
    """It has no parts that need two columns, such as the years between two dates."""

    def __init__(self, samples: Sequence[Column], cells: Sequence[Cells], readers: Sequence[Reader], totals: int):
        """Each of `samples` gives a column's name, kind and parts. The last `totals` rows are total rows."""
        self.size = len(cells[0].codes)
        self.body = (1 << self.size - totals) - 1
        self.total = (1 << self.size) - 1 & ~self.body
        self._samples = samples
        self._columns = [
            LongColumn(sample, self.body, lambda own=own: own, read)  # type: ignore[misc]
            for sample, own, read in zip(samples, cells, readers, strict=True)
        ]
        self.columns = tuple(self._columns)
        self.by_name = {column.name: column for column in self.columns}
        for column in self._columns:
            column.prepare()
        _ = self.parts

    @cached_property
    def parts(self) -> list[dict[Part, Column]]:
        return [
            self._unless_taken((part, column.part(part, derived)) for part, derived in parts_of(sample, None))
            for column, sample in zip(self._columns, self._samples, strict=True)
        ]
