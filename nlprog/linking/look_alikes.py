"""Cells that only resemble what a question names. They get no link, so that no program can take them for it."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from executors.values.text import words
from executors.values.types import Phrase
from nlprog.linking.links import Link, LinkKind
from nlprog.linking.names import Naming
from nlprog.linking.question import STOP_WORDS, Question, Span

_WHOLE = (LinkKind.VERBATIM_CELL, LinkKind.CELL, LinkKind.STOP_WORD)
_LOOSE = (LinkKind.PHRASE, LinkKind.WORD, LinkKind.SIMILAR_WORD)
_CODE = re.compile(r"[A-Z]+-\d*")
_SURE_OF_A_SLIP = 6
"""Letters."""


def without_look_alikes(question: Question, links: list[Link]) -> list[Link]:
    """A cell that is typed to the letter shuts out the others there: B+ is not B or B-, and Adam is not Adams."""
    typed = [link for link in links if link.kind in _WHOLE and _is_typed(link, question)]

    def is_look_alike(link: Link) -> bool:
        rivals = [other for other in typed if other.column == link.column and link.span.bits & ~other.span.bits == 0]
        rivals = [other for other in rivals if str(other.literal) in question.text] or rivals
        return bool(rivals) and link not in rivals

    return [link for link in links if not is_look_alike(link)]


def _is_typed(link: Link, question: Question) -> bool:
    """Whether its cell stands at its span, in any case, and not as a part of a longer word or code."""
    whole = rf"(?<![\w.]){re.escape(str(link.literal))}(?![+#]|-(?!\w)|\.?\w)"
    found = re.finditer(whole, question.text, re.IGNORECASE)
    return any(question.span_at(*match.span()).bits & link.span.bits for match in found)


def capitalised_names(question: Question) -> Iterator[Span]:
    """Runs of capitalised words that start no sentence. In a question that is all capitalised, case says nothing."""
    tokens, start = [*question.tokens, "."], None
    long_words = [token for token in tokens[1:] if token.isalpha() and token.lower() in STOP_WORDS - {"i", "a"}]
    if question.text.isupper() or (long_words[1:] and all(word[0].isupper() for word in long_words)):
        return
    for i, token in enumerate(tokens):
        if token[0].isupper() and i and tokens[i - 1] not in ".?!:" and token != "I":
            start = i if start is None else start
        elif start is not None and not (token != "." and _CODE.fullmatch(question.text_of(Span(start, i + 1)))):
            yield Span(start, i)
            start = None


def without_strangers(question: Question, links: list[Link], namings: Sequence[Naming]) -> list[Link]:
    """A name is a cell's only if each of its words is, or is a slip away: Pelican Glass is not Corvid Glass.

    A short name that stands alone must be spelled as it is there, since Maria is not Mario.
    """
    known = sum({link.span.bits for link in links if link.kind <= LinkKind.CELL})
    for naming in namings:
        known |= naming.tokens
    names, kept = list(capitalised_names(question)), []
    for link in links:
        name = next((name for name in names if name.bits & link.span.bits), None)
        if not name or link.kind not in _LOOSE:
            kept.append(link)
            continue
        own = words(link.literal.text if isinstance(link.literal, Phrase) else str(link.literal))
        said = [question.words[i] for i in range(*name) if link.span.bits >> i & 1 or not known >> i & 1]
        slips = [word for word in said if word not in own and not question.is_plain(word)]
        is_short = len(said) == 1 and len(said[0]) < _SURE_OF_A_SLIP
        if not slips:
            kept.append(link)
        elif not is_short and all(_is_a_slip(word, own) for word in slips):
            span = Span(min(name.start, link.span.start), max(name.end, link.span.end)) if said[1:] else link.span
            kept.append(link._replace(kind=LinkKind.SIMILAR_WORD, span=span))
    return kept


def _is_a_slip(word: str, others: Sequence[str]) -> bool:
    return any(OSA.distance(word, other) <= 1 + (len(word) > 8) or word.startswith(other) for other in others)
