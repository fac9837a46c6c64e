"""A CSV or TSV file as a table."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import charset_normalizer

from executors.errors import InputError
from executors.files.layout import tidy_table
from executors.table import Table

MAX_BYTES = 256 << 20
MAX_CELL = 1 << 20
_SAMPLE = 1 << 16
_SEPARATORS = ",;\t|"
_WRAPPING = re.compile(r"\A(?:sep=.|```\w*)\r?\n|\n```\s*\Z")
"""Excel's hint of the separator, or a Markdown fence."""
_ONE_COLUMN = re.compile(r"\w+(?:\r?\n[^\W\d][^\d\r\n,]*, [^\d\r\n,]+)+\s*")
"""A one-word header over cells such as "Smith, John"."""
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_table(path: str | Path) -> Table:
    path = Path(path)
    if not path.is_file():
        raise InputError(f"there is no table {path}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB")
    text = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not a text file; save it as CSV in UTF-8")
    try:
        return _parse(str(text))
    except (csv.Error, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def _parse(text: str) -> Table:
    text = _WRAPPING.sub("", text)
    csv.field_size_limit(MAX_CELL)
    separator = max(_SEPARATORS, key=lambda separator: _fit(_split(text[:_SAMPLE], separator, strict=False)))
    rows = _split(text, separator, strict=True)
    if _ONE_COLUMN.fullmatch(text):
        rows = [[line] for line in text.splitlines()]
    return tidy_table(rows, european=separator == ";")


def _split(text: str, separator: str, *, strict: bool) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        return [row for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV ({error})") from None


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """How well a separator splits the text: the most rows that get one width above 1, and that width."""
    return max(((count, width) for width, count in Counter(map(len, rows)).items() if width > 1), default=(0, 0))
