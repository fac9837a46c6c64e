"""A CSV or TSV file as a table."""

import csv
import io
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import charset_normalizer

from executors.column import PLACEHOLDERS
from executors.errors import InputError
from executors.table import Table
from executors.values import ambiguous_date
from nlprog.data.spelling import is_figure, is_missing, respell_numbers, respell_serial_dates, unify_labels

MAX_BYTES = 256 << 20
MAX_CELL = 1 << 20
_SAMPLE = 1 << 16
_TITLE_ROWS = 20
_SEPARATORS = ",;\t|"
_WRAPPING = re.compile(r"\A(?:sep=.|```\w*)\r?\n|\n```\s*\Z")
"""Excel's hint of the separator, or a Markdown fence."""
_BLANK = PLACEHOLDERS | {""}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_table(path: Path) -> Table:
    """Read a table, skipping blank rows and columns, and any title above the header."""
    if not path.is_file():
        raise InputError(f"there is no table {path}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB")
    text = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not a text file; save it as CSV in UTF-8")
    try:
        rows = _parse(str(text))
        if len(rows) < 2:
            raise InputError("it has a header but no rows" if rows else "it is empty")
        return Table(rows[0], rows[1:])
    except (csv.Error, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def _parse(text: str) -> list[list[str]]:
    """The header and the rows."""
    text = _WRAPPING.sub("", text).replace("\u00a0", " ")
    csv.field_size_limit(MAX_CELL)
    separator = max(_SEPARATORS, key=lambda separator: _fit(_split(text[:_SAMPLE], separator, strict=False)))
    rows = _split(text, separator, strict=True)
    if not rows:
        return []
    widths = [sum(map(bool, row)) for row in rows[:_TITLE_ROWS]]
    titled = max(widths) > 2 or len(rows[0]) == 1
    start = next((i for i, width in enumerate(widths) if width > 1), 0) if titled else 0
    header, *body = rows[start:]
    for number, row in enumerate(body, 1):
        if any(row[len(header) :]):
            raise InputError(f"row {number} has {len(row)} cells, but the header has {len(header)}")
    columns = [list(column) for column in zip_longest(header, *body, fillvalue="") if any(column)]
    if _continues_header(columns):
        columns = [[f"{top} {under}".strip(), *cells] for top, under, *cells in columns]
    for name, *cells in columns:
        if date := ambiguous_date(cells):
            raise InputError(f"in column {name!r}, {date} could be day or month first; write dates as yyyy-mm-dd")
    columns = respell_numbers(columns, european=separator == ";")
    return [list(row) for row in zip(*(unify_labels(respell_serial_dates(c)) for c in columns), strict=True)]


def _continues_header(columns: list[list[str]]) -> bool:
    """Whether the first row is a second line of headers or of units: words above every column of numbers."""
    tops = [cells[0] for _, *cells in columns if len(cells) > 2 and all(map(is_figure, cells[1:]))]
    labels = [top for top in tops if not is_missing(top)]
    if not labels or any(map(is_figure, labels)):
        return False
    # "DNF, DNF" beside a name is a row of data. Headers differ from each other, and units have no name beside them.
    return len(set(labels)) > 1 or not columns[0][1]


def _split(text: str, separator: str, *, strict: bool) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        return [row for row in ([cell.strip() for cell in row] for row in reader) if not _BLANK.issuperset(row)]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV ({error})") from None


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """How well a separator splits the text: the most rows that get one width above 1, and that width."""
    return max(((count, width) for width, count in Counter(map(len, rows)).items() if width > 1), default=(0, 0))
