"""A user's table, read once. Where its dates could be day or month first, it is read both ways."""

import re

from executors.errors import AmbiguousDates
from executors.files.formats import HEIGHT, feet
from executors.files.reading import blaming, read_sheet
from executors.files.tidy import table_in
from executors.tables.column import Kind
from executors.tables.table import Table
from executors.values.dates import FIGURES, date_of
from executors.values.printing import render

_SIGNS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", "!=": "is not", "<>": "is not"}
_SIGNS |= {"≠": "is not", ">": "more than", "<": "less than"}
_SIGN = re.compile(rf"({'|'.join(_SIGNS)}) ?([^\s?]+)")


class LoadedTable:
    def __init__(self, table: object, name: str | None = None, *, day_first: bool | None = None) -> None:
        """`table` is a path, a frame or a `Table`. `name` picks a workbook's sheet or a database's table."""
        self.doubt = ""
        """Why there are two readings."""
        self.readings = [table] if isinstance(table, Table) else self._read(table, name, day_first)
        shown = {column.day_first for column in self.readings[0].columns} - {None}
        self._day_first = day_first if day_first is not None or self.doubt or len(shown) != 1 else shown.pop()

    def __repr__(self) -> str:
        return f"<table of {self.readings[0].size:,} rows: {', '.join(self.readings[0].by_name)}>"

    def versions(self, question: str) -> list[tuple[str, Table]]:
        """The question, with signs, heights and dates respelled, and its table, for each possible order of dates."""
        orders = [True, False] if self._day_first is None else [self._day_first] * 2
        question = _SIGN.sub(self._sign_in_words, question)
        if HEIGHT.search(question) and any(any(map(HEIGHT.match, c.formatted)) for c in self.readings[0].columns):
            question = HEIGHT.sub(lambda match: render(feet(match)), question)
        questions = [_with_iso_dates(question, order) for order in orders]
        return list(dict.fromkeys(zip(questions, (self.readings[0], self.readings[-1]), strict=True)))

    def _sign_in_words(self, match: re.Match[str]) -> str:
        """Unless it is part of a cell, such as "<18"."""
        texts = (column for column in self.readings[0].columns if column.kind is not Kind.NUMBER)
        return match[0] if any(column.by_value[match[0]] for column in texts) else f" {_SIGNS[match[1]]} {match[2]}"

    def _read(self, table: object, name: str | None, day_first: bool | None) -> list[Table]:
        with blaming(table):
            sheet = read_sheet(table, name)
            try:
                return [table_in(sheet, day_first=day_first, compact=True)]
            except AmbiguousDates as error:
                self.doubt = str(error)
                return [table_in(sheet, day_first=order, compact=True) for order in (True, False)]


def _with_iso_dates(question: str, day_first: bool) -> str:
    def respell(match: re.Match[str]) -> str:
        date = date_of(match, day_first or match["mark"] == ".")
        return str(date) if date.month else match[0]

    return FIGURES.sub(respell, question)
