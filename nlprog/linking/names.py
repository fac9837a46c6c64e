"""Where a question names a database's tables and columns."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from nlprog.linking.aliases import MIN_PREFIX, abbreviates
from nlprog.linking.catalog import Item, plain_name
from nlprog.linking.question import STOP_WORDS, Question

_YEAR = re.compile(r"(19|20)\d\d")
_VOWEL = re.compile("[aeiou]")


class Strength(IntEnum):
    """How well a question names an item. A stored model knows these names: never rename one."""

    NONE = 0
    PREFIX = 1
    """A word starts as one of its words does, or is abbreviated by one."""
    PART = 2
    SHADOWED = 3
    """All its words, but only inside a longer name, as "name" is in "song name"."""
    SCATTERED = 4
    """All its words, or all but those of its table's name."""
    PHRASE = 5


class Naming(NamedTuple):
    strength: Strength = Strength.NONE
    tokens: int = 0
    """Those that name it, as bits."""

    @property
    def positions(self) -> list[int]:
        return [i for i in range(self.tokens.bit_length()) if self.tokens >> i & 1]


def find_names(question: Question, items: Sequence[Item]) -> list[Naming]:
    at: dict[str, int] = {}
    for i, word in enumerate(question.words):
        for form in _forms(word):
            at[form] = at.get(form, 0) | 1 << i
    content = [(i, word) for i, word in enumerate(question.words) if word and word not in STOP_WORDS]
    phrases = [_as_typed(item, question) or _phrases(item.words, content) for item in items]
    longer = {bits for found in phrases for bits in found if bits & (bits - 1)}
    table_words = {item.table: item.words for item in items if item.column is None}
    namings = []
    for item, found in zip(items, phrases, strict=True):
        if found:
            clear = [bits for bits in found if not any(bits != other and bits & other == bits for other in longer)]
            namings.append(Naming(Strength.PHRASE if clear else Strength.SHADOWED, _union(clear or found)))
        else:
            namings.append(_loose_naming(item, table_words[item.table] if item.column else (), at))
    return namings


def _forms(word: str) -> list[str]:
    """The header spend_fy23 is named by FY23, and by 2023."""
    return [word, word[2:]] if _YEAR.fullmatch(word) else [word, *plain_name(word).split()]


def _as_typed(item: Item, question: Question) -> list[int]:
    """Where a header such as UnitPrice or 2ndShift is copied as it stands."""
    name = item.column.name if item.column else ""
    if name.lower() == item.caption or name.lower() not in question.text.lower() or not name:
        return []
    found = re.finditer(rf"(?<!\w){re.escape(name)}s?(?!\w)", question.text, re.IGNORECASE)
    return [question.span_at(*match.span()).bits for match in found]


def _phrases(name: tuple[str, ...], content: list[tuple[int, str]]) -> list[int]:
    """Each place where the words stand in a row, as bits. Stop words between them do not count."""
    runs = (content[start : start + len(name)] for start, (_, word) in enumerate(content) if name and word == name[0])
    return [sum(1 << i for i, _ in run) for run in runs if tuple(word for _, word in run) == name]


def _loose_naming(item: Item, table_words: tuple[str, ...], at: dict[str, int]) -> Naming:
    own = [word for word in item.words if word not in table_words] or list(item.words)
    exact = _union([at.get(word, 0) for word in own if word not in STOP_WORDS])
    if exact and all(word in at for word in own):
        return Naming(Strength.SCATTERED, _union([at.get(word, 0) for word in item.words]))
    stems = tuple(word[:MIN_PREFIX] for word in own if len(word) > 2 and word not in at)
    shorts = [word for word in own if 2 < len(word) <= MIN_PREFIX and word not in at and not _VOWEL.search(word, 1)]

    def is_similar(word: str) -> bool:
        is_cut_short = len(word) > 2 and any(full.startswith(word) for full in own)
        return word.startswith(stems) or is_cut_short or any(abbreviates(short, word) for short in shorts)

    similar = _union([bits for word, bits in at.items() if word and word not in STOP_WORDS and is_similar(word)])
    if exact:
        return Naming(Strength.PART, exact | similar)
    return Naming(Strength.PREFIX, similar) if similar else Naming()


def _union(sets: list[int]) -> int:
    bits = 0
    for each in sets:
        bits |= each
    return bits
