"""Programs, tables and questions as the words that the generator reads, copies and writes."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.column import Kind
from executors.operators import OPERATORS
from executors.parts import Part
from executors.program import MAX_STEPS, Program, Step
from executors.table import Table
from executors.text import TOKEN
from executors.values import spoken
from nlprog.search.graph import Graph

END, UNKNOWN, SILENT = range(3)
"""Ids without a word. An operator is silent: it is read, but cannot be copied."""
_ROLES = _OPERATOR, _HEADER, _COLUMN, _OTHER_COLUMN, _VALUE, _OTHER_VALUE = range(6)
_TAG_SIZES = (len(_ROLES) * 4, 1 + len(OPERATORS), 1 + MAX_STEPS, 1 + 2 * len(Kind) + len(Part))
"""A word's role and place in its phrase, its step's operator, that step's place from the end, and its column's type."""
TAG_COUNT = sum(_TAG_SIZES)
FIRST_ARGUMENT_TAG = 4 * _COLUMN
_FIRST_TAG = tuple(accumulate(_TAG_SIZES[:-1], initial=0))
_OPERATOR_IDS = {name: i for i, name in enumerate(OPERATORS, 1)}
_MIN_TABLES = 4
_MAX_WORDS = 4000
PHRASE_WORDS = 10
_HEADER_WORDS = 3
_HEADERS = 8
_ATTACHED = frozenset("?,.:;%)'-/")


class Source(NamedTuple):
    """What a question is written from."""

    fields: NDArray[np.int64]
    """[words, 6]: the word's id, that of its other grammatical number, and four tags."""
    texts: list[str]
    """Each word as the table spells it, after a space if one comes before it."""


class Lexicon:
    """Common question words have small ids. Any other word has a large one, so that it can still be copied."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: i for i, word in enumerate(words, SILENT + 1)}
        self.size = SILENT + 1 + len(words)
        self._step = lru_cache(maxsize=1 << 14)(self._read_step)
        self._header = lru_cache(maxsize=1 << 14)(self._read_header)

    @classmethod
    def learn(cls, graphs: Iterable[Graph]) -> "Lexicon":
        """The words that are asked about several tables. Rarer ones are names, which must be copied."""
        uses = dict.fromkeys((token.lower(), graph.table) for graph in graphs for token in graph.question.tokens)
        counts, least = Counter(word for word, _ in uses), min(_MIN_TABLES, len({table for _, table in uses}))
        return cls([word for word, count in counts.most_common(_MAX_WORDS) if count >= least])

    def id(self, word: str) -> int:
        return self._ids.get(word) or self.size + zlib.crc32(word.encode(errors="replace"))

    def target(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        return np.array([*(self.id(token.lower()) for token in tokens), END])

    def source(self, program: Program | None, table: Table) -> Source:
        """The program's steps, then the table's other headers. Without a program, it is a language model's input."""
        steps = program.steps if program else ()
        pieces = [self._step(step, len(steps) - i, table) for i, step in enumerate(steps)]
        pieces = pieces or [self._phrase("", _OPERATOR, 0, 0, 0)]
        used = {name for step in steps for name in step.columns}
        pieces += [self._header(table, i) for i, c in enumerate(table.columns[:_HEADERS]) if c.name not in used]
        return _join(pieces)

    def spell(self, choices: Sequence[int], source: Source) -> str:
        """The text of a written question. A choice is a word's id or, past those, a place in `source.fields[:, :2]`."""
        text, previous = "", -2
        for choice in choices:
            position, is_inflected = divmod(choice - self.size, 2)
            word = source.texts[position] if position >= 0 else self.words[choice - SILENT - 1]
            if position >= 0 and is_inflected:
                word = word[: -len(word.lstrip())] + _other_number(word.lstrip())
            if position <= 0 or position != previous + 1:
                word = word.lstrip()
                word = word if word in _ATTACHED or text.endswith(("'", "(", "-", "/")) else f" {word}"
            text, previous = text + word, position
        return text[1:2].upper() + text[2:] if text.startswith(" ") else text

    def _read_step(self, step: Step, from_end: int, table: Table) -> Source:
        operator = _OPERATOR_IDS[step.name]
        columns = [_locate(table, name) for name in step.columns]
        shape = columns[0][1] if columns else 0
        pieces = [self._phrase("", _OPERATOR, operator, from_end, shape)]
        for role, (name, own_shape) in enumerate(columns, _COLUMN):
            pieces.append(self._phrase(name.lower(), role, operator, from_end, own_shape))
        for role, literal in enumerate(step.literals, _VALUE):
            pieces.append(self._phrase(spoken(literal), role, operator, from_end, shape))
        return _join(pieces)

    def _read_header(self, table: Table, position: int) -> Source:
        name, shape = _locate(table, table.columns[position].name)
        return self._phrase(name.lower(), _HEADER, 0, 0, shape, _HEADER_WORDS)

    def _phrase(self, text: str, role: int, operator: int, step: int, shape: int, most: int = PHRASE_WORDS) -> Source:
        text = text[:200].replace("_", " ")
        matches = list(TOKEN.finditer(text))[:most]
        ids = [(self.id(m[0].lower()), self.id(_other_number(m[0].lower()))) for m in matches] or [(SILENT, SILENT)]
        fields = [
            (*pair, 4 * role + 2 * (i == 0) + (i == len(ids) - 1), operator, step, shape) for i, pair in enumerate(ids)
        ]
        texts = [" " * (not m.start() or text[m.start() - 1].isspace()) + m[0] for m in matches]
        return Source(np.add(fields, (0, 0, *_FIRST_TAG)), texts or [""])


def _join(pieces: Sequence[Source]) -> Source:
    return Source(np.concatenate([piece.fields for piece in pieces]), [t for piece in pieces for t in piece.texts])


def _locate(table: Table, name: str) -> tuple[str, int]:
    """The header of a column or of a part's column, and the tag of its type."""
    column, part = table.origin(name)
    if part:
        return column.name, 1 + 2 * len(Kind) + list(Part).index(part)
    return name, 1 + 2 * column.kind + (column is table.label)


def _other_number(word: str) -> str:
    """A plural's singular, and a singular's plural."""
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith("s"):
        return word[:-3] + "y" if word.endswith("ies") else word[:-1]
    return word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeiou" else word + "s"
