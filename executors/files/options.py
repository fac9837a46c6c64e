"""What a user may say about a table, where the file alone does not."""

from dataclasses import dataclass
from typing import Literal

from executors.errors import InputError


@dataclass(frozen=True)
class Options:
    name: str | None = None
    """Of a workbook's sheet, or a database's table."""
    day_first: bool | None = None
    encoding: str | None = None
    totals: Literal["auto", "keep"] = "auto"
    header: int | None = None
    """The number of the row that names the columns, from 1. The rows above it are left out."""

    def __post_init__(self) -> None:
        if self.totals not in ("auto", "keep"):
            raise InputError(f'totals is "auto" or "keep", not {self.totals!r}')
        if self.header is not None and self.header < 1:
            raise InputError("rows are numbered from 1")
