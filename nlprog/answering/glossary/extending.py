"""A database in which a glossary's computed columns and named conditions are real columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from executors.errors import InputError
from executors.language.expression import Call
from executors.language.frames import Scan
from executors.tables.cells import unpack
from executors.tables.column import Column, Kind
from executors.tables.database import Database
from executors.tables.derived import numbers
from executors.tables.parts import Part
from executors.tables.table import Table
from executors.tables.traits import Traits
from nlprog.answering.glossary.definitions import NO, YES, Definition


class _Extended(Table):
    """Its parts and its series are those of the table that it extends, on which programs will run."""

    def __init__(self, table: Table, added: Sequence[Column]) -> None:
        self._hold([*table.columns, *added], table.size)
        self._table, self.notes, self.totals_note = table, table.notes, table.totals_note
        self.series, self.label = table.series, table.label

    @cached_property
    def parts(self) -> list[dict[Part, Column]]:
        return [*self._table.parts, *({} for _ in self.columns[len(self._table.columns) :])]


def column_of(definition: Definition, database: Database) -> Column:
    """The interpreter works it out, so it holds exactly what its meaning gives in a program."""
    scan, name, meaning = Scan.of(database, definition.table), definition.entry.name, definition.meaning
    if isinstance(meaning, Call) and definition.is_condition:
        cells = [YES if passes else NO for passes in unpack(scan.passing(meaning), scan.size).tolist()]
        return Column(name, cells, scan.body, Kind.TEXT).with_keys([None] * scan.size, Traits())
    figures = scan.column(meaning)
    if figures.kind is not Kind.NUMBER:
        raise InputError("it must work out a number; another name for a column goes under [synonyms]")
    column = numbers(figures.keys, figures.places, is_clock=figures.is_clock)
    column.name, column.body = name, scan.body
    return column


def extended(database: Database, added: Mapping[str, Sequence[Column]]) -> Database:
    if not added:
        return database
    tables = {name: _Extended(each, added[name]) if name in added else each for name, each in database.tables.items()}
    result = Database(tables, database.keys, database.captions)
    result.is_stand_in, result.notes = database.is_stand_in, database.notes
    return result
