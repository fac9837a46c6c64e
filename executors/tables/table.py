"""Typed, columnar tables."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property

from executors.errors import InputError, ProgramError
from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.parts import Part, parts_of
from executors.tables.rows import Rows
from executors.tables.traits import PLACEHOLDERS
from executors.values.prose.numbers import first_number

MAX_COLUMNS = 1000
_TOTAL = re.compile(r"(?:(?:grand|career|overall)\s|sub-?)?totals?\b(.*)|career|overall", re.IGNORECASE | re.DOTALL)
_SUMMARY_HEADER = re.compile(r"totals?|sum|year|annual|overall|average|rank|pos\.?|no\.?|#", re.IGNORECASE)
_MIN_SERIES = 3


class Table:
    """A header and rows. Empty and repeated headers are renamed, and short rows are padded.

    It is read leniently, as the benchmarks need; `executors.files` reads users' tables. Rows that repeat the header are
    dropped. Rows labelled as totals move to the end, outside `body`, the rows that every program starts from. Giving
    `kinds` takes the table as it is.
    """

    notes: tuple[str, ...] = ()
    """What its reader left out or took for granted."""
    totals_note = ""

    def __init__(
        self,
        header: Sequence[object],
        rows: Iterable[Sequence[object]],
        kinds: Sequence[Kind] | None = None,
    ) -> None:
        if not 0 < len(header) <= MAX_COLUMNS:
            raise InputError(f"a table has 1 to {MAX_COLUMNS:,} columns, not {len(header):,}")
        names = list(map(cell_text, header))
        kept: list[list[str]] = []
        for i, row in enumerate(rows):
            cells = [*map(cell_text, row), *[""] * (len(names) - len(row))]
            if any(cells[len(names) :]):
                raise InputError(f"row {i + 1} has {len(row)} cells, but the header has {len(names)}")
            if kinds or cells != names or len(names) == 1:
                kept.append(cells)
        labelled = set() if kinds else total_rows(kept)
        body = [cells for i, cells in enumerate(kept) if i not in labelled]
        ordered = body + [kept[i] for i in sorted(labelled)]
        self._hold(
            Column(name, [cells[i] for cells in ordered], (1 << len(body)) - 1, kinds[i] if kinds else None)
            for i, name in enumerate(unique_names(names))
        )

    @staticmethod
    def of_columns(columns: Iterable[Column]) -> "Table":
        """They have different names, and the same rows."""
        table = Table.__new__(Table)
        table._hold(columns)
        return table

    def _hold(self, columns: Iterable[Column], size: int | None = None) -> None:
        self.columns = tuple(columns)
        self.by_name = {column.name: column for column in self.columns}
        self.size = len(self.columns[0].cells) if size is None else size
        self.body: Rows = self.columns[0].body
        self.total: Rows = (1 << self.size) - 1 & ~self.body

    @cached_property
    def parts(self) -> list[dict[Part, Column]]:
        """Each column's parts, less any whose name a real column has."""
        return [self._unless_taken(parts_of(*pair)) for pair in zip(self.columns, (None, *self.columns), strict=False)]

    @cached_property
    def parts_by_name(self) -> dict[str, Column]:
        return {derived.name: derived for parts in self.parts for derived in parts.values()}

    def column(self, name: str) -> Column:
        """A column, or a part of one, as programs name them."""
        column = self.by_name.get(name) or self.parts_by_name.get(name)
        if column is None:
            raise ProgramError(f"the table has no column {name!r}")
        return column

    def subset(self, rows: Rows, columns: Sequence[Column] = ()) -> "Table":
        """Some of the rows and, if any are given, some of the columns. Their cells mean what they mean here."""
        return Table.of_columns(column.subset(rows) for column in columns or self.columns)

    def origin(self, name: str) -> tuple[Column, Part | None]:
        """The table's column that a program's column is, or is a part of."""
        if name in self.by_name:
            return self.by_name[name], None
        whole, _, part = name.rpartition(" (")
        return self.by_name[whole], Part(part[:-1])

    @cached_property
    def label(self) -> Column | None:
        """The first column of text, which usually names the rows."""
        return next((column for column in self.columns if column.kind is Kind.TEXT), None)

    @cached_property
    def series(self) -> tuple[Column, ...]:
        """In a table with its headers down the side, the columns of figures, such as Jan to Dec. Otherwise none."""
        label, *rest = self.columns
        figures = [column for column in rest if column.kind in NUMERIC]
        series = tuple(column for column in figures if not _SUMMARY_HEADER.fullmatch(column.name))
        is_sideways = label.kind is Kind.TEXT and len(series) >= _MIN_SERIES and 3 * len(figures) >= 2 * len(rest)
        return series if is_sideways else ()

    def _unless_taken(self, parts: Iterable[tuple[Part, Column]]) -> dict[Part, Column]:
        taken = {name.casefold() for name in self.by_name}
        return {part: derived for part, derived in parts if derived.name.casefold() not in taken}


def unique_names(header: Iterable[str]) -> list[str]:
    """Names on one line that differ even to SQL, which ignores case."""
    names: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for position, text in enumerate(header, 1):
        name = stem = " ".join(text.split()) or f"column {position}"
        while name.casefold() in names:
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name.casefold()] = name
    return list(names.values())


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{Decimal(repr(float(cell))).normalize():f}" if math.isfinite(cell) else ""
    return "" if cell is None else str(cell).replace("\0", "").strip()  # No database stores NUL in text.


def row_label(row: Sequence[str]) -> str:
    return next((cell for cell in row if cell[:1].isalpha()), "")


def total_rows(rows: list[list[str]]) -> set[int]:
    """The rows whose first text is "Total", "Totals (8 nations)" or the like.

    A total may be the last row, repeat its label across cells, leave a cell empty, or sum the other rows. A bare label
    needs any of these signs. A longer one could be a name, as in "Total Recall", so it must repeat or sum.
    """
    found = set()
    for i, row in enumerate(rows):
        label = row_label(row)
        if match := _TOTAL.fullmatch(label):
            is_bare, is_last = not (match[1] or "").strip()[:1].isalpha(), i == len(rows) - 1
            has_text = any(cell[:1].isalpha() and cell not in (label, *PLACEHOLDERS) for cell in row)
            laid_out = (is_bare and (is_last or ("" in row and not has_text))) or row.count(label) > 1
            if laid_out or ((is_last or not i) and _adds_up(row, rows[:i] + rows[i + 1 :])):
                found.add(i)
    return found if 2 * len(found) <= len(rows) else set()


def _adds_up(row: list[str], others: list[list[str]]) -> bool:
    columns = ([first_number(cell) or 0.0 for cell in cells] for cells in zip(row, *others, strict=False))
    return len(others) > 1 and any(
        claim > max(rest) and math.isclose(claim, math.fsum(rest)) for claim, *rest in columns
    )
