"""A table as a database holds it: its own columns, typed, then the helper columns that programs may read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from sqlglot import exp

from executors.sql.nodes import TABLE_NAME, table_name
from executors.tables.column import Column, Kind
from executors.tables.database import Database
from executors.tables.parts import Part
from executors.tables.table import Table, unique_names
from executors.values.numbers import MAX_DIGITS, as_decimal
from executors.values.typed import Type

__all__ = ["DATED", "TABLE_NAME", "Field", "Schema", "plain_fields"]

DATED = frozenset({Type.DATE, Type.TIMESTAMP})
MAX_FIELDS = 1600
"""PostgreSQL's limit, and below SQLite's. A helper beyond it is spelled out in the query that needs it."""
_MAX_NAME_BYTES = 63
"""PostgreSQL cuts longer names short, and would confuse two that start alike."""
_POSTGRES_NAMES = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
"""Every table has these there."""
E = TypeVar("E", bound=exp.Expr)


class Field(NamedTuple):
    name: str
    type: str
    read: Callable[[], list[Any]]
    """Works out the values. Writing SQL needs only the names."""

    @property
    def values(self) -> list[Any]:
        """Numbers, text and None. Exact decimals and typed values are text, which every database casts."""
        return self.read()


class Schema:
    def __init__(self, table: Table, name: str | None = None) -> None:
        """With a `name`, it is a table of a database, and its own columns keep their names however long they are."""
        self.name, self._is_alone = name or TABLE_NAME, name is None
        self._types = {column: self._type_of(column) for column in table.columns}
        wanted: dict[object, Field] = {column: _value_field(column, self._types[column]) for column in table.columns}
        needs_helpers = table.total or not all(map(self.is_bare, table.columns))
        if needs_helpers:
            wanted |= _helpers(table)
        kept = 0 if self._is_alone else len(table.columns)
        names = unique_names(
            field.name if i < kept else _shorten(field.name) for i, field in enumerate(wanted.values())
        )
        fields = [field._replace(name=name) for field, name in zip(wanted.values(), names, strict=True)]
        self.fields, self._unstored = fields[:MAX_FIELDS], {field.name: field for field in fields[MAX_FIELDS:]}
        self._names = dict(zip(wanted, names, strict=True))
        for column, parts in zip(table.columns, table.parts if needs_helpers else (), strict=False):
            if Part.NUMBER in parts:
                self._names[column, "key"] = self._names[parts[Part.NUMBER]]

    @staticmethod
    def of(table: Table) -> "Schema":
        """One per table, for as long as the table lives."""
        return _SCHEMAS.get(table) or _SCHEMAS.setdefault(table, Schema(table))

    @staticmethod
    def in_database(database: Database, name: str) -> "Schema":
        table = database.table(name)
        if database.is_stand_in:
            return Schema.of(table)
        schemas = _DATABASES.setdefault(database, {})
        return schemas.get(name) or schemas.setdefault(name, Schema(table, name))

    def is_bare(self, column: Column) -> bool:
        """Whether it is a database's own, taken to be of its kind without any reading."""
        return not self._is_alone and column.traits is None and column.kind is not Kind.MEASURE

    def holds(self, column: Column) -> bool:
        return column in self._names

    def type_of(self, column: Column) -> Type:
        return self._types.get(column) or stored_type(column)

    def select(self, expressions: Sequence[exp.Expr], conditions: Sequence[exp.Expr]) -> exp.Select:
        select = exp.select(*expressions).from_(exp.table_(table_name(self.name)), copy=False)
        return select.where(exp.and_(*conditions), copy=False) if conditions else select

    def create_statement(self, dialect: str = "duckdb") -> str:
        columns = [
            exp.ColumnDef(this=exp.to_identifier(field.name, quoted=True), kind=_type(field.type, dialect))
            for field in self.fields
        ]
        statement = exp.Create(
            kind="TABLE", this=exp.Schema(this=exp.table_(table_name(self.name)), expressions=columns)
        )
        return self.renamed_for(dialect, statement).sql(dialect)

    def renamed_for(self, dialect: str, tree: E) -> E:
        """The tree, in which a column such as xmin has become "xmin (2)" if the dialect reserves its name."""
        if dialect == "postgres" and any(field.name in _POSTGRES_NAMES for field in self.fields):
            names = unique_names([*(field.name for field in self.fields), *_POSTGRES_NAMES])[len(self.fields) :]
            for identifier in tree.find_all(exp.Identifier):
                if identifier.name in _POSTGRES_NAMES:
                    identifier.set("this", names[_POSTGRES_NAMES.index(identifier.name)])
        return tree

    def rows(self) -> list[tuple[Any, ...]]:
        """The rows to insert, with a value for each of `fields`."""
        return list(zip(*(field.values for field in self.fields), strict=True))

    def row_id(self) -> exp.Expr:
        """The row's position, from 1."""
        return self._column("row")

    def value(self, column: Column) -> exp.Expr:
        return self._column(column)

    def key(self, column: Column) -> exp.Expr:
        """What the column is ordered by: a number, or a date as yyyy-mm-dd with zeros for unknown parts."""
        return self._column(column if column.kind is Kind.NUMBER else (column, "key"))

    def words(self, column: Column) -> exp.Expr:
        return self._column((column, "words"))

    def _type_of(self, column: Column) -> Type:
        """A bare column of dates may have times."""
        return Type.TIMESTAMP if column.kind is Kind.DATE and self.is_bare(column) else stored_type(column)

    def _column(self, key: object) -> exp.Expr:
        name = self._names[key]
        if not (field := self._unstored.get(name)):
            return exp.column(name, quoted=name != "row_id")
        cases = [exp.If(this=exp.convert(i), true=exp.convert(value)) for i, value in enumerate(field.values, 1)]
        return exp.cast(exp.Case(this=self.row_id(), ifs=cases) if cases else exp.null(), field.type)


_SCHEMAS = WeakKeyDictionary[Table, Schema]()
_DATABASES = WeakKeyDictionary[Database, dict[str, Schema]]()


def plain_fields(table: Table) -> list[Field]:
    """The table as a person would load it: its columns under their full names, without helpers or total rows."""
    size = table.body.bit_count()

    def plain(column: Column) -> Field:
        field = _value_field(column, stored_type(column))
        values = field.values[:size]
        if field.type == "DOUBLE" and all(value.is_integer() and abs(value) < 2**53 for value in filter(None, values)):
            return Field(field.name, "BIGINT", lambda: [None if value is None else int(value) for value in values])
        return field._replace(read=lambda: values)

    return list(map(plain, table.columns))


def stored_type(column: Column) -> Type:
    if column.kind is Kind.NUMBER:
        return Type.NUMBER
    return column.traits.stored_as if column.traits else Type.TEXT


def _helpers(table: Table) -> dict[object, Field]:
    wanted: dict[object, Field] = {"row": Field("row_id", "BIGINT", partial(list, range(1, table.size + 1)))}
    wanted |= {part: _value_field(part, stored_type(part)) for part in table.parts_by_name.values()}
    for column, parts in zip(table.columns, table.parts, strict=True):
        if column.kind is Kind.DATE:
            wanted[column, "key"] = Field(f"{column.name} (date)", "TEXT", partial(_dates, column))
        elif column.kind is Kind.MEASURE and Part.NUMBER not in parts:
            unit = "seconds" if column.is_clock else "number"
            wanted[column, "key"] = _number_field(f"{column.name} ({unit})", column)
    for column in (*table.columns, *table.parts_by_name.values()):
        if column.kind is not Kind.NUMBER:
            wanted[column, "words"] = Field(f"{column.name} (words)", "TEXT", partial(_words, column))
    return wanted


def _value_field(column: Column, type_: Type) -> Field:
    if column.kind is Kind.NUMBER:
        return _number_field(column.name, column)
    return Field(column.name, type_.value, lambda: column.values)


def _number_field(name: str, column: Column) -> Field:
    if column.places is None:
        return Field(name, "DOUBLE", lambda: [key and float(key) for key in column.keys])
    is_small = column.traits and column.traits.digits <= 18
    if is_small and not column.places:
        return Field(name, "BIGINT", lambda: [None if key is None else int(as_decimal(key)) for key in column.keys])
    kind = f"DECIMAL({18 if is_small else MAX_DIGITS}, {column.places})"
    return Field(name, kind, lambda: [None if key is None else f"{as_decimal(key):f}" for key in column.keys])


def _type(name: str, dialect: str) -> exp.DataType:
    """SQLite keeps booleans, dates and times as text."""
    return exp.DataType.build("TEXT" if dialect == "sqlite" and name in Type.__members__ else name)


def _dates(column: Column) -> list[str | None]:
    return [date and str(date) for date in column.keys]


def _words(column: Column) -> list[str | None]:
    return list(map(column.spaced_words.get, column.cells))


def _shorten(name: str) -> str:
    """Cut the middle out of a long name, leaving room for the number that tells twins apart."""
    raw = name.encode()
    if len(raw) <= _MAX_NAME_BYTES - len(" (9999)"):
        return name
    return f"{raw[:34].decode(errors='ignore')}…{raw[-18:].decode(errors='ignore')}"
