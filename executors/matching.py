"""Answer matching by the rules of WikiTableQuestions' official evaluator (Pasupat and Liang 2015)."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeAlias

from executors.values.dates import DATE_PATTERNS, date_of
from executors.values.numbers import NUMBER, number_of
from executors.values.printing import render
from executors.values.text import strip_accents
from executors.values.types import Denotation, Value

_TOLERANCE = 1e-6
_ASCII = str.maketrans("‘’´`“”‐‑‒–—−", "''''\"\"------")
_DIGIT_NOTE = re.compile(r"\[\d+\]")
_UNIT = re.compile(r"(?:st|nd|rd|th|%|k?m|kg)?(?: [a-z]+\.?)?(?: \([a-z ]+\))?", re.IGNORECASE)

Items: TypeAlias = str | float | Sequence[str | float | Sequence[str | float | None]]
"""An answer as users write it: one item, a list of items, or a list of rows."""


class Answer(Protocol):
    """A question's right answer, with its benchmark's rule for comparing results with it."""

    def matches(self, denotation: Denotation) -> bool: ...

    def admits(self, value: Value) -> bool:
        """Whether a matching denotation can hold this value. It lets the search skip hopeless outputs."""

    @property
    def is_number(self) -> bool:
        """Whether the answer could be one computed number."""

    @property
    def is_grouped(self) -> bool:
        """Whether the answer is a two-column result."""


class _Item(NamedTuple):
    text: str
    typed: float | tuple[int, ...] | None
    """A number, a date with -1 for unknown parts, or None for mere text."""

    def matches(self, other: "_Item") -> bool:
        if self.text == other.text:
            return True
        if isinstance(self.typed, float) and isinstance(other.typed, float):
            return abs(self.typed - other.typed) < _TOLERANCE
        return self.typed is not None and self.typed == other.typed


class SetAnswer:
    """An answer whose items may come in any order.

    An item that is a list is a row of a grouped result.
    `canonical` gives each item's number or date as the official `targetCanon` does. By default it is derived.
    """

    __slots__ = ("_gold", "is_grouped", "is_number", "items")

    def __init__(self, items: Sequence[str | Sequence[str]], canonical: Sequence[str] | None = None) -> None:
        self.items = tuple(item if isinstance(item, str) else _row_text(item) for item in items)
        canonical = [canonicalize(item) for item in self.items] if canonical is None else canonical
        self._gold = _distinct(
            _Item(normalize(item), _typed(canon or item)) for item, canon in zip(self.items, canonical, strict=True)
        )
        self.is_grouped = any(not isinstance(item, str) for item in items)
        self.is_number = len(self._gold) == 1 and (
            isinstance(self._gold[0].typed, float) or bool(NUMBER.fullmatch(self._gold[0].text))
        )

    @classmethod
    def of(cls, answer: Items) -> "SetAnswer":
        items = [answer] if isinstance(answer, str | int | float) else answer
        return cls([_text(i) if isinstance(i, str | int | float) else list(map(_text, i)) for i in items if i != ""])

    def __repr__(self) -> str:
        return f"SetAnswer({list(self.items)})"

    def matches(self, denotation: Denotation) -> bool:
        first = denotation[0] if denotation else None
        if first is not None and len(self._gold) == 1 and not self._gold[0].matches(_predicted(first)):
            return False  # Nearly all of the search's tries end here.
        predicted = _distinct(_predicted(value) for value in denotation if value is not None)
        return len(predicted) == len(self._gold) and all(any(map(gold.matches, predicted)) for gold in self._gold)

    def admits(self, value: Value) -> bool:
        return value is None or any(map(_predicted(value).matches, self._gold))


def normalize(text: str) -> str:
    text, before = strip_accents(text).translate(_ASCII), None
    while text != before:
        before = text
        text = _strip_asides(_strip_notes(text.strip()).strip()).strip()
        if len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1]:
            text = text[1:-1]
    return " ".join(text.removesuffix(".").split()).lower()


def canonicalize(text: str) -> str:
    """The number or date that an answer such as "17 years" or "May 3, 2001" stands for, else the text."""
    text = text.strip()
    for pattern in DATE_PATTERNS:
        if date := pattern.fullmatch(text):
            return "-".join(str(part or "xx") for part in date_of(date))
    number = NUMBER.match(text)
    if number and not number["clock"] and _UNIT.fullmatch(text, number.end()):
        return render(number_of(number))
    return text


def _text(item: str | float | None) -> str:
    if isinstance(item, bool):
        return "yes" if item else "no"
    return str(item) if isinstance(item, int) else render(item)


def _row_text(row: Sequence[str]) -> str:
    """A grouped result's row as `render` would print it, however its figure is spelled."""
    figures = (canonicalize(cell) for cell in row[1:])
    return "\t".join([*row[:1], *figures])


def _strip_notes(text: str) -> str:
    """Drop one trailing footnote mark or bracketed note. A note that opens the text stays unless it is all digits."""
    if text.endswith("]") and not _DIGIT_NOTE.fullmatch(text):
        start = text.find("[", max(text.rfind("]", 0, -1), 1))
        return text if start < 0 else text[:start]
    return "" if text.endswith("]") else text.rstrip("•♦†‡*#+")


def _strip_asides(text: str) -> str:
    """Drop one trailing parenthesis that follows a space."""
    start = text.find(" (", max(text.rfind(")", 0, -1), 1)) if text.endswith(")") else -1
    return text if start < 0 else text[:start]


def _typed(text: str) -> float | tuple[int, ...] | None:
    if "_" in text:  # Python 3 reads 1_0 as ten; the official evaluator's Python 2 does not.
        return None
    try:
        number = float(text)
    except ValueError:
        return _typed_date(text)
    if not math.isfinite(number):
        return None
    return float(int(number)) if abs(number - round(number)) < _TOLERANCE else number


def _typed_date(text: str) -> float | tuple[int, ...] | None:
    parts = text.lower().split("-")
    try:
        year, month, day = (
            -1 if part == "xx" or (part, i) == ("xxxx", 0) else int(part) for i, part in enumerate(parts)
        )
    except ValueError:
        return None
    if month == day == -1:
        return None if year == -1 else float(year)
    return (year, month, day) if month in (-1, *range(1, 13)) and day in (-1, *range(1, 32)) else None


@lru_cache(maxsize=1 << 16, typed=True)
def _predicted(value: Value) -> _Item:
    text = render(value)
    return _Item(text if isinstance(value, float) else normalize(text), _typed(text))


def _distinct(items: Iterable[_Item]) -> list[_Item]:
    kept: dict[object, _Item] = {}
    for item in items:
        kept.setdefault(item.text if item.typed is None else item.typed, item)
    return list(kept.values())
