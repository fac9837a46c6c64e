"""The named rows of the generator's table of tags."""

from collections.abc import Sequence
from enum import IntEnum

from executors.language.operator import Operator
from executors.language.program import MAX_STEPS
from executors.tables.column import Kind
from executors.tables.parts import Part
from executors.tables.table import Table
from nlprog.encoding.named_rows import NamedRows, flag


class WordRole(IntEnum):
    OPERATOR = 0
    HEADER = 1
    """Of a column that the program does not use."""
    COLUMN = 2
    SECOND_COLUMN = 3
    VALUE = 4
    SECOND_VALUE = 5


class PromptLayout(NamedRows):
    """A word has four tags: its role and place in its phrase, its step's operator and place, and its column's type."""

    def __init__(self, operators: Sequence[Operator]) -> None:
        super().__init__()
        self.role = self.add("role", WordRole, flag("first"), flag("last"))
        self.no_operator = self.add("no operator").item()
        self.operator = dict(zip(operators, self.add("operator", operators).tolist(), strict=True))
        self.no_step = self.add("no step").item()
        self.steps_from_end = self.add("steps from end", range(MAX_STEPS))
        self.no_type = self.add("no type").item()
        self._kind = self.add("kind", Kind, flag("label"))
        self._part = dict(zip(Part, self.add("part", Part).tolist(), strict=True))

    def type_of(self, table: Table, name: str) -> int:
        column, part = table.origin(name)
        return int(self._part[part] if part else self._kind[column.kind, int(column is table.label)])
