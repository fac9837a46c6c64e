"""Finding the table in a sheet: below its title, above its footnotes, and among its subtotals."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from executors.column import PLACEHOLDERS
from executors.errors import InputError
from executors.files.formats import formatted_keys
from executors.files.spelling import is_figure, is_missing, respell_numbers, respell_serial_dates, unify_labels
from executors.rows import pick
from executors.table import Table, cell_text
from executors.values import check_date_order, first_number

_BLANK = PLACEHOLDERS | {""}
_TITLE_ROWS = 20
_FOOTNOTE = re.compile(r"(?:sources?|notes?|generated|exported)\b\W|[*†©]", re.IGNORECASE)
_SUM = re.compile(r"(?:.*[\s-])?(?:sub)?totals?:?|totals?\s.*|sum|all", re.IGNORECASE)
_MEAN = re.compile(r"(?:.*\s)?(?:average|mean|avg):?", re.IGNORECASE)


def tidy_table(sheet: Iterable[Sequence[object]], *, european: bool = False) -> Table:
    """The table in some rows, header included. With `european`, 1,200 is not assumed to be above a thousand."""
    texts = ([cell_text(cell).replace("\u00a0", " ") for cell in row] for row in sheet)
    rows = [row for row in texts if not _BLANK.issuperset(row)]
    rows = rows[_header_position(rows) :]
    while len(rows) > 2 and len(rows[0]) > 1 and not any(rows[-1][1:]) and _FOOTNOTE.match(rows[-1][0]):
        rows.pop()
    if len(rows) < 2:
        raise InputError("it has a header but no rows" if rows else "it is empty")
    for number, row in enumerate(rows[1:], 1):
        if any(row[len(rows[0]) :]):
            raise InputError(f"row {number} has {len(row)} cells, but the header has {len(rows[0])}")

    columns = [list(column) for column in zip_longest(*rows, fillvalue="") if any(column)]
    if _continues_header(columns):
        columns = [[f"{top} {under}".strip(), *cells] for top, under, *cells in columns]
    for name, *cells in columns:
        check_date_order(name, cells)
    columns = [unify_labels(respell_serial_dates(column)) for column in respell_numbers(columns, european=european)]
    header, *body = zip(*columns, strict=True)
    table = Table(header, body, summaries=_summary_rows(body))
    for column in table.columns:
        column.formatted = formatted_keys(set(pick(column.cells, table.body)) - _BLANK)
    return table


def _header_position(rows: list[list[str]]) -> int:
    """The first row that fills most of the table's width, unless it holds data and a row of labels is above it."""
    widths = [sum(map(bool, row)) for row in rows[:_TITLE_ROWS]]
    usual = max(Counter(widths).items(), key=lambda item: item[::-1], default=(0, 0))[0]
    position = next((i for i, width in enumerate(widths) if 4 * width >= 3 * usual), 0)
    if position and any(is_figure(cell) and not re.fullmatch(r"[12]\d{3}", cell) for cell in rows[position]):
        return position - 1
    return position


def _continues_header(columns: list[list[str]]) -> bool:
    """Whether the first row is a second line of headers or of units: words above every column of numbers."""
    tops = [cells[0] for _, *cells in columns if len(cells) > 2 and all(map(is_figure, cells[1:]))]
    labels = [top for top in tops if not is_missing(top)]
    if not labels or any(map(is_figure, labels)):
        return False
    # "DNF, DNF" beside a name is a row of data. Headers differ from each other, and units have no name beside them.
    return len(set(labels)) > 1 or not columns[0][1]


def _summary_rows(rows: Sequence[Sequence[str]]) -> set[int]:
    """Rows such as "North Total", "Sum" or "Average" whose figure bears the label out, and what trails the last one.

    A figure may sum up all the rows above it, or those since the summary before. An unlabelled last row may too.
    """
    found: set[int] = set()
    data: list[Sequence[str]] = []
    section = 0
    for i, row in enumerate(rows):
        label = next((cell for cell in row if cell[:1].isalpha()), "")
        is_mean = bool(_MEAN.fullmatch(label))
        claims = is_mean or _SUM.fullmatch(label) or (not row[0] and not label and i == len(rows) - 1 and i > 2)
        trails = i == len(rows) - 1 and i - 1 in found and not any(row[1:])
        if trails or (claims and any(_sums_up(row, above, is_mean) for above in (data, data[section:]) if above)):
            found.add(i)
            section = len(data)
        else:
            data.append(row)
    return found


def _sums_up(row: Sequence[str], above: Sequence[Sequence[str]], is_mean: bool) -> bool:
    for i, cell in enumerate(row):
        if is_figure(cell) and (figure := first_number(cell)):
            numbers = [number for other in above if (number := first_number(other[i])) is not None]
            expected = math.fsum(numbers) / (max(len(numbers), 1) if is_mean else 1)
            if math.isclose(figure, expected, rel_tol=0.005 if is_mean else 1e-6):
                return True
    return False
