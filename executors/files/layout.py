"""Finding the table in a sheet: below its titles, above its footnotes, and without its comments."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.errors import InputError
from executors.files.grid import GLANCE, Grid
from executors.files.headers import Header, find_header, starts_a_table
from executors.files.looks import Row, is_figure, width
from executors.files.options import Options
from executors.files.sheet import MAX_CELL, Sheet, listed, quoted
from executors.tables.cells import Cells
from executors.values.typed import Type

_FOOTNOTE = re.compile(
    r"(?:data |foot)?(?:sources?|notes?|key|legend) ?[:–-]|(?:generated|exported|printed|downloaded|last updated)\b"
    r"|end of report|page \d+ of|copyright|[*†‡©]|#\s|\(\d+ rows?|\[\w\]\s",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    header: list[str]
    columns: list[Cells]
    types: list[Type]
    row_numbers: NDArray[np.int64]
    """Of each row in its sheet, from 1."""
    notes: list[str]


def find_table(sheet: Sheet, options: Options) -> Layout:
    columns = [_cleaned(column, is_typed=sheet.header is not None) for column in sheet.columns]
    if sheet.header is not None:
        if not (columns and len(columns[0])):
            raise InputError("it has a header but no rows" if columns else "it is empty")
        return Layout(sheet.header, list(map(Cells, columns)), sheet.types, np.arange(len(columns[0])) + 1, [])

    grid = Grid(columns)
    names, start, lines = _header(grid, options.header)
    titles, heading, rows = np.split(grid.rows, [start, start + lines])
    rows, footnotes = np.split(rows, [len(rows) - _count_footnotes(grid.at(rows[-GLANCE:]), rows[-GLANCE:])])
    comments = grid.comments(rows) if len(columns) > 1 else rows[:0]
    repeats = grid.copies(np.concatenate([titles, heading]), rows) if len(columns) > 1 else rows[:0]
    rows = np.setdiff1d(rows, np.concatenate([comments, repeats]), assume_unique=True)
    if not len(rows):
        raise InputError("it has a header but no rows")
    used = [i for i, name in enumerate(names) if name or grid.filled[i][rows].any()]
    for place in (*_tables_below(grid, names, rows, repeats), *_tables_beside(grid, names, used, rows)):
        raise InputError(f"a second table seems to start {place}; give each a file or a sheet of its own")
    if sheet.lengths is not None:
        _check_lengths(grid, rows, sheet.lengths, sheet.lengths[heading].max())

    roles = {"a title": titles, "part of the header": heading[1:], "a repeated heading": repeats}
    roles |= {"a comment": comments, "a rule": grid.rules, "a footnote": footnotes}
    notes = [_note(grid, positions, role) for role, positions in roles.items() if len(positions)]
    cells = [Cells(columns[i].take(rows)) for i in used]
    return Layout([names[i] for i in used], cells, [sheet.types[i] for i in used], rows + 1, notes)


def _cleaned(column: pa.Array, *, is_typed: bool) -> pa.Array:
    if (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_CELL:
        raise InputError(f"a cell is larger than {MAX_CELL >> 20} MiB")
    data = bytes(column.buffers()[2] or b"")
    if b"\0" in data:  # No database stores NUL in text.
        column = pc.replace_substring(column, "\0", "")
    if is_typed:
        return column
    if b'="' in data:  # Exports write ="007" to keep Excel from making it 7.
        column = pc.replace_substring_regex(column, r'^="([^"]*)"$', r"\1")
    return pc.utf8_trim_whitespace(pc.replace_substring(column, "\u00a0", " ") if b"\xc2\xa0" in data else column)


def _header(grid: Grid, number: int | None) -> Header:
    if not len(grid.rows):
        raise InputError("it is empty")
    if number is None:
        return find_header(grid.at(grid.rows[:GLANCE]), (grid.rows[:GLANCE] + 1).tolist())
    if number - 1 not in grid.rows:
        raise InputError(f"row {number} is empty, and so cannot be the header")
    return Header(grid.at([number - 1])[0], int(np.searchsorted(grid.rows, number - 1)), 1)


def _count_footnotes(rows: list[Row], positions: Any) -> int:
    """They run to the end, from a marked line or a sentence on its own. Going up, the first row of data ends them."""
    count, full = 0, max(map(width, rows), default=0)
    longest_label = max((len(row[0]) for row in rows if width(row) > 1), default=0)
    for i in reversed(range(1, len(rows))):
        first, *rest = filter(None, rows[i])
        is_apart, is_short = positions[i] > positions[i - 1] + 1, width(rows[i]) < full
        has_figures = any(map(is_figure, rest))
        is_marked = _FOOTNOTE.match(first) and (is_apart or (not has_figures and (is_short or ": " in first)))
        is_long = len(first.split()) >= (3 if is_apart else 6) and len(first) > longest_label * (1 if is_apart else 2)
        if (is_marked and (full > 1 or is_apart)) or (is_long and is_short and not rest):
            count = len(rows) - i
        elif has_figures or not is_short:
            break
    return count


def _tables_below(grid: Grid, names: Row, rows: Any, repeats: Any) -> Iterator[str]:
    """The same header under a title of its own, or another header."""
    is_title = (grid.widths[rows] == 1) & (width(names) > 1)
    above_repeats = np.searchsorted(rows, repeats[repeats > rows[0]]) - 1
    for position in rows[above_repeats[is_title[above_repeats]]][:1]:
        yield f"at row {position + 1}"
    apart = (np.flatnonzero((np.diff(rows) > 1) | is_title[:-1])[:GLANCE] + 1).tolist()
    opening = grid.at(rows[: GLANCE + 1])
    for place in sorted({*apart, *range(1, min(len(rows), GLANCE))}):
        before, after = max(place - 5, 0), place + 2
        near = opening[before:after] if place < GLANCE else grid.at(rows[before:after])
        if starts_a_table(names, near[: place - before], near[place - before :], is_apart=place in apart):
            yield f"at row {rows[place] + 1}"


def _tables_beside(grid: Grid, names: Row, used: list[int], rows: Any) -> Iterator[str]:
    """Beyond an empty column, and of another height or with the same header."""
    for split in np.flatnonzero(np.diff(used) > 1) + 1:
        left, right = (np.any([grid.filled[i][rows] for i in side], axis=0) for side in (used[:split], used[split:]))
        if (
            1 < split < len(used) - 1
            and left[0]
            and right[0]
            and (left[-1] != right[-1] or names[used[0]] == names[used[split]])
        ):
            yield f"in column {used[split] + 1}"


def _check_lengths(grid: Grid, rows: Any, lengths: Any, expected: int) -> None:
    for filled in grid.filled[expected:]:
        for position in rows[filled[rows]][:1]:
            raise InputError(f"row {position + 1} has {lengths[position]} cells, but the header has {expected}")


def _note(grid: Grid, positions: Any, role: str) -> str:
    text = quoted(next(filter(None, grid.at(positions[:1])[0])))
    if len(positions) == 1:
        return f"Row {positions[0] + 1} ({text}) was read as {role}, not as data."
    return f"Rows {listed((positions + 1).tolist())} ({text}, …) were each read as {role}, not as data."
