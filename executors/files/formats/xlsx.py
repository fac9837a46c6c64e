"""What Calamine does not tell about an .xlsx sheet, and openpyxl does: formats, formulas and hidden rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from executors.errors import InputError
from executors.files.sheet import check_size, listed
from executors.values.units import CURRENCIES

_SMALL = 16 << 20
"""Only a workbook that unpacks to less is loaded whole, which it takes to see hidden rows."""
_FORMAT_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|([$€£¥₹])')
_CURRENCY = re.compile("|".join(pattern for code, pattern in CURRENCIES.items() if code not in ("CR", "DR")), re.I)
_UNCALCULATED = 124519
"""The `calcId` of the libraries that write formulas without their results."""


class Styles(NamedTuple):
    formats: dict[int, dict[int, str]]
    """By column and row, the number formats that change what a number means."""
    formulas: list[tuple[int, int]]
    is_calculated: bool


@contextmanager
def _streamed(path: Path) -> Iterator[Any]:
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
        yield book


def filled_sheets(path: Path, names: list[str]) -> list[str]:
    with _streamed(path) as book:
        return [name for name in names if any(cell is not None for row in book[name].values for cell in row)]


def read_styles(path: Path, name: str) -> Styles:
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
        return Styles(
            formats, formulas, bool(calculation and (calculation.calcId != _UNCALCULATED or calculation.refMode))
        )


def _format_of(cell: Any) -> str:
    try:
        return cell.number_format or ""
    except IndexError:  # The workbook has no such style.
        return ""


def check_formulas(rows: list[list[Any]], styles: Styles) -> None:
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


def hidden_rows(path: Path, name: str, rows: list[list[Any]], unpacked: int) -> tuple[str, ...]:
    import openpyxl

    if unpacked > _SMALL:
        return ("If the sheet has hidden or filtered rows, they were counted too.",)
    try:
        dimensions = openpyxl.load_workbook(path, keep_links=False)[name].row_dimensions
    except (IndexError, KeyError, ValueError):  # Loaded whole, it needs styles and drawings that may be missing.
        return ()
    hidden = [n for n, row in dimensions.items() if row.hidden and n <= len(rows) and any(c != "" for c in rows[n - 1])]
    return (f"Hidden rows were counted: {listed(sorted(hidden), 5)}.",) if hidden else ()


def follow_formats(texts: list[list[str]], rows: list[list[Any]], styles: Styles) -> None:
    """Change each number's text to what its format shows. A currency shows only in a column that has several."""
    for column, formats in styles.formats.items():
        is_mixed = len(set(map(_currency, formats.values())) - {""}) > 1
        for row, style in formats.items():
            if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
                texts[row][column] = _shown(texts[row][column], style, with_currency=is_mixed)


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
