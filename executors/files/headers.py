"""Telling a header from the titles above it, from a second line of it, and from data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from executors.errors import InputError
from executors.files.looks import Look, Row, figure_columns, has_number, is_figure, look_of, width
from executors.values.units import CURRENCIES, units_named

_COMMENT = re.compile(r"#+ (?!of )\S+ ")
_PREAMBLE = re.compile(r"# |(?:report|title|generated|exported|printed|prepared|filters?|created by)\b|.*:$", re.I)
_UNIT_LIKE = re.compile(r"[\[(].*[\])]|[%#°]\w?|in \w+|" + "|".join(CURRENCIES.values()), re.IGNORECASE)
_SURVEY_FILLER = re.compile(r'(?:open-ended )?response|\{"ImportId".*', re.IGNORECASE)
_MAX_LINES = 3
_REMEDY = "name the header's row with --header"


class Header(NamedTuple):
    names: Row
    start: int
    """How many of the filled rows are above it."""
    lines: int


def find_header(rows: list[Row], numbers: Sequence[int]) -> Header:
    """`rows` are a sheet's first filled ones, and `numbers` their places in it."""
    start = _first_wide_row(rows)
    while later := _header_under_preamble(rows[start:], numbers[start:]):
        start += later
    names, lines = (re.sub(r"^# (?=\w+$)", "", rows[start][0]), *rows[start][1:]), 1
    _check_not_data(names, rows[start + 1 :])
    while lines < _MAX_LINES and len(under := rows[start + lines :]) > 1 and _continues(names, under[0], under[1:]):
        names, lines = _joined(names, under[0]), lines + 1
    if (
        lines > 1
        and not rows[start][0]
        and len(under := rows[start + lines :]) > 1
        and width(under[0]) == 1
        and under[0][0]
    ):
        names, lines = (under[0][0], *names[1:]), lines + 1  # pandas gives the name of a pivot table's index a row.
    _check_clearly_data(names, rows[start + lines :], numbers[start + lines :])
    if lines == 1 and start and width(rows[start - 1]) > 1 and len(set(filter(None, names))) < width(names):
        return Header(_joined(rows[start - 1], names), start - 1, 2)  # As in Units and Amount under each year
    return Header(names, start, lines)


def starts_a_table(names: Row, before: Sequence[Row], rows: Sequence[Row], *, is_apart: bool) -> bool:
    """Whether the first of these rows is another header. After a gap or a title, one word above figures shows that."""
    if len(rows) < 2 or width(rows[0]) < 2 or has_number(rows[0]):
        return False
    figures = {*figure_columns(before), *figure_columns(rows[1:2])}
    heads = {rows[0][i] for i in figures if _could_head(rows[0][i], names[i])}
    if is_apart:
        return bool(heads)
    shares_a_name = any(cell and cell == name for cell, name in zip(rows[0], names, strict=True))
    return 1 < len(heads) == len(figures) and (shares_a_name or len(heads) > 2)


def _first_wide_row(rows: list[Row]) -> int:
    """The first that fills most of the table's width, unless it holds data and a shorter row is above it."""
    widths = [0 if _COMMENT.match(row[0]) else width(row) for row in rows]
    widths = [
        size + (size > 1 and not row[0] and all(row[1:])) for size, row in zip(widths, rows, strict=True)
    ]  # An index
    counts = Counter(size for size in widths if size > 1)
    usual = max(counts, key=lambda size: (counts[size], size)) if counts.total() > 1 or widths[0] > 1 else 1
    start = next((i for i, size in enumerate(widths) if size >= min(usual, max(2, 3 * usual / 4))), 0)
    is_data = has_number(rows[start]) and not _is_series(rows[start], shortest=3)
    return start - 1 if start and is_data and widths[start - 1] else start


def _header_under_preamble(rows: list[Row], numbers: Sequence[int]) -> int | None:
    """A preamble may be as wide as the table. Its first word shows it, or else the gap under it."""
    for i in range(1, min(len(rows), 20)):
        row, above, below = rows[i], rows[:i], rows[i + 1 :]
        figures, is_full = figure_columns(below), len(set(filter(None, row))) >= max(map(width, below), default=0)
        if not (figures and is_full and not has_number(row) and all(_could_head(row[j].title(), "") for j in figures)):
            continue
        is_marked = _PREAMBLE.match(next(filter(None, rows[0]))) and not _are_units(row, figures)
        is_apart = numbers[i] > numbers[i - 1] + 1
        if (is_apart or (is_marked and not any(map(is_figure, row)))) and not _is_a_table(above):
            return i
    return None


def _is_a_table(rows: list[Row]) -> bool:
    """Under a row of words, each column of a table holds one sort of thing. Lines such as "Year: 2024" do not."""
    if any(map(is_figure, rows[0])) or any(row[0].endswith(":") for row in rows):
        return False
    columns = [{look_of(cell) for cell in cells} - {Look.EMPTY} for cells in zip(*rows[1:], strict=True)]
    return len(rows) > 2 and (max(map(len, columns)) == 1 or {Look.NUMBER} in columns)


def _continues(names: Row, row: Row, below: list[Row]) -> bool:
    """Whether the row is a further line of the header: units, or a survey's, or the lower half of a spanning one."""
    figures = figure_columns(below)
    if row == names or has_number(row) or any(look_of(row[i]) in (Look.DATE, Look.RANGE) for i in figures):
        return False
    words = [i for i in figures if look_of(row[i]) in (Look.WORDS, Look.REMARK)]
    is_spanned = len(figures) > 1 and len({names[i] for i in figures}) == 1 < len({row[i] for i in figures})
    if is_spanned and not names[0] and names[figures[0]]:
        return True
    fills_gaps = any(cell and not name for name, cell in zip(names[1:], row[1:], strict=True))
    if not row[0] and all(other[0] for other in below):  # It lacks the name or id that every row of data has.
        return bool(words) or fills_gaps or any(map(_SURVEY_FILLER.fullmatch, row)) or _stands_out(row, below)
    restates = any(cell and _squeezed(cell) == _squeezed(name) for name, cell in zip(names, row, strict=True))
    is_filler = all(map(_SURVEY_FILLER.fullmatch, filter(None, row)))
    return is_filler or (bool(words) and (restates or _are_units(row, words) or (fills_gaps and words == figures)))


def _check_not_data(names: Row, rows: list[Row]) -> None:
    """A first row is data if each column of figures starts with one. Years, periods and series are headers."""
    columns = [i for i in figure_columns(rows) if not (names[i] and look_of(names[i]) is Look.EMPTY)]
    if not columns or not all(is_figure(names[i]) for i in columns):
        return
    looks = [(look_of(names[i]), {look_of(row[i]) for row in rows}) for i in columns]
    heads_its_like = any(
        under == {top} and (top is Look.DATE or len(rows) > 2) for top, under in looks if top is not Look.NUMBER
    )
    if heads_its_like or (any(top is Look.NUMBER for top, _ in looks) and not _is_series(names, shortest=2)):
        raise InputError(
            f"its first row looks like data, not headers ({names[columns[0]]}); add a header row, or {_REMEDY}"
        )


def _check_clearly_data(names: Row, rows: list[Row], numbers: Sequence[int]) -> None:
    """A word of its own above every column of figures could be the real header."""
    figures = figure_columns(rows[1:])
    heads = {
        rows[0][i]
        for i in figures
        if _could_head(rows[0][i], names[i]) and all(row[i] != rows[0][i] for row in rows[1:])
    }
    if figures and len(heads) == len(figures) and rows[0] != names and not has_number(rows[0]):
        raise InputError(f"row {numbers[0]} could be a header or data ({rows[0][figures[0]]}); {_REMEDY}")


def _is_series(row: Row, *, shortest: int) -> bool:
    """Whole numbers side by side, in equal steps. If they are only two, the step is 1."""
    places = [i for i, cell in enumerate(row) if is_figure(cell)]
    if len(places) < shortest or places[-1] - places[0] >= len(places) or not all(row[i].isdecimal() for i in places):
        return False
    steps = {int(row[j]) - int(row[i]) for i, j in pairwise(places)}
    return len(steps) == 1 and 0 not in steps and (len(places) > 2 or steps == {1})


def _could_head(cell: str, name: str) -> bool:
    """Under a capitalised name, a cell in lower case is a remark."""
    return (
        look_of(cell) is Look.WORDS
        and cell.lstrip("(#% ")[:1].isalpha()
        and not (cell.islower() and name[:1].isupper())
    )


def _are_units(row: Row, columns: list[int]) -> bool:
    return all(units_named(row[i]) or _UNIT_LIKE.fullmatch(row[i]) for i in columns)


def _stands_out(row: Row, others: list[Row]) -> bool:
    """Whether it has a label of its own above each column of repeated ones, and there are several such."""
    columns = list(zip(*others, strict=True))
    repeating = [i for i, cells in enumerate(columns) if row[i] and 3 * len(set(cells)) <= 2 * len(cells)]
    return len(repeating) > 1 and not any(row[i] in columns[i] for i in repeating)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _joined(tops: Row, unders: Row) -> Row:
    """A name spans the empty cells to its right."""
    names, spanning = [], ""
    for top, under in zip(tops, unders, strict=True):
        spanning = top or spanning
        is_idle = not under or _SURVEY_FILLER.fullmatch(under) or _squeezed(under) == _squeezed(top) != ""
        names.append(top if is_idle else f"{spanning} {under}".strip())
    return tuple(names)
