"""A question as tokens, and where it mentions a table's headers."""

import unicodedata
from bisect import bisect_left, bisect_right
from enum import IntEnum
from typing import NamedTuple

from executors.errors import InputError
from executors.text import TOKEN, fold, words

MAX_TOKENS = 200
MIN_PREFIX = 4

STOP_WORDS = frozenset(
    words(
        """a an the of in on at to for from by with as and or but is are was were be been being do does did has have had
        what which who whom whose when where how why that this these those it its he she his her they their them there
        i me you not no many much than then s t"""
    )
)


class Span(NamedTuple):
    """Tokens from `start` up to, but not including, `end`."""

    start: int
    end: int

    @property
    def bits(self) -> int:
        return (1 << self.end) - (1 << self.start)


class Mention(IntEnum):
    """How much of a header the question holds."""

    NONE = 0
    PREFIX = 1
    PART = 2
    WHOLE = 3


class Question:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        matches = list(TOKEN.finditer(self.text))
        if not 0 < len(matches) <= MAX_TOKENS:
            raise InputError(f"a question has 1 to {MAX_TOKENS} words and signs, not {len(matches)}")
        self.tokens = [match[0] for match in matches]
        self.words = [fold(token) for token in self.tokens]
        """Each token, folded; "" for punctuation."""
        self._starts = [match.start() for match in matches]

    def span_at(self, start: int, end: int) -> Span:
        """The tokens that cover these characters."""
        return Span(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))

    def text_of(self, span: Span) -> str:
        return self.text[self._starts[span.start] : self._starts[span.end - 1] + len(self.tokens[span.end - 1])]

    def mention(self, header: str) -> tuple[Mention, list[int]]:
        """How well the question names this header, and with which tokens."""
        wanted = set(words(header))
        wanted = wanted - STOP_WORDS or wanted - {"a"}
        if exact := [i for i, word in enumerate(self.words) if word in wanted]:
            return Mention.WHOLE if wanted.issubset(self.words) else Mention.PART, exact
        stems = tuple(word[:MIN_PREFIX] for word in wanted if len(word) > 2)
        loose = [i for i, word in enumerate(self.words) if word.startswith(stems) and word not in STOP_WORDS]
        return Mention.PREFIX if loose else Mention.NONE, loose
