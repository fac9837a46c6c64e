"""Which of a database's tables, columns and values the encoder has room for."""

from collections.abc import Sequence

from nlprog.linking.catalog import Catalog, Item, Purpose
from nlprog.linking.links import Link, LinkKind
from nlprog.linking.names import Naming, Strength

MAX_COLUMNS = 60
_MAX_VALUES, _MAX_VALUES_OF_A_DATABASE = 44, 16


def relevant_items(catalog: Catalog, namings: Sequence[Naming], links: Sequence[Link]) -> list[int]:
    """The positions of a large database's tables and columns that a question is likeliest to need."""
    items = catalog.items
    if len(items) - len(catalog.tables) <= MAX_COLUMNS:
        return list(range(len(items)))
    own = [float(naming.strength) for naming in namings]
    for link in links:
        own[link.column] = max(own[link.column], Strength.PHRASE if link.kind <= LinkKind.CELL else 0)
    tables = [0.0] * len(catalog.tables)
    for item, score in zip(items, own, strict=True):
        tables[item.table] = max(tables[item.table], score * (0.5 if item.column else 1))
    scores = [
        score + tables[item.table] + (item.purpose is not Purpose.PLAIN) for item, score in zip(items, own, strict=True)
    ]
    columns = sorted((i for i, item in enumerate(items) if item.column), key=lambda i: -scores[i])[:MAX_COLUMNS]
    kept = sum({1 << items[i].table for i in columns})
    joined = (
        i
        for i, item in enumerate(items)
        if not item.column and (catalog.neighbours[item.table] | 1 << item.table) & kept
    )
    return sorted([*columns, *joined])


def relevant_values(items: Sequence[Item], namings: Sequence[Naming]) -> list[tuple[int, str | float]]:
    """Values to choose from, each with its column's position. A column has all of its own or none.

    Flags come first, then the columns that the question names, and then those with the fewest values.
    """
    named = {item.table: naming.strength for item, naming in zip(items, namings, strict=True) if not item.column}

    def rank(position: int) -> tuple[int, ...]:
        item, strength = items[position], namings[position].strength
        return not item.is_flag, -strength, -named[item.table], len(item.few_values)

    room, kept = _MAX_VALUES if len(named) == 1 else _MAX_VALUES_OF_A_DATABASE, []
    for position in sorted((i for i, item in enumerate(items) if item.few_values), key=rank):
        if len(items[position].few_values) <= room and items[position].purpose < Purpose.IDENTITY:
            room -= len(items[position].few_values)
            kept.append(position)
    return [(position, value) for position in sorted(kept) for value in items[position].few_values]
