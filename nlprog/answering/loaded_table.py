"""A user's table or database, read once. Where its dates could be day or month first, it is read both ways."""

import re
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from executors.errors import AmbiguousDates, InputError
from executors.files.database import captioned, files_in, from_connection, from_folder
from executors.files.formats.catalogs import catalog_of
from executors.files.options import Options
from executors.files.reading import blaming, connected, read_sheet
from executors.files.sheet import choose
from executors.files.tidy import table_in
from executors.files.urls import is_url
from executors.tables.database import LONE_TABLE, Database
from executors.tables.table import Table
from nlprog.answering.description import describe
from nlprog.answering.respelling import respelled, with_iso_dates
from nlprog.answering.sources import DatabaseSource, FileSource, Source

_UNNAMED_SHEET = re.compile(r"(?:sheet|data) ?\d*", re.IGNORECASE)


class LoadedTable:
    def __init__(self, table: object, options: Options | None = None) -> None:
        """`table` is a `Table`, or anything that `read_table` or `read_database` takes.

        A database or a folder is read whole, unless `options` names one of its tables or it has only one.
        """
        options = options or Options()
        self.doubt = ""
        """Why there are two readings."""
        self.source = Source()
        self.readings = [table] if isinstance(table, Table) else self._read(table, options)
        columns = [column for each in Database.of(self.readings[0]).tables.values() for column in each.columns]
        self._all_columns = Table.of_columns(columns) if self.is_database else self.readings[0]
        """For respelling, which reads each column alone."""
        shown = {column.traits.day_first for column in columns if column.traits} - {None}
        is_shown = options.day_first is None and not self.doubt and len(shown) == 1
        self._day_first = shown.pop() if is_shown else options.day_first

    def __repr__(self) -> str:
        if self.is_database:
            return f"<database: {', '.join(Database.of(self.readings[0]).tables)}>"
        return f"<table of {self.readings[0].size:,} rows: {', '.join(self.readings[0].by_name)}>"

    @property
    def is_database(self) -> bool:
        return not Database.of(self.readings[0]).is_stand_in

    def describe(self) -> str:
        """The tables and columns as they were read, and the keys."""
        doubt = f"\n\nNote: {self.doubt}." if self.doubt else ""
        return describe(self.readings[0], self.source.name) + doubt

    def versions(self, question: str) -> list[tuple[str, Table]]:
        """The question, spelled as its table spells things, and that table, for each possible order of dates."""
        orders = [True, False] if self._day_first is None else [self._day_first] * 2
        question = respelled(question, self._all_columns)
        questions = [with_iso_dates(question, order) for order in orders]
        return list(dict.fromkeys(zip(questions, (self.readings[0], self.readings[-1]), strict=True)))

    def _read(self, origin: object, options: Options) -> list[Table]:
        with blaming(origin):
            if isinstance(origin, str | PathLike) and not is_url(origin):
                origin = Path(origin)
            if isinstance(origin, Path) and origin.is_dir():
                return self._read_folder(origin, options)
            with connected(origin, options) as connection:
                if connection:
                    return self._read_connection(origin, connection, options)
            if isinstance(origin, Path):
                return self._read_file(origin, options)
            return self._read_table(origin, options, "")

    def _read_folder(self, folder: Path, options: Options) -> list[Table]:
        files, _ = files_in(folder)
        if options.name or len(files) == 1:
            return self._read_file(files[choose(options.name, files, "table")], replace(options, name=None))
        if options.header:
            raise InputError("--header goes with one file of a folder; name its table (--table)")
        self.source = FileSource(files)
        return self._each_way(lambda given: from_folder(folder, given), options)

    def _read_connection(self, origin: object, connection: Any, options: Options) -> list[Table]:
        catalog = catalog_of(connection)
        names = [*catalog.tables, *catalog.views]
        if options.name or len(names) < 2:
            name = options.name or choose(None, names, "table")
            self.source = DatabaseSource(origin, connection, options, name)
            return self._read_table(connection, replace(options, name=name), name.rpartition(".")[2])
        self.source = DatabaseSource(origin, connection, options)
        return self._each_way(lambda given: from_connection(connection, given), options)

    def _read_file(self, path: Path, options: Options) -> list[Table]:
        self.source = FileSource({LONE_TABLE: path})
        sheet_name = "" if _UNNAMED_SHEET.fullmatch(options.name or "") else options.name
        return self._read_table(path, options, sheet_name or path.name.partition(".")[0])

    def _read_table(self, origin: object, options: Options, name: str) -> list[Table]:
        sheet = read_sheet(origin, options)
        tables = self._each_way(lambda given: table_in(sheet, given, compact=True), options)
        return [captioned(table, name) for table in tables] if name else tables

    def _each_way(self, read: Callable[[Options], Table], options: Options) -> list[Table]:
        try:
            return [read(options)]
        except AmbiguousDates as error:
            self.doubt = str(error)
            return [read(replace(options, day_first=order)) for order in (True, False)]
