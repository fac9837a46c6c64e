"""A question as tokens, and where it mentions a table's headers."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from enum import IntEnum
from typing import NamedTuple

from executors.values.text import fold, words
from nlprog.data.questions import question_tokens
from nlprog.linking.aliases import MIN_PREFIX, abbreviates
from nlprog.linking.cues import Cues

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
    """A word that starts the same, or that the header abbreviates."""
    PART = 2
    WHOLE = 3


class Question:
    def __init__(self, text: str, cues: Cues) -> None:
        self.text = unicodedata.normalize("NFC", text)
        matches = question_tokens(self.text)
        self.tokens = [match[0] for match in matches]
        self.words = [fold(token) for token in self.tokens]
        """Each token, folded; "" for punctuation."""
        self.cues = cues.find(self.tokens)
        """Where each operator or part of a cell is suggested, if it is."""
        self._cue_words = cues.words
        self._starts = [match.start() for match in matches]

    def is_plain(self, word: str) -> bool:
        """Whether a folded word belongs to the wording of questions, and so is unlikely to name a cell."""
        return word in STOP_WORDS or word in self._cue_words

    def span_at(self, start: int, end: int) -> Span:
        """The tokens that cover these characters."""
        return Span(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))

    def text_of(self, span: Span) -> str:
        return self.text[self._starts[span.start] : self._starts[span.end - 1] + len(self.tokens[span.end - 1])]

    def mention(self, header: str) -> tuple[Mention, list[int]]:
        """How well the question names this header, and with which tokens."""
        wanted = set(words(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", header)))
        wanted = wanted - STOP_WORDS or wanted - {"a"}
        if exact := [i for i, word in enumerate(self.words) if word in wanted]:
            return Mention.WHOLE if wanted.issubset(self.words) else Mention.PART, exact
        stems = tuple(word[:MIN_PREFIX] for word in wanted if len(word) > 2)
        content = [(i, word) for i, word in enumerate(self.words) if word.isalpha() and word not in STOP_WORDS]
        loose = [i for i, word in content if word.startswith(stems)]
        if not loose and len(header) <= 4 and (short := "".join(words(header))).isalpha():
            initials = "".join(word[0] for _, word in content)
            at = initials.find(short) if len(short) > 1 else -1
            loose = [i for i, _ in content[at : at + len(short)] if at >= 0]
            loose = loose or [i for i, word in content if abbreviates(short, self.tokens[i].lower())]
        return Mention.PREFIX if loose else Mention.NONE, loose
