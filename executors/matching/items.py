"""Matching an answer's items, by the rules of WikiTableQuestions' official evaluator (Pasupat and Liang 2015)."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from executors.values.printing import render
from executors.values.prose.dates import DATE_PATTERNS, date_of
from executors.values.prose.numbers import NUMBER, number_of
from executors.values.text import strip_accents
from executors.values.types import Value

TOLERANCE = 1e-6
_ASCII = str.maketrans("‘’´`“”‐‑‒–—−", "''''\"\"------")
_DIGIT_NOTE = re.compile(r"\[\d+\]")
_UNIT = re.compile(r"(?:st|nd|rd|th|%|k?m|kg)?(?: [a-z]+\.?)?(?: \([a-z ]+\))?", re.IGNORECASE)


class Item(NamedTuple):
    text: str
    typed: float | tuple[int, ...] | None
    """A number, a date with -1 for unknown parts, or None for mere text."""

    def matches(self, other: "Item") -> bool:
        if self.text == other.text:
            return True
        if isinstance(self.typed, float) and isinstance(other.typed, float):
            return abs(self.typed - other.typed) < TOLERANCE
        return self.typed is not None and self.typed == other.typed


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


def typed_value(text: str) -> float | tuple[int, ...] | None:
    if "_" in text:  # Python 3 reads 1_0 as ten; the official evaluator's Python 2 does not.
        return None
    try:
        number = float(text)
    except ValueError:
        return _typed_date(text)
    if not math.isfinite(number):
        return None
    return float(int(number)) if abs(number - round(number)) < TOLERANCE else number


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
def predicted_item(value: Value) -> Item:
    text = render(value)
    return Item(text if isinstance(value, float) else normalize(text), typed_value(text))


def distinct(items: Iterable[Item]) -> list[Item]:
    kept: dict[object, Item] = {}
    for item in items:
        kept.setdefault(item.text if item.typed is None else item.typed, item)
    return list(kept.values())
