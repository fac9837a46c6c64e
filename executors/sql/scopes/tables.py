"""The scope of a table's own rows. It reads a helper column only where the source's column will not do."""

from collections.abc import Sequence

from sqlglot import exp

from executors.errors import ProgramError
from executors.language.frames import Scan
from executors.sql.calendar import Calendar
from executors.sql.nodes import Node, constant
from executors.sql.schema import DATED
from executors.sql.scopes.joins import Path
from executors.sql.scopes.scope import Aspect, Operand, Scope, no_words
from executors.sql.scopes.statement import Statement
from executors.tables.column import Column, Kind
from executors.tables.parts import Part
from executors.values.typed import Type


class TableScope(Scope):
    def __init__(self, statement: Statement, name: str) -> None:
        super().__init__(statement, Scan.of(statement.database, name))
        self.name, self.joins = name, statement.joins(name)

    def select(self, expressions: Sequence[Node], conditions: Sequence[Node]) -> exp.Select:
        return self.joins.schema(()).select(expressions, conditions)

    def row_id(self) -> Node:
        return self.joins.row_id()

    def type_of_name(self, name: str) -> Type:
        path, column, _ = self._resolve(name)
        return self.joins.schema(path).type_of(column)

    def _named(self, name: str, aspect: Aspect) -> Node:
        path, column, (whole, part) = self._resolve(name)
        schema = self.joins.schema(path)
        if part in (Part.YEAR, Part.MONTH, Part.DAY) and schema.type_of(whole) in DATED and aspect is not Aspect.WORDS:
            return self._date_part(Operand(self, self.statement.database.name_of(path, whole.name)).date_sql, part)
        if not schema.holds(column):
            raise ProgramError(f"SQL cannot read {name!r}, a part of a cell, from a database's own table")
        if aspect is Aspect.WORDS:
            if schema.is_bare(column):
                raise no_words(name)
            return self.joins.qualified(path, schema.words(column))
        is_own_key = column.kind is Kind.TEXT or schema.type_of(column) in DATED
        node = schema.value(column) if aspect is Aspect.VALUE or is_own_key else schema.key(column)
        if aspect is Aspect.KEY and (written := schema.date_format(column)) and not written.is_iso:
            node = Calendar(self.dialect).parsed(node, written.type)
        return self.joins.qualified(path, node)

    def _resolve(self, name: str) -> tuple[Path, Column, tuple[Column, Part | None]]:
        database = self.statement.database
        path, own_name = database.resolve(self.name, name)
        table = database.table(path[-1].parent if path else self.name)
        return path, table.column(own_name), table.origin(own_name)

    def _date_part(self, date: Node, part: Part | None) -> Node:
        calendar = Calendar(self.dialect)
        if part is Part.DAY:
            return calendar.days_between(constant("1970-01-01"), date)
        return calendar.part("year", date) if part is Part.YEAR else calendar.month_name(date)
