"""A user's table, read once. Where its dates could be day or month first, it is read both ways."""

from dataclasses import replace

from executors.errors import AmbiguousDates
from executors.files.options import Options
from executors.files.reading import blaming, read_sheet
from executors.files.tidy import table_in
from executors.tables.table import Table
from nlprog.answering.respelling import respelled, with_iso_dates
from nlprog.answering.sources import Source, source_of


class LoadedTable:
    def __init__(self, table: object, options: Options | None = None) -> None:
        """`table` is a `Table`, or anything that `read_table` takes."""
        options = options or Options()
        self.doubt = ""
        """Why there are two readings."""
        self.source = Source()
        self.readings = [table] if isinstance(table, Table) else self._read(table, options)
        shown = {column.traits.day_first for column in self.readings[0].columns if column.traits} - {None}
        is_shown = options.day_first is None and not self.doubt and len(shown) == 1
        self._day_first = shown.pop() if is_shown else options.day_first

    def __repr__(self) -> str:
        return f"<table of {self.readings[0].size:,} rows: {', '.join(self.readings[0].by_name)}>"

    def versions(self, question: str) -> list[tuple[str, Table]]:
        """The question, spelled as its table spells things, and that table, for each possible order of dates."""
        orders = [True, False] if self._day_first is None else [self._day_first] * 2
        question = respelled(question, self.readings[0])
        questions = [with_iso_dates(question, order) for order in orders]
        return list(dict.fromkeys(zip(questions, (self.readings[0], self.readings[-1]), strict=True)))

    def _read(self, table: object, options: Options) -> list[Table]:
        with blaming(table):
            sheet = read_sheet(table, options)
            self.source = source_of(table, options, sheet)
            try:
                return [table_in(sheet, options, compact=True)]
            except AmbiguousDates as error:
                self.doubt = str(error)
                return [table_in(sheet, replace(options, day_first=order), compact=True) for order in (True, False)]
