"""Programs, tables and questions as the words that the generator reads, copies and writes."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.language.program import Program, Step
from executors.tables.table import Table
from executors.values.printing import spoken
from executors.values.text import TOKEN
from nlprog.dual.prompt_layout import PromptLayout, WordRole
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph

END, UNKNOWN, SILENT = range(3)
"""Ids without a word. An operator is silent: it is read, but cannot be copied."""
_MIN_TABLES = 4
_MAX_WORDS = 4000
PHRASE_WORDS = 10
_HEADER_WORDS = 3
_HEADERS = 8
_ATTACHED = frozenset("?,.:;%)'-/")


class Prompt(NamedTuple):
    """What a question is written from."""

    fields: NDArray[np.int64]
    """[words, 7]: the word's id, that of its other grammatical number, whether it is of an argument, and four tags."""
    texts: list[str]
    """Each word as the table spells it, after a space if one comes before it."""


class Lexicon:
    """Common question words have small ids. Any other word has a large one, so that it can still be copied."""

    def __init__(self, words: Sequence[str], grammar: Grammar) -> None:
        self.words, self.tags = list(words), PromptLayout(grammar.operators)
        self._ids = {word: i for i, word in enumerate(words, SILENT + 1)}
        self.size = SILENT + 1 + len(words)
        self._step = lru_cache(maxsize=1 << 14)(self._read_step)
        self._header = lru_cache(maxsize=1 << 14)(self._read_header)

    @classmethod
    def learn(cls, graphs: Iterable[Graph], grammar: Grammar) -> "Lexicon":
        """The words that are asked about several tables. Rarer ones are names, which must be copied."""
        uses = dict.fromkeys((token.lower(), graph.table) for graph in graphs for token in graph.question.tokens)
        counts, least = Counter(word for word, _ in uses), min(_MIN_TABLES, len({table for _, table in uses}))
        return cls([word for word, count in counts.most_common(_MAX_WORDS) if count >= least], grammar)

    def id(self, word: str) -> int:
        return self._ids.get(word) or self.size + zlib.crc32(word.encode(errors="replace"))

    def target(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        return np.array([*(self.id(token.lower()) for token in tokens), END])

    def prompt(self, program: Program | None, table: Table) -> Prompt:
        """The program's steps, then the table's other headers. Without a program, it is a language model's input."""
        steps = program.steps if program else ()
        pieces = [self._step(step, len(steps) - i, table) for i, step in enumerate(steps)]
        pieces = pieces or [
            self._phrase("", WordRole.OPERATOR, (self.tags.no_operator, self.tags.no_step, self.tags.no_type))
        ]
        used = {name for step in steps for name in step.columns}
        pieces += [self._header(table, i) for i, c in enumerate(table.columns[:_HEADERS]) if c.name not in used]
        return _join(pieces)

    def spell(self, choices: Sequence[int], prompt: Prompt) -> str:
        """The text of a written question. A choice is a word's id or, past those, a place in `prompt.fields[:, :2]`."""
        text, previous = "", -2
        for choice in choices:
            position, is_inflected = divmod(choice - self.size, 2)
            word = prompt.texts[position] if position >= 0 else self.words[choice - SILENT - 1]
            if position >= 0 and is_inflected:
                word = word[: -len(word.lstrip())] + _other_number(word.lstrip())
            if position <= 0 or position != previous + 1:
                word = word.lstrip()
                word = word if word in _ATTACHED or text.endswith(("'", "(", "-", "/")) else f" {word}"
            text, previous = text + word, position
        return text[1:2].upper() + text[2:] if text.startswith(" ") else text

    def _read_step(self, step: Step, from_end: int, table: Table) -> Prompt:
        tags, operator = self.tags, self.tags.operator[step.operator]
        step_tags = operator, tags.steps_from_end[from_end - 1]
        columns = [(table.origin(name)[0].name, tags.type_of(table, name)) for name in step.columns]
        first_type = columns[0][1] if columns else tags.no_type
        pieces = [self._phrase("", WordRole.OPERATOR, (*step_tags, first_type))]
        for role, (header, type_) in zip((WordRole.COLUMN, WordRole.SECOND_COLUMN), columns, strict=False):
            pieces.append(self._phrase(header.lower(), role, (*step_tags, type_)))
        for role, literal in zip((WordRole.VALUE, WordRole.SECOND_VALUE), step.literals, strict=False):
            pieces.append(self._phrase(spoken(literal), role, (*step_tags, first_type)))
        return _join(pieces)

    def _read_header(self, table: Table, position: int) -> Prompt:
        name, tags = table.columns[position].name, self.tags
        return self._phrase(
            name.lower(), WordRole.HEADER, (tags.no_operator, tags.no_step, tags.type_of(table, name)), _HEADER_WORDS
        )

    def _phrase(self, text: str, role: WordRole, tags: tuple[Any, ...], most: int = PHRASE_WORDS) -> Prompt:
        text = text[:200].replace("_", " ")
        matches = list(TOKEN.finditer(text))[:most]
        ids = [(self.id(m[0].lower()), self.id(_other_number(m[0].lower()))) for m in matches] or [(SILENT, SILENT)]
        is_argument = role not in (WordRole.OPERATOR, WordRole.HEADER)
        fields = [
            (*pair, is_argument, self.tags.role[role, int(i == 0), int(i == len(ids) - 1)], *tags)
            for i, pair in enumerate(ids)
        ]
        texts = [f" {m[0]}" if not m.start() or text[m.start() - 1].isspace() else m[0] for m in matches]
        return Prompt(np.array(fields, np.int64), texts or [""])


def _join(pieces: Sequence[Prompt]) -> Prompt:
    return Prompt(np.concatenate([piece.fields for piece in pieces]), [t for piece in pieces for t in piece.texts])


def _other_number(word: str) -> str:
    """A plural's singular, and a singular's plural."""
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith("s"):
        return word[:-3] + "y" if word.endswith("ies") else word[:-1]
    return word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeiou" else word + "s"
