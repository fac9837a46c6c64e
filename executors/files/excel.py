"""Excel workbooks."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from executors.errors import InputError
from executors.files.sheet import MAX_BYTES, Sheet, check_size, from_rows, value_text
from executors.files.spelling import is_figure
from executors.files.typed_files import choose

_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_CURRENCY = re.compile(r"\[\$([^]-]+)|(?<!\[)([$€£¥])")
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_excel(path: Path, name: str | None) -> Sheet:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > 2 * MAX_BYTES:
                raise InputError(f"it unpacks to more than {2 * MAX_BYTES >> 30} GiB")
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
                filled = [s.title for s in book.worksheets if s.sheet_state == "visible" and any(map(any, s.values))]
                sheet = book[choose(name, book.sheetnames if name else filled, "sheet")]
                # Streaming, openpyxl tells neither merged cells nor formulas from empty cells.
                xml = archive.read(sheet._worksheet_path)
                if formula := _UNCOMPUTED.search(xml):
                    raise InputError(f"the formula in {formula[1].decode()} has no saved value; open and save the file")
                merged = [openpyxl.utils.range_boundaries(cells.decode()) for cells in _MERGED.findall(xml)]
                signs: defaultdict[int, set[str]] = defaultdict(set)
                read = from_rows(_unmerged(_texts(sheet.rows, signs), merged))
                if any(len(own) > 1 for own in signs.values()):
                    read = from_rows(_unmerged(_texts(sheet.rows, signs), merged))
                return read._replace(lengths=None)
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"it is not an Excel workbook ({error})") from None


def _texts(rows: Iterable[Sequence[Any]], signs: defaultdict[int, set[str]]) -> Iterator[list[str]]:
    """It notes each column's currency signs, and shows them where it has met several. A second pass shows them all."""
    for row in rows:
        texts = [_shown(cell.value, cell.number_format) for cell in row]
        for i, cell in enumerate(row):
            if isinstance(cell.value, int | float) and (sign := _currency(cell.number_format)):
                signs[i].add(sign)
                if len(signs[i]) > 1:
                    texts[i] = f"{sign} {texts[i]}" if sign[1:] else (sign + texts[i]).replace(f"{sign}-", f"-{sign}")
        yield texts


@lru_cache
def _currency(style: str | None) -> str:
    match = _CURRENCY.search(style or "")
    return (match[1] or match[2]) if match else ""


def _unmerged(rows: Iterable[list[str]], merged: list[tuple[int, int, int, int]]) -> Iterator[list[str]]:
    """A label fills the rows that it is merged over. A figure does not, or it would be counted again in each."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for left, top, _, bottom in merged:
        check_size(bottom, left)
        starts.setdefault(top, []).append((left - 1, bottom))
    labels: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(rows, 1):
        for column, bottom in starts.get(number, ()):
            text = "".join(row[column : column + 1])
            if not is_figure(text) or re.fullmatch(r"(19|20)\d\d", text):
                labels[column] = text, bottom
        for column, (text, bottom) in labels.items():
            if number <= bottom and any(row):
                row += [""] * (column + 1 - len(row))
                row[column] = text
        yield row


def _shown(value: object, style: str | None) -> str:
    """A cell as Excel shows it, where its format changes the meaning: 2.5% for 0.025, or 007 for 7."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value_text(value)
    number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits, and hides the noise in the rest.
    if "%" in re.sub(r'"[^"]*"|\\.', "", style or ""):
        return f"{(100 * number).normalize():f}%"
    return f"{number:f}".zfill(len(style) if style and re.fullmatch("0+", style) else 0)
