"""What a computed column or a named condition stands for."""

from typing import Any, NamedTuple

from executors.language.expression import Argument, Call, Expression, Passing, Unevaluated, is_condition, kinds_of
from executors.tables.database import Database, Key
from nlprog.answering.glossary.entries import Entry

YES, NO = "yes", "no"
"""The cells of a named condition's column."""


class Definition(NamedTuple):
    entry: Entry
    table: str
    """The one that it belongs to."""
    meaning: Expression
    """In real columns, as that table names them."""

    @property
    def is_condition(self) -> bool:
        return is_condition(self.meaning)

    @property
    def note(self) -> str:
        return f'By the glossary, "{self.entry.name}" is {" ".join(self.entry.text.split())}.'


Definitions = dict[tuple[str, str], Definition]
"""By table and name."""


def reads_columns(type_: Any) -> bool:
    """Whether a parameter takes an expression or a condition on the current table, and not a value."""
    return type_ in (Unevaluated, Passing) or bool(kinds_of(type_))


def seen_along(path: tuple[Key, ...], meaning: Any, database: Database) -> Any:
    """An expression on the table at the end of `path`, with its columns named from the table at the start."""
    if not path or isinstance(meaning, float):
        return meaning
    if isinstance(meaning, str):
        further, column = database.resolve(path[-1].parent, meaning)
        return database.name_of((*path, *further), column)
    pairs = zip(meaning.arguments, meaning.function.types(len(meaning.arguments)), strict=True)
    arguments: list[Argument] = [seen_along(path, each, database) if reads_columns(t) else each for each, t in pairs]
    return Call(meaning.name, tuple(arguments))
