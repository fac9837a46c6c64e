"""Finding the table in a sheet: below its title and above its footnotes."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from executors.errors import InputError
from executors.files.doubts import check_gap, check_header, is_amount
from executors.files.sheet import MAX_CELL, Sheet
from executors.files.spelling import is_figure, is_missing
from executors.tables.column import PLACEHOLDERS
from executors.tables.long.cells import Cells

BLANK = PLACEHOLDERS | {""}
_TITLE_ROWS = 20
_GLANCE = 200
_FOOTNOTE = re.compile(r"(?:sources?|notes?|generated|exported)\b\W|[*†©]", re.IGNORECASE)


def find_table(sheet: Sheet) -> tuple[list[str], list[Cells], list[int]]:
    """The header, the cells under it, and each column's position in the sheet."""
    columns = list(map(_trimmed, sheet.columns))
    filled = np.zeros(len(columns[0]) if columns else 0, bool)
    for column in columns:
        filled |= ~np.asarray(pc.is_in(column, pa.array(BLANK)))
    filled[:1] |= sheet.typed is not None
    (rows,) = filled.nonzero()

    def glance(positions: Any) -> list[tuple[str, ...]]:
        return list(zip(*(column.take(positions).to_pylist() for column in columns), strict=True))

    above: tuple[str, ...] = ()
    if sheet.typed is None:
        opening = glance(rows[:_TITLE_ROWS])
        position = _header_position(opening)
        rows, above = rows[position:], opening[position - 1] if position else ()
        for row in reversed(glance(rows[2:][-_TITLE_ROWS:]) if len(columns) > 1 else []):
            if any(row[1:]) or not _FOOTNOTE.match(row[0]):
                break
            rows = rows[:-1]
    if len(rows) < 2:
        raise InputError("it has a header but no rows" if len(rows) else "it is empty")
    header, *first_rows = glance(rows[:_GLANCE])
    if sheet.typed is None:
        check_header(header, first_rows)
        for gap in np.flatnonzero(np.diff(rows[1:]) > 1)[:_GLANCE] + 2:
            check_gap(header, glance(rows[gap : gap + 3]), rows[gap] + 1)
    if sheet.lengths is not None:
        _check_lengths(columns, rows, sheet.lengths)

    repeats_header = np.full(len(filled), len(columns) > 1)
    for name, column in zip(header, columns, strict=True):
        repeats_header &= np.asarray(pc.equal(column, name))
    rows = rows[1:][~repeats_header[rows[1:]]]
    if sheet.typed is None and _continues_header(list(zip(*first_rows, strict=True))):
        header, rows = _joined(header, first_rows[0]), rows[1:]
    elif sum(map(bool, above)) > 1 and len(set(filter(None, header))) < sum(map(bool, header)):
        # Headers that repeat under spanning ones, as in Units and Amount under each year.
        header = _joined(accumulate(above, lambda left, own: own or left), header)
    if not len(rows):
        raise InputError("it has a header but no rows")
    cells = [Cells(column.take(rows)) for column in columns]
    used = [i for i, own in enumerate(cells) if header[i] or len(own.distinct) > 1 or own.at([0])[0]]
    return [header[i] for i in used], [cells[i] for i in used], used


def _joined(tops: Iterable[str], unders: Iterable[str]) -> tuple[str, ...]:
    return tuple(" ".join(dict.fromkeys(pair)).strip() for pair in zip(tops, unders, strict=True))


def _trimmed(column: pa.Array) -> pa.Array:
    if (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_CELL:
        raise InputError(f"a cell is larger than {MAX_CELL >> 20} MiB")
    data = column.buffers()[2].to_pybytes()
    for odd, plain in (("\0", ""), ("\u00a0", " ")):  # No database stores NUL in text.
        column = pc.replace_substring(column, odd, plain) if odd.encode() in data else column
    return pc.utf8_trim_whitespace(column)


def _check_lengths(columns: list[pa.Array], rows: Any, lengths: Any) -> None:
    width = lengths[rows[0]]
    for column in columns[width:]:
        for number in np.flatnonzero(pc.binary_length(column.take(rows)))[:1]:
            raise InputError(f"row {number} has {lengths[rows[number]]} cells, but the header has {width}")


def _header_position(rows: list[tuple[str, ...]]) -> int:
    """The first row that fills most of the table's width, unless it holds data and a row of labels is above it."""
    widths = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(widths).items(), key=lambda item: item[::-1], default=(0, 0))[0]
    position = next((i for i, width in enumerate(widths) if 4 * width >= 3 * usual), 0)
    if position and any(map(is_amount, rows[position])):
        return position - 1
    return position


def _continues_header(columns: list[tuple[str, ...]]) -> bool:
    """Whether the first row is a second line of headers or of units: words above every column of numbers."""
    tops = [cells[0] for cells in columns if len(cells) > 2 and all(map(is_figure, cells[1:]))]
    labels = [top for top in tops if not is_missing(top)]
    if not labels or any(map(is_figure, labels)):
        return False
    # "DNF, DNF" beside a name is a row of data. Headers differ from each other, and units have no name beside them.
    return len(set(labels)) > 1 or not next(cells for cells in columns if any(cells))[0]
