"""A table of long columns."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from executors.tables.column import Column
from executors.tables.long.column import LongColumn
from executors.tables.meaning import Meaning
from executors.tables.parts import Part, parts_of
from executors.tables.table import Table


class LongTable(Table):
    """It has no parts that need two columns, such as the years between two dates."""

    def __init__(self, meanings: Sequence[Meaning], body_size: int) -> None:
        """The rows after the first `body_size` are total rows. A sample of each column decides its parts."""
        spread = np.arange(0, body_size, body_size // 2000 + 1)
        self._samples = [meaning.column(meaning.cells.codes[spread], len(spread)) for meaning in meanings]
        self._columns = [
            LongColumn(sample, (1 << body_size) - 1, lambda meaning=meaning: meaning)  # type: ignore[misc]
            for sample, meaning in zip(self._samples, meanings, strict=True)
        ]
        self._hold(self._columns, len(meanings[0].cells.codes))
        for column in self._columns:
            column.prepare()
        _ = self.parts

    @cached_property
    def parts(self) -> list[dict[Part, Column]]:
        return [
            self._unless_taken((part, column.part(part, derived)) for part, derived in parts_of(sample, None))
            for column, sample in zip(self._columns, self._samples, strict=True)
        ]
