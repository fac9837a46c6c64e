"""Keys that nobody declared, inferred from columns' names and contents together.

Small whole numbers fit inside any table's ids, so contents alone prove nothing. Names choose the candidates, and
contents then confirm them.
"""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property

from executors.tables.column import Column, Kind
from executors.tables.database import Key
from executors.tables.table import Table
from executors.tables.traits import PLACEHOLDERS
from executors.values.text import words

MAX_STRAYS = 0.1
"""The share of a child's distinct values that its parent may lack."""
_FEW_VALUES = 5
"""From this many distinct values on, one stray is always allowed."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)")
_CODE_WORDS = frozenset("id key code cd no nr num number ref fk pk uuid guid".split())
_NAMED_CODES = frozenset("sku isbn ean upc ssn iban vin email".split())
_NOT_CODES = frozenset("paid unpaid prepaid valid invalid void bid aid grid hybrid liquid solid".split())
_NAME_WORDS = frozenset({"name", "title"})
_TABLE_AFFIXES = frozenset("tbl table dim fact ref lookup list data info master".split())
_SUPERIORS = frozenset(words("parent manager mgr supervisor boss reports"))
_QUANTITIES = frozenset(words("count total sum amount quantity qty average avg max min many of per"))


class Evidence(IntEnum):
    """How well two columns' names agree, from worst to best."""

    NONE = 0
    SAME_NAME = 1
    """As flights.tailnum and planes.tailnum."""
    ROLE = 2
    """As orders.billing_address_id and addresses.id, or staff.manager_id and staff.id."""
    NAMES_PARENT = 3
    """As orders.customer_id and customers.id."""


class _Candidate:
    """A column that might be either end of a key. Its contents are read only if a name calls for them."""

    def __init__(self, table: str, column: Column, *, is_first: bool) -> None:
        self.table, self.column, self.is_first = table, column, is_first
        self.table_words = _without(_words(table), _TABLE_AFFIXES) or _words(table)
        self.words = _words(column.name)
        plain = tuple(word for word in self.words if not word.isdigit())
        self.stem = _without(plain, _CODE_WORDS | _NAME_WORDS)
        """What it identifies: ("customer",) for CustomerID, and () for a bare id or name."""
        self.is_code = bool(plain) and (plain[-1] in _CODE_WORDS | _NAMED_CODES or plain[0] in ("id", "fk"))
        self.is_quantity = not _QUANTITIES.isdisjoint(plain) and plain[-1] != "id"

    @cached_property
    def filled(self) -> list[object]:
        values = self.column.values[: self.column.body.bit_length()]
        return [value for value in values if value is not None]

    @cached_property
    def distinct(self) -> frozenset[object]:
        return frozenset(self.filled) - PLACEHOLDERS

    @cached_property
    def is_unique(self) -> bool:
        return len(set(self.filled)) == len(self.filled)

    @property
    def is_text(self) -> bool:
        return self.column.kind in (Kind.TEXT, Kind.MEASURE)

    @cached_property
    def is_own(self) -> bool:
        """Whether it is named as its own table's identifier: id, name, customer_id or cust_id in customers."""
        if not self.stem:
            return bool(self.words)
        is_shortened = self.is_first and self.is_code and _shortens(self.stem, self.table_words)
        return is_shortened or "".join(self.stem) == "".join(self.table_words)

    @cached_property
    def is_identifier(self) -> bool:
        return self.is_own or (self.is_first and (self.is_code or self.is_text))

    @property
    def counts_rows(self) -> bool:
        """Whether it runs 1, 2, 3 and so on, as any table's row numbers would."""
        return any(self.filled == list(range(first, first + len(self.filled))) for first in (0, 1))


def infer_keys(tables: Mapping[str, Table], declared: Sequence[Key] = ()) -> list[Key]:
    """At most one key for each column that has no declared one. Keys of several columns are never inferred."""
    candidates = [
        _Candidate(name, column, is_first=column is table.columns[0])
        for name, table in tables.items()
        for column in table.columns
    ]
    taken = {(key.child, name) for key in declared for name in key.columns}
    parents = [each for each in candidates if each.is_own or each.is_first or each.is_code]
    children = [each for each in candidates if (each.table, each.column.name) not in taken and not each.is_quantity]
    pairs = [(child, parent) for child in children if (parent := _best_parent(child, parents))]
    # Beside customer_id, customer_name is a copy, and not a second way to the customer.
    by_code = {(child.table, child.stem, parent.table) for child, parent in pairs if child.is_code}
    return [
        Key(child.table, (child.column.name,), parent.table, (parent.column.name,))
        for child, parent in pairs
        if child.is_code or (child.table, child.stem, parent.table) not in by_code
    ]


def _best_parent(child: _Candidate, parents: Sequence[_Candidate]) -> _Candidate | None:
    """None if two tables have an equal claim."""
    scores = {}
    for parent in parents:
        if parent is not child and (evidence := _evidence(child, parent)) and _fits(child, parent, evidence):
            found = len(child.distinct & parent.distinct)
            scores[parent] = (evidence, parent.is_own, found, parent.is_first, len(parent.distinct))
    best = [parent for parent, score in scores.items() if score == max(scores.values())]
    return best[0] if len({parent.table for parent in best}) == 1 else None


def _evidence(child: _Candidate, parent: _Candidate) -> Evidence:
    if child.table == parent.table:
        is_superior = not _SUPERIORS.isdisjoint(child.words)
        return Evidence.ROLE if is_superior and parent.is_identifier else Evidence.NONE
    is_same = "".join(child.words) == "".join(parent.words)
    if child.stem and parent.is_identifier:
        table = "".join(parent.table_words)
        if "".join(child.stem) == table or (is_same and parent.is_own):
            return Evidence.NAMES_PARENT
        endings = {"".join(child.stem[start:]) for start in range(1, len(child.stem))}
        has_role = table in endings or (parent.is_own and "".join(parent.stem) in endings)
        is_short = child.is_code and parent.is_own and _shortens(child.stem, parent.table_words)
        if (has_role or is_short) and not (child.is_own and child.is_first):
            return Evidence.ROLE
    if not is_same:
        return Evidence.NONE
    if child.stem and parent.is_identifier:
        return Evidence.SAME_NAME
    # A bare "code", or a parent's later column, needs more: text that the child repeats.
    is_repeated_text = child.is_text and (parent.is_first or bool(child.stem)) and not child.is_unique
    return Evidence.SAME_NAME if is_repeated_text else Evidence.NONE


def _fits(child: _Candidate, parent: _Candidate, evidence: Evidence) -> bool:
    if not child.distinct or not parent.is_unique:
        return False
    if evidence is not Evidence.NAMES_PARENT and child.is_first and child.counts_rows:
        return False
    # A table's own id leads only to a table that it extends: store_details to store, and not the other way.
    is_extension = parent.is_own and len(parent.table_words) < len(child.table_words)
    if child.is_own and child.is_first and child.is_unique and not is_extension:
        return False
    # Numbers under a plural, such as "orders", say how many there are and not which.
    if not child.is_code and not child.is_text and re.search(r"[^su]s$", child.column.name.lower()):
        return False
    allowed = max(MAX_STRAYS * len(child.distinct), 1 if len(child.distinct) >= _FEW_VALUES else 0)
    return len(child.distinct - parent.distinct) <= allowed


def _shortens(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """As "cust", "dept" and "c" shorten their words, and "type" shortens "payment type"."""
    letters = "".join(short)
    pattern = re.compile(".*".join(map(re.escape, letters)))
    return bool(letters) and any(pattern.match("".join(full[start:])) for start in range(len(full)))


def _words(name: str) -> tuple[str, ...]:
    """Folded, so that plurals do not matter. A final "id" is a word even in "customerid"."""
    # "status" folds to "statu", and "statuses" to "statuse".
    found = tuple(re.sub("use$", "u", word) for word in words(_WORD_BREAK.sub(" ", name)))
    if (
        len(found) == 1
        and found[0] not in _NOT_CODES
        and (joined := re.fullmatch(r"(.+?)(id|code|num|no|key)", found[0]))
    ):
        return *_words(joined[1]), joined[2]
    return found


def _without(name: tuple[str, ...], affixes: frozenset[str]) -> tuple[str, ...]:
    return tuple(word for word in name if word not in affixes)
