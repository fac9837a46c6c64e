"""Workbooks. Calamine reads their values. For .xlsx, openpyxl adds formats, formulas and hidden rows."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from executors.errors import InputError, first_line
from executors.files.options import Options
from executors.files.sheet import MAX_BYTES, Sheet, check_size, choose, from_rows, listed
from executors.values.amounts import read_amount
from executors.values.typed import Type, value_text
from executors.values.units import CURRENCIES

_SMALL = 16 << 20
"""Only a workbook that unpacks to less is loaded whole, which it takes to see hidden rows."""
_FORMAT_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|([$€£¥₹])')
_CURRENCY = re.compile("|".join(pattern for code, pattern in CURRENCIES.items() if code not in ("CR", "DR")), re.I)
_UNCALCULATED = 124519
"""The `calcId` of the libraries that write formulas without their results."""


class _Styles(NamedTuple):
    formats: dict[int, dict[int, str]]
    """By column and row, the number formats that change what a number means."""
    formulas: list[tuple[int, int]]
    is_calculated: bool


def read_workbook(path: Path, options: Options) -> Sheet:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with (
        _opening(path) as unpacked,
        CalamineWorkbook.from_path(path) as book,
    ):
        is_xlsx, is_ods = path.suffix.lower() in (".xlsx", ".xlsm"), path.suffix.lower() == ".ods"
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and (options.name or sheet.visible == SheetVisibleEnum.Visible)
        ]
        if not options.name and len(names) > 1:
            names = _filled(path, names) if is_xlsx else [name for name in names if book.get_sheet_by_name(name).height]
        name = choose(options.name, names, "sheet")
        styles = _styles(path, name) if is_xlsx else _Styles({}, [], True)
        page = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        check_size(page.total_height, page.total_width + 1)
        rows: list[list[Any]] = page.to_python(skip_empty_area=False)
        _check_formulas(rows, styles)
        _fill_merged(rows, [] if is_ods else page.merged_cell_ranges or [])
        notes = _hidden_rows(path, name, rows, unpacked) if is_xlsx else ()
        if is_ods and any(row[0] == "" and any(row) for row in rows[1:]):
            notes = ("In an .ods file, a merged label counts for its first row alone. In .xlsx it fills them all.",)
    texts = [[_text(value) for value in row] for row in rows]
    for column, formats in styles.formats.items():
        is_mixed = len(set(map(_currency, formats.values())) - {""}) > 1
        for row, style in formats.items():
            if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
                texts[row][column] = _shown(texts[row][column], style, with_currency=is_mixed)
    types = [Type.NUMBER if _has_fractions(column) else Type.TEXT for column in zip(*rows, strict=True)]
    return from_rows(texts)._replace(types=types, lengths=None, notes=notes)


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


@contextmanager
def _streamed(path: Path) -> Iterator[Any]:
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
        yield book


def _filled(path: Path, names: list[str]) -> list[str]:
    with _streamed(path) as book:
        return [name for name in names if any(cell is not None for row in book[name].values for cell in row)]


def _styles(path: Path, name: str) -> _Styles:
    """It checks the sheet's size as it goes, since Calamine makes room for every cell up to the last."""
    formats: dict[int, dict[int, str]] = defaultdict(dict)
    formulas, width = [], 0
    with _streamed(path) as book:
        for row, cells in enumerate(book[name].rows):
            for column, cell in enumerate(cells):
                if cell.value is None:
                    continue
                width = max(width, column + 1)
                if cell.data_type == "f":
                    formulas.append((row, column))
                if cell.has_style and cell.data_type in "nf" and _matters(style := _format_of(cell)):
                    formats[column][row] = style
            if any(cell.value is not None for cell in cells):
                check_size(row, width)
        calculation = book.calculation
        return _Styles(
            formats, formulas, bool(calculation and (calculation.calcId != _UNCALCULATED or calculation.refMode))
        )


def _format_of(cell: Any) -> str:
    try:
        return cell.number_format or ""
    except IndexError:  # The workbook has no such style.
        return ""


def _check_formulas(rows: list[list[Any]], styles: _Styles) -> None:
    """A library that cannot calculate leaves each formula's value out, or writes 0."""
    values = {
        rows[row][column] if row < len(rows) and column < len(rows[row]) else "" for row, column in styles.formulas
    }
    if values and values <= {0, ""} and not styles.is_calculated:
        from openpyxl.utils import get_column_letter

        row, column = styles.formulas[0]
        cell = f"{get_column_letter(column + 1)}{row + 1}"
        raise InputError(
            f"the formula in {cell} has no saved value; open the file in a spreadsheet, recalculate and save it"
        )


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A label fills the rows that it is merged over. A figure does not, or it would be counted again in each."""
    for (top, left), (bottom, _) in ranges:
        value = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        amount = read_amount(_text(value))
        if not amount or amount.label.isalpha() or re.fullmatch(r"(19|20)\d\d", _text(value)):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = value if any(cell != "" for cell in row) else ""


def _hidden_rows(path: Path, name: str, rows: list[list[Any]], unpacked: int) -> tuple[str, ...]:
    import openpyxl

    if unpacked > _SMALL:
        return ("If the sheet has hidden or filtered rows, they were counted too.",)
    try:
        dimensions = openpyxl.load_workbook(path, keep_links=False)[name].row_dimensions
    except (IndexError, KeyError, ValueError):  # Loaded whole, it needs styles and drawings that may be missing.
        return ()
    hidden = [n for n, row in dimensions.items() if row.hidden and n <= len(rows) and any(c != "" for c in rows[n - 1])]
    return (f"Hidden rows were counted: {listed(sorted(hidden), 5)}.",) if hidden else ()


def _text(value: object) -> str:
    """Excel keeps 15 digits, and hides the noise in the rest."""
    if isinstance(value, float):
        return value_text(Decimal(f"{value:.15g}"))
    return value_text(value).replace("\r\n", "\n")


def _has_fractions(column: tuple[object, ...]) -> bool:
    """Real ones are spelled with a point. Whole numbers leave the column's text to show its own decimal mark."""
    return any(isinstance(value, float) and not value.is_integer() for value in column)


@lru_cache
def _matters(style: str) -> bool:
    return _shown("1", style, with_currency=True) != "1"


@lru_cache
def _currency(style: str) -> str:
    literals = "".join("".join(groups) for groups in _FORMAT_LITERAL.findall(style.partition(";")[0])).strip(" ()-")
    return literals if _CURRENCY.fullmatch(literals) else ""


def _shown(number: str, style: str, *, with_currency: bool) -> str:
    """A number as Excel shows it, where its format changes the meaning: 2.5% for 0.025, or 007 for 7."""
    if "%" in _FORMAT_LITERAL.sub("", style):
        return f"{(100 * Decimal(number)).normalize():f}%"
    if with_currency and (sign := _currency(style)):
        return f"{sign} {number}" if sign[1:] else (sign + number).replace(f"{sign}-", f"-{sign}")
    return number.zfill(len(style)) if re.fullmatch("0+", style) and number.isdecimal() else number
