"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import charset_normalizer

from executors.errors import InputError
from executors.files.sheet import MAX_CELL, Sheet, from_rows

_SAMPLE = 1 << 16
_SEPARATORS = ",;\t|"
_OPENING = re.compile(r"\ufeff?(?:(?:sep=.|```\w*)\r?\n)?")
"""Excel's hint of the separator, or a Markdown fence."""
_ONE_COLUMN = re.compile(r"\w+(?:\r?\n[^\W\d][^\d\r\n,]*, [^\d\r\n,]+)+\s*")
"""A one-word header over cells such as "Smith, John"."""
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""The first that fits wins. By looks alone, a UTF-8 euro sign can pass for three letters of Windows-1252."""


def read_csv(path: Path) -> Sheet:
    content = path.read_bytes()
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    lines = io.TextIOWrapper(io.BytesIO(content), match.encoding if match else "latin-1", newline="")
    sample = lines.read(_SAMPLE)
    if match is None or "\0" in sample:
        raise InputError("it is not a text file; save it as CSV in UTF-8")
    lines.seek(0)
    sample = sample[len(lines.read(len(_OPENING.findall(sample)[0]))) :]
    if _ONE_COLUMN.fullmatch(sample):
        return from_rows([line] for line in lines)
    csv.field_size_limit(MAX_CELL)
    separator = max(_SEPARATORS, key=lambda separator: _fit(_split(io.StringIO(sample, newline=""), separator, False)))
    try:
        return from_rows((row for row in _split(lines, separator, True) if row != ["```"]), european=separator == ";")
    except UnicodeDecodeError:
        raise InputError(f"it starts in {match.encoding} but does not stay so; save it as CSV in UTF-8") from None


def _split(lines: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV ({error})") from None


def _fit(rows: Iterable[list[str]]) -> tuple[int, int]:
    """How well a separator splits the text: the most rows that get one width above 1, and that width."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
