"""Workbooks, whose values Calamine reads."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from executors.errors import InputError, first_line
from executors.files.formats import xlsx
from executors.files.options import Options
from executors.files.sheet import MAX_BYTES, Sheet, check_size, choose, from_rows
from executors.values.amounts import read_amount
from executors.values.typed import Type, value_text

_ODS_NOTE = "In an .ods file, a merged label counts for its first row alone. In .xlsx it fills them all."


def read_workbook(path: Path, options: Options) -> Sheet:
    from python_calamine import CalamineWorkbook

    is_xlsx, is_ods = path.suffix.lower() in (".xlsx", ".xlsm"), path.suffix.lower() == ".ods"
    with _opening(path) as unpacked, CalamineWorkbook.from_path(path) as book:
        name = _chosen_sheet(book, path, options.name, is_xlsx=is_xlsx)
        styles = xlsx.read_styles(path, name) if is_xlsx else xlsx.Styles({}, [], is_calculated=True)
        page = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        check_size(page.total_height, page.total_width + 1)
        rows: list[list[Any]] = page.to_python(skip_empty_area=False)
        xlsx.check_formulas(rows, styles)
        notes = xlsx.hidden_rows(path, name, rows, unpacked) if is_xlsx else ()
        if not is_ods:
            _fill_merged(rows, page.merged_cell_ranges or [])
        elif any(row[0] == "" and any(row) for row in rows[1:]):
            notes = (_ODS_NOTE,)
    texts = [list(map(_text, row)) for row in rows]
    xlsx.follow_formats(texts, rows, styles)
    types = [Type.NUMBER if _has_fractions(column) else Type.TEXT for column in zip(*rows, strict=True)]
    return from_rows(texts)._replace(types=types, lengths=None, notes=notes)


def _chosen_sheet(book: Any, path: Path, name: str | None, *, is_xlsx: bool) -> str:
    """The one that is named, or else the only one that is visible and has cells."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if name or sheet.visible == SheetVisibleEnum.Visible]
    if not name and len(names) > 1:
        names = xlsx.filled_sheets(path, names) if is_xlsx else [n for n in names if book.get_sheet_by_name(n).height]
    return choose(name, names, "sheet")


@contextmanager
def _opening(path: Path) -> Iterator[int]:
    """Gives the workbook's unpacked size. Each library fails in its own way on a file that is something else."""
    try:
        unpacked = 0
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > 2 * MAX_BYTES:
            raise InputError(f"it unpacks to more than {2 * MAX_BYTES >> 30} GiB")
        with warnings.catch_warnings(action="ignore"):
            yield unpacked
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"it is not a workbook that can be read ({first_line(error)})") from None


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A label fills the rows that it is merged over. A figure does not, or it would be counted again in each."""
    for (top, left), (bottom, _) in ranges:
        value = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        amount = read_amount(_text(value))
        if not amount or amount.label.isalpha() or re.fullmatch(r"(19|20)\d\d", _text(value)):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = value if any(cell != "" for cell in row) else ""


def _text(value: object) -> str:
    """Excel keeps 15 digits, and hides the noise in the rest."""
    if isinstance(value, float):
        return value_text(Decimal(f"{value:.15g}"))
    return value_text(value).replace("\r\n", "\n")


def _has_fractions(column: tuple[object, ...]) -> bool:
    """Real ones are spelled with a point. Whole numbers leave the column's text to show its own decimal mark."""
    return any(isinstance(value, float) and not value.is_integer() for value in column)
