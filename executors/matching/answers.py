"""Right answers, each with its rule for comparing a result with it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeGuard

from executors.matching.items import Item, canonicalize, distinct, normalize, predicted_item, typed_value
from executors.matching.rows import ExpectedRows, Row
from executors.values.printing import render
from executors.values.prose.numbers import NUMBER
from executors.values.types import Denotation, Relation, Value

Items: TypeAlias = str | float | Sequence[str | float | Sequence[str | float | None]]
"""An answer as users write it: one item, a list of items, or a list of rows."""


class Overlap(NamedTuple):
    """Counts of items, or of rows."""

    shared: int
    predicted: int
    expected: int


class Answer(Protocol):
    """A question's right answer, with its benchmark's rule for comparing results with it."""

    def matches(self, denotation: Denotation) -> bool: ...

    def overlap(self, denotation: Denotation) -> Overlap: ...

    def admits(self, value: Value) -> bool:
        """Whether a matching denotation can hold this value. It lets the search skip hopeless outputs."""

    @property
    def written(self) -> list[str | list[str]]:
        """Its items, or its rows, as text."""

    @property
    def is_number(self) -> bool:
        """Whether the answer could be one computed number."""

    @property
    def is_grouped(self) -> bool:
        """Whether the answer is rows."""


class SetAnswer:
    """An answer whose items may come in any order. An item that is a list is a row, and is matched cell by cell.

    `canonical` gives each item's number or date as the official `targetCanon` does. By default it is derived.
    """

    __slots__ = ("_gold", "_rows", "is_grouped", "is_number", "items", "written")

    def __init__(self, items: Sequence[str | Sequence[str]], canonical: Sequence[str] | None = None) -> None:
        self.written = [item if isinstance(item, str) else list(item) for item in items]
        self.items = tuple(item if isinstance(item, str) else _row_text(item) for item in items)
        canonical = [canonicalize(item) for item in self.items] if canonical is None else canonical
        self._gold = distinct(
            Item(normalize(item), typed_value(canon or item)) for item, canon in zip(self.items, canonical, strict=True)
        )
        self.is_grouped = any(not isinstance(item, str) for item in items)
        self._rows = RowsAnswer(as_rows(items)) if self.is_grouped else None
        self.is_number = len(self._gold) == 1 and (
            isinstance(self._gold[0].typed, float) or bool(NUMBER.fullmatch(self._gold[0].text))
        )

    @classmethod
    def of(cls, answer: Items) -> "SetAnswer":
        items = answer if _is_list(answer) else [answer]
        return cls(
            [list(map(_text, item)) if _is_list(item) else _text(item) for item in items if item not in ("", None)]
        )

    def __repr__(self) -> str:
        return f"SetAnswer({list(self.items)})"

    def matches(self, denotation: Denotation) -> bool:
        denotation = _as_items(denotation)
        if self._rows:
            return self._rows.matches(_without_repeated_items(denotation))
        first = denotation[0] if denotation else None
        if first is not None and len(self._gold) == 1 and not self._gold[0].matches(predicted_item(first)):
            return False  # Nearly all of the search's tries end here.
        predicted = distinct(predicted_item(value) for value in denotation if value is not None)
        return len(predicted) == len(self._gold) and all(any(map(gold.matches, predicted)) for gold in self._gold)

    def matches_text(self, items: Sequence[str]) -> bool:
        """For a prediction file, in which a row is one item: its label, a space and its figure."""
        if not self._rows:
            return self.matches(tuple(items))
        whole = {" ".join(" ".join(row).split()): tuple(row) for row in as_rows(self.written)}
        return self._rows.matches(tuple(whole.get(item) or tuple(item.rsplit(" ", 1)) for item in items))

    def overlap(self, denotation: Denotation) -> Overlap:
        denotation = _as_items(denotation)
        if self._rows:
            return self._rows.overlap(_without_repeated_items(denotation))
        predicted = distinct(predicted_item(value) for value in denotation if value is not None)
        found = sum(any(map(gold.matches, predicted)) for gold in self._gold)
        return Overlap(min(found, len(predicted)), len(predicted), len(self._gold))

    def admits(self, value: Value) -> bool:
        return value is None or any(map(predicted_item(value).matches, self._gold))


class RowsAnswer:
    """Rows that must all be there, each as often as here and, if they are `ordered`, in this order."""

    is_grouped, is_number = True, False

    def __init__(self, rows: Sequence[Row], *, ordered: bool = False, as_set: bool = False) -> None:
        """With `as_set`, repeats count for nothing, here or in a result."""
        self._as_set = as_set
        self._given = self._prepared(rows)
        self._rows = ExpectedRows(self._given, ordered=ordered)

    def _prepared(self, items: Sequence[Any]) -> Sequence[Row]:
        return list(dict.fromkeys(map(tuple, as_rows(items)))) if self._as_set else as_rows(items)

    @property
    def written(self) -> list[str | list[str]]:
        return [list(map(_text, row)) for row in self._given]

    def matches(self, denotation: Sequence[Any]) -> bool:
        rows = self._prepared(denotation)
        return len(rows) == len(self._rows) == self._rows.count_shared(rows)

    def overlap(self, denotation: Sequence[Any]) -> Overlap:
        rows = self._prepared(denotation)
        return Overlap(self._rows.count_shared(rows), len(rows), len(self._rows))

    def admits(self, value: Value) -> bool:
        return True


def as_rows(items: Any) -> list[Row]:
    """A lone item is a row of one cell."""
    return [item if _is_list(item) else [item] for item in (items if _is_list(items) else [items])]


def _is_list(item: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(item, list | tuple)


def _as_items(denotation: Denotation) -> Denotation:
    """A relation of one column is a list of items."""
    is_a_list = type(denotation) is Relation and len(denotation.headers) == 1
    return tuple(row[0] for row in denotation) if is_a_list else denotation  # type: ignore[index]


def _without_repeated_items(denotation: Denotation) -> Denotation:
    if denotation and isinstance(denotation[0], tuple):
        return denotation
    return tuple(value for value in dict.fromkeys(denotation) if value is not None)


def _text(item: Any) -> str:
    if isinstance(item, bool):
        return "yes" if item else "no"
    return render(item) if item is None or isinstance(item, float) else str(item)


def _row_text(row: Sequence[str]) -> str:
    """A row as one text, by which a resumed run knows its answers."""
    return "\t".join([*row[:1], *map(canonicalize, row[1:])])
