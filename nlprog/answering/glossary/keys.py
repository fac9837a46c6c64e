"""A database with a glossary's keys."""

from collections.abc import Sequence

from executors.errors import InputError
from executors.tables.column import Kind
from executors.tables.database import Database, Key
from executors.tables.table import Table
from nlprog.answering.glossary.entries import Entry, naming
from nlprog.answering.glossary.names import Names


def with_keys(table: Table, entries: Sequence[Entry]) -> Table:
    """They go before its own, so that a join prefers them."""
    if not entries:
        return table
    database, keys = Database.of(table), []
    names = Names(database)
    for entry in entries:
        with naming(entry):
            keys.append(_key(entry, database, names))
    joined = Database(database.tables, [*keys, *database.keys], database.captions)
    joined.notes = database.notes
    return joined


def _key(entry: Entry, database: Database, names: Names) -> Key:
    if database.is_stand_in:
        raise InputError("a key needs a database, and this is one table")
    child, parent = names.find(entry.name), names.find(entry.text)
    if child == parent:
        raise InputError("a column cannot be a key to itself")
    kinds = [database.table(side.holder).column(side.column).kind for side in (child, parent)]
    if kinds.count(Kind.NUMBER) == 1:
        numeric, textual = (entry.name, entry.text) if kinds[0] is Kind.NUMBER else (entry.text, entry.name)
        raise InputError(f"{numeric} holds numbers and {textual} holds text, so no rows would join")
    if not database.is_unique(parent.holder, (parent.column,)):
        raise InputError(f"{entry.text} repeats values, so joining would multiply rows; the unique side goes last")
    return Key(child.holder, (child.column,), parent.holder, (parent.column,))
