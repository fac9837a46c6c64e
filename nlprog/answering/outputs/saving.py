"""A result's columns as a CSV, Parquet or Excel file."""

import csv
import datetime
import io
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from executors.errors import InputError
from executors.values.typed import value_text
from nlprog.answering.outputs.result_column import ResultColumn
from nlprog.support.files import write_atomically

_FORMULA_STARTS = re.compile(r"^(?=\s*[=+\-@＝＋－＠])(?![-+]?[\d.]*\Z|-+\Z)|(?<=[;\t])(?=[=+\-@])")
"""Not a signed number, nor dashes alone. Some spreadsheets start a new cell at a semicolon or a tab."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
"""A workbook spells these as _x001B_, and so must escape text that looks like that."""
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH, _EXCEL_DIGITS = 1_048_576, 16_384, 32_767, 15


def save(columns: Sequence[ResultColumn], path: Path) -> None:
    check_table_path(path)
    write_atomically(path, _WRITERS[path.suffix.lower()](columns))


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"cannot save a result as {path.name!r}: end the name with .csv, .parquet or .xlsx")


def _rows(columns: Sequence[ResultColumn]) -> list[Sequence[Any]]:
    return [[column.name for column in columns], *zip(*(column.values for column in columns), strict=True)]


def _csv(columns: Sequence[ResultColumn]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(map(_csv_cell, row) for row in _rows(columns))
    text = file.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark to see that it is UTF-8.


def _csv_cell(value: object) -> str:
    if isinstance(value, str):
        return _FORMULA_STARTS.sub("'", value)
    return str(value) if isinstance(value, datetime.datetime) else value_text(value)


def _parquet(columns: Sequence[ResultColumn]) -> bytes:
    import pyarrow.parquet

    from nlprog.answering.outputs.frames import arrow_table

    file = io.BytesIO()
    pyarrow.parquet.write_table(arrow_table(columns), file)
    return file.getvalue()


def _workbook(columns: Sequence[ResultColumn]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if len(columns) > _SHEET_COLUMNS or len(columns[0].values) >= _SHEET_ROWS:
        raise InputError("the result has more rows or columns than a sheet holds: save it as .csv or .parquet")
    rows = [list(map(_excel_value, row)) for row in _rows(columns)]
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Result")
    sheet.freeze_panes = "A2"
    for number, values in enumerate(zip(*rows[:1000], strict=True), 1):
        sheet.column_dimensions[get_column_letter(number)].width = min(60, 3 + max(len(str(v)) for v in values))
    for row in rows:
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell, value in zip(cells, row, strict=True):
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"  # Or "=1+1" would be a formula, and "#N/A" an error.
            elif isinstance(value, Decimal):
                cell.number_format = "0." + "0" * -int(value.as_tuple().exponent)
            elif type(value) is int:
                cell.number_format = "0"
            if row is rows[0]:
                cell.font = Font(bold=True)
        sheet.append(cells)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _excel_value(value: object) -> object:
    """What Excel would round, or cannot show, becomes text."""
    match value:
        case str():
            text = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
            if len(text) > _CELL_LENGTH:
                raise InputError(f"Excel holds {_CELL_LENGTH:,} characters in a cell: save this as .csv or .parquet")
            return text
        case int() | Decimal() if len(f"{Decimal(value):f}".replace(".", "").strip("-0")) > _EXCEL_DIGITS:
            return f"{Decimal(value):f}"
        case datetime.date() if value.year < 1900 or getattr(value, "tzinfo", None):
            return str(value)
        case datetime.timedelta() if value.days < 0:
            return value_text(value)
    return value


_WRITERS = {".csv": _csv, ".parquet": _parquet, ".xlsx": _workbook}
