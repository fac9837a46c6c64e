"""The columns that a glossary names, and the table that a formula belongs to."""

from collections.abc import Collection
from typing import NamedTuple

from executors.errors import InputError
from executors.tables.database import Database, Key
from nlprog.answering.glossary.entries import suggestion
from nlprog.linking.catalog import MAX_PATH


class Reference(NamedTuple):
    """A column, as seen from a table."""

    table: str
    path: tuple[Key, ...]
    column: str

    @property
    def holder(self) -> str:
        """The table that has the column."""
        return self.path[-1].parent if self.path else self.table


class Names:
    """A column is written bare, after its table, or after a key that is named by its columns, in any case."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._meanings: dict[str, dict[Reference, str]] = {}
        """By spelling in lower case: what it may mean, each with the spelling in its own case."""
        for name, table in database.tables.items():
            for column in table.by_name:
                self.add(name, column)

    def add(self, table: str, column: str) -> None:
        own = Reference(table, (), column)
        spellings = [(column, own), (f"{table}.{column}", own)]
        for key, step in self._database.key_names.items():
            if key.parent == table and step != table:
                far = Reference(key.child, (key,), column)
                spellings += [(f"{step}.{column}", far), (f"{key.child}.{step}.{column}", far)]
        for spelling, reference in spellings:
            self._meanings.setdefault(spelling.casefold(), {})[reference] = spelling

    def __contains__(self, written: str) -> bool:
        return written.casefold() in self._meanings

    def find(self, written: str) -> Reference:
        if written not in self:
            raise InputError(f"there is no column {written!r}{self.suggestion(written)}")
        first, *others = self._meanings[written.casefold()]
        if others:
            choices = (f"{each.table}.{self._database.name_of(each.path, each.column)}" for each in (first, *others))
            raise InputError(f"{written!r} could be {' or '.join(choices)}; write one of those")
        return first

    def suggestion(self, written: str) -> str:
        return suggestion(written, (spelling for meanings in self._meanings.values() for spelling in meanings.values()))

    def check_free(self, name: str) -> None:
        if name in self:
            taken = next(iter(self._meanings[name.casefold()]))
            raise InputError(f"there is already a column or a term called {taken.column!r}; choose another name")


def owner_of(database: Database, tables: Collection[str]) -> tuple[str, dict[str, tuple[Key, ...]]]:
    """The table whose keys reach all of these in the fewest steps, and its way to each."""
    reaches = {root: _shortest_paths(database, root) for root in database.tables}
    steps = {
        root: sum(len(paths[table][0]) for table in tables)
        for root, paths in reaches.items()
        if all(table in paths for table in tables)
    }
    listed = " and ".join(sorted(tables))
    if not steps:
        raise InputError(f"no table's keys reach {listed}; add a key under [keys]")
    owner, *rivals = (root for root in steps if steps[root] == min(steps.values()))
    if rivals:
        raise InputError(f"both {owner} and {rivals[0]} join {listed}; use a column of the one that is meant")
    for table in tables:
        if (paths := reaches[owner][table])[1:]:
            ways = " or ".join(database.name_of(path, "COLUMN") for path in paths)
            raise InputError(f"{owner} has more than one way to {table}: {ways}; name the column after its key")
    return owner, {table: reaches[owner][table][0] for table in tables}


def _shortest_paths(database: Database, root: str) -> dict[str, list[tuple[Key, ...]]]:
    """To each table in reach: its one shortest path, or two of them."""
    found: dict[str, list[tuple[Key, ...]]] = {root: [()]}
    for _ in range(MAX_PATH):
        further: dict[str, list[tuple[Key, ...]]] = {}
        for key in database.keys:
            if key.child in found and key.parent not in found:
                further[key.parent] = [*further.get(key.parent, ()), *((*path, key) for path in found[key.child])][:2]
        found |= further
    return found
