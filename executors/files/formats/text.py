"""Text files, and CSV in them."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow.compute as pc

from executors.errors import InputError
from executors.files.options import Options
from executors.files.sheet import MAX_BYTES, MAX_CELL, Sheet, from_rows

_SAMPLE = 1 << 16
_SEPARATORS = ",;\t|"
_HINT = re.compile(r"sep=.\r?$|```\w*\r?$")
"""Excel's line about the separator, or a Markdown fence."""
_NAMES = re.compile(r"\w+(?:\r?\n[^\W\d][^\d\r\n,]*, [^\d\r\n,]+)+\s*")
"""A one-word header over cells such as "Smith, John"."""
_BYTE_ORDER_MARK = "\ufeff"
_NOT_TEXT = "it is not a text file; save it as CSV in UTF-8"
_WESTERN_ODDS = 2
"""A few accents fit many code pages about as well, and most such files are in Windows-1252."""


def decode(path: Path, options: Options) -> tuple[io.TextIOWrapper, tuple[str, ...]]:
    """The file's text, and a note if its encoding was guessed."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"it is not a whole gzip file ({error})") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"it unpacks to more than {MAX_BYTES >> 30} GiB")
    encoding = options.encoding or _detect(content)
    try:
        name = codecs.lookup(encoding).name.replace("ascii", "utf-8")
        opening = content.decode(name)[:_SAMPLE]
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}") from None
    except UnicodeError as error:
        raise InputError(f"it is not in {encoding} ({error}); name its encoding with --encoding") from None
    if "\0" in opening:
        raise InputError(_NOT_TEXT)
    if opening.startswith(_BYTE_ORDER_MARK):
        content = content[len(_BYTE_ORDER_MARK.encode(name)) :]
    text = io.TextIOWrapper(io.BytesIO(content), name, newline="")
    if options.encoding or name.startswith("utf-8"):
        return text, ()
    return text, (f"The file is not UTF-8, and was read as {encoding}. If letters look wrong, pass --encoding.",)


def read_csv(path: Path, options: Options) -> Sheet:
    text, notes = decode(path, options)
    sample = ["\n" if _HINT.match(line) else line for line in text.readlines(_SAMPLE)]
    text.seek(0)
    csv.field_size_limit(MAX_CELL)
    separator = _separator([line for line in sample if not line.startswith("# ")])
    rows = _split(text, separator, strict=True) if separator else ([line.rstrip("\r\n")] for line in text)
    sheet = from_rows(
        ([] if len(row) < 3 and _HINT.match(separator.join(row)) else row for row in rows), european=separator == ";"
    )
    for column in sheet.columns if separator == "\t" else ():
        if (row := pc.index(pc.match_substring_regex(column, r"\t.*\n"), True).as_py()) >= 0:
            raise InputError(
                f"a quotation mark in row {row + 1} seems to swallow the rows after it; remove or double it"
            )
    return sheet._replace(notes=notes)


def _detect(content: bytes) -> str:
    import chardet

    era, size = chardet.EncodingEra.MODERN_WEB, len(content) + 1
    guesses = chardet.detect_all(content, ignore_threshold=True, encoding_era=era, max_bytes=size)
    best = max(
        guesses, key=lambda guess: guess["confidence"] * (_WESTERN_ODDS if guess["encoding"] == "Windows-1252" else 1)
    )
    if not best["encoding"]:
        raise InputError(_NOT_TEXT)
    return best["encoding"]


def _separator(lines: list[str]) -> str:
    """The one that gives the most rows one width. "" if the lines are a single column."""
    if _NAMES.fullmatch("".join(lines)):
        return ""
    fits = {separator: _fit(_split(lines, separator, strict=False)) for separator in _SEPARATORS}
    if any(count for count, _ in fits.values()):
        return max(fits, key=fits.__getitem__)
    header, *rows = [line.strip() for line in lines if line.strip()] or [""]
    if ":" in header[:-1] and not re.search(r"\d", header) and {row.count(":") for row in rows} == {header.count(":")}:
        return ":"
    if rows and all("  " in line for line in (header, *rows)):
        raise InputError("its columns seem to be lined up with spaces; separate them with commas or tabs")
    return ","


def _split(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV ({error})") from None


def _fit(rows: Iterable[list[str]]) -> tuple[int, int]:
    """The most rows that have one width above 1, and that width."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
