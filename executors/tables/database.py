"""Tables, and the keys that join them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from executors.errors import InputError, ProgramError
from executors.tables.derived import Positions
from executors.tables.table import Table

LONE_TABLE = "data"
"""What a table is called when it stands alone."""


class Key(NamedTuple):
    """Each row of `child` has at most one row of `parent`: the one with the same values in these columns."""

    child: str
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]

    def __str__(self) -> str:
        pairs = zip(self.columns, self.parent_columns, strict=True)
        return " and ".join(f"{self.child}.{own} = {self.parent}.{other}" for own, other in pairs)


class Database(Table):
    """As a table it is its first one, which a program without `start` reads."""

    is_stand_in = False
    """Whether `of` made it to hold a lone table."""

    def __init__(
        self,
        tables: Mapping[str, Table],
        keys: Iterable[Key] = (),
        captions: Mapping[tuple[str, str], str] | None = None,
    ) -> None:
        """A key whose parent repeats a value would multiply rows, so it is left out, and `notes` says so.

        `captions` gives plainer names, by table and column. A table's own is under the column "".
        """
        if not tables:
            raise InputError("a database needs a table")
        self.tables, self.captions = dict(tables), dict(captions or {})
        first = next(iter(self.tables.values()))
        self._hold(first.columns, first.size)
        offered = list(dict.fromkeys(keys))
        self.keys = [key for key in offered if self.is_unique(key.parent, key.parent_columns)]
        self.notes = tuple(
            f"{key} is not used to join: {key.parent} repeats those values." for key in offered if key not in self.keys
        )
        self._parents: dict[Key, Positions] = {}

    @staticmethod
    def of(table: Table) -> "Database":
        """The table itself if it is a database, and otherwise one that holds it alone."""
        if isinstance(table, Database):
            return table
        if "_alone" not in vars(table):
            vars(table)["_alone"] = Database({LONE_TABLE: table})
        database: Database = vars(table)["_alone"]
        database.is_stand_in = True
        return database

    def table(self, name: str) -> Table:
        if name not in self.tables:
            raise ProgramError(f"there is no table {name!r}; there are {', '.join(list(self.tables)[:20])}")
        return self.tables[name]

    def is_unique(self, table: str, columns: tuple[str, ...]) -> bool:
        """Whether no two rows have the same values there. Rows with an empty one join nothing, and do not count."""
        filled = [values for values in self._values(table, columns) if None not in values]
        return len(set(filled)) == len(filled)

    def parents(self, key: Key) -> Positions:
        """For each row of the child, its row of the parent."""
        if key not in self._parents:
            rows = enumerate(self._values(key.parent, key.parent_columns))
            places = {values: place for place, values in rows if None not in values}
            self._parents[key] = list(map(places.get, self._values(key.child, key.columns)))
        return self._parents[key]

    @cached_property
    def key_names(self) -> dict[Key, str]:
        """What a path calls each key: its parent, unless that could mean another key or the child itself."""
        names = {}
        for key in self.keys:
            rivals = [other for other in self.keys if other.child == key.child and other != key]
            by_columns = "+".join(key.columns)
            if key.parent != key.child and all(other.parent != key.parent for other in rivals):
                names[key] = key.parent
            elif all(other.columns != key.columns for other in rivals):
                names[key] = by_columns
            else:
                names[key] = f"{by_columns}>{key.parent}+{'+'.join(key.parent_columns)}"
        return names

    def resolve(self, table: str, name: str) -> tuple[tuple[Key, ...], str]:
        """A name such as "Album.Artist.Name", seen from a table, as the keys to follow and the column at their end."""
        own = self.table(table)
        if name not in own.by_name:
            for key, step in self.key_names.items():
                if key.child == table and name.startswith(f"{step}."):
                    path, column = self.resolve(key.parent, name[len(step) + 1 :])
                    return (key, *path), column
        own.column(name)
        return (), name

    def name_of(self, path: Iterable[Key], column: str) -> str:
        """The inverse of `resolve`."""
        return ".".join([*map(self.key_names.__getitem__, path), column])

    def resolve_children(self, table: str, name: str) -> tuple[Key, ...]:
        """The keys from a child up to `table`. It is named as "orders" or, with its path, as "lines.orders.buyer"."""
        for child in sorted(self.tables, key=len, reverse=True):
            if name == child:
                direct = [key for key in self.keys if (key.child, key.parent) == (child, table)]
                if len(direct) == 1:
                    return (direct[0],)
            elif name.startswith(f"{child}."):
                path = self._path(child, f"{name[len(child) + 1 :]}.")
                if path and path[-1].parent == table:
                    return path
        known = [f"{key.child}.{step}" for key, step in self.key_names.items() if key.parent == table]
        raise ProgramError(
            f"{name!r} is not one way to rows that belong to {table}; it has {', '.join(known) or 'none'}"
        )

    def name_of_children(self, path: tuple[Key, ...]) -> str:
        """The inverse of `resolve_children`."""
        if len(path) == 1 and self.key_names[path[0]] == path[0].parent:
            return path[0].child
        return ".".join([path[0].child, *map(self.key_names.__getitem__, path)])

    def _path(self, table: str, steps: str) -> tuple[Key, ...] | None:
        """`steps` are names of keys, each with a dot after it."""
        if not steps:
            return ()
        for key, step in self.key_names.items():
            if key.child == table and steps.startswith(f"{step}."):
                rest = self._path(key.parent, steps[len(step) + 1 :])
                if rest is not None:
                    return key, *rest
        return None

    def _values(self, table: str, columns: tuple[str, ...]) -> list[tuple[object, ...]]:
        found = self.table(table)
        return list(zip(*(found.column(name).values for name in columns), strict=True))[: found.body.bit_length()]
