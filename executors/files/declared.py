"""A database's declared keys, fitted to its tables as they were read."""

from collections.abc import Iterable, Mapping, Sequence

from executors.files.formats.catalogs import Catalog
from executors.tables.column import Column, Kind
from executors.tables.database import Key
from executors.tables.table import Table


def declared_keys(catalog: Catalog, tables: Mapping[str, Table]) -> tuple[list[Key], list[str]]:
    """The keys, and a note for each that leads nowhere. A one-to-one key can be followed both ways."""
    keys, reverses, notes = [], [], []
    for written in catalog.foreign_keys:
        key = _respelled(written, catalog, tables)
        if key is None:
            target = f"{written.parent}({', '.join(written.parent_columns) or 'its primary key'})"
            notes.append(f"The key of {written.child} to {target} is not used to join: that is not in the database.")
            continue
        keys.append(key)
        primary = _find_all(catalog.primary_keys.get(key.child, ()), tables[key.child].by_name)
        if key.child != key.parent and set(key.columns) == set(primary):
            reverses.append(Key(key.parent, key.parent_columns, key.child, key.columns))
    return list(dict.fromkeys(keys + reverses)), notes


def with_comparable_keys(tables: Mapping[str, Table], keys: Sequence[Key]) -> dict[str, Table]:
    """Codes such as 1, 2 and 3a are text, while a column with only the first two reads as numbers and would join none.

    So where one end of a key is text, the other becomes text too.
    """
    result = dict(tables)
    while found := next(filter(None, (_numbers_facing_text(key, result) for key in keys)), None):
        name, column = found
        text = Column(column.name, column.cells, column.body, Kind.MEASURE).with_keys(column.keys, column.traits)
        result[name] = Table.of_columns(text if each is column else each for each in result[name].columns)
    return result


def _numbers_facing_text(key: Key, tables: Mapping[str, Table]) -> tuple[str, Column] | None:
    for own, other in zip(key.columns, key.parent_columns, strict=True):
        ends = [(key.child, tables[key.child].by_name[own]), (key.parent, tables[key.parent].by_name[other])]
        for (name, column), (_, facing) in (ends, ends[::-1]):
            if column.kind is Kind.NUMBER and facing.kind is not Kind.NUMBER and any(facing.cells):
                return name, column
    return None


def _respelled(key: Key, catalog: Catalog, tables: Mapping[str, Table]) -> Key | None:
    """With the names that the tables have, or None if one is not there."""
    parent = _find(key.parent, tables)
    if parent is None:
        return None
    columns = _find_all(key.columns, tables[key.child].by_name)
    parent_columns = _find_all(key.parent_columns or catalog.primary_keys.get(parent, ()), tables[parent].by_name)
    return Key(key.child, columns, parent, parent_columns) if 0 < len(columns) == len(parent_columns) else None


def _find_all(wanted: Sequence[str], names: Mapping[str, object]) -> tuple[str, ...]:
    """All of them, or none."""
    found = tuple(filter(None, (_find(name, names) for name in wanted)))
    return found if len(found) == len(wanted) else ()


def _find(wanted: str, names: Iterable[str]) -> str | None:
    """SQL ignores case, and a table tidies the spaces in its header."""
    return next((name for name in names if name.casefold().split() == wanted.casefold().split()), None)
