"""Linking: which spans of a question could be a filter's value, and on which column."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from executors.tables.column import Column, Kind, kinds_taking, spaced
from executors.tables.parts import Part
from executors.tables.table import Table
from executors.values.prose.dates import date_of, find_dates
from executors.values.prose.numbers import NUMBER, number_of
from executors.values.text import NUMBER_WORDS, words
from executors.values.types import Bound, Date, Literal, Phrase
from nlprog.linking.aliases import MAX_ALIAS_WORDS, cells_named, other_names, similar_word
from nlprog.linking.question import STOP_WORDS, Question, Span

MAX_TEXT_LINKS = 14
MAX_VALUES = 6
MAX_UNKNOWN_SPANS = 2

_IMPLIED_NUMBERS = {"no": 0, "any": 0, "never": 0, "without": 0, "once": 1, "twice": 2}
_DECADE = re.compile(r"\b(1\d|20)?(\d0)['’]?s\b", re.ASCII)
_FILTERED_PARTS = (Part.GAP, Part.YEARS)


class LinkKind(IntEnum):
    """How a span matches its column, from the most trustworthy way to the least."""

    VERBATIM_CELL = 0
    CELL = 1
    EQUAL_VALUE = 2
    PHRASE = 3
    WORD = 4
    SIMILAR_WORD = 5
    VALUE_IN_RANGE = 6
    VALUE_OUT_OF_RANGE = 7
    SPELLED_VALUE = 8
    STOP_WORD = 9
    UNKNOWN = 10
    """The span is in no cell of the table."""


class Aspect(IntEnum):
    """What a filter reads of a date, if not the date itself."""

    WEEKDAY = 1
    TIME_OF_DAY = 2
    """In hours, with their fraction."""


class Link(NamedTuple):
    kind: LinkKind
    span: Span
    column: int
    literal: Literal
    rows: int
    """The rows that match."""
    part: Part | None = None
    until: Bound | None = None
    """Where a decade or another period ends; `literal` is where it begins."""
    aspect: Aspect | None = None


class Quantity(NamedTuple):
    """A number, date or decade in the question."""

    span: Span
    value: Bound
    spelled: bool = False
    until: float | None = None


def link(question: Question, mentioned: list[Quantity], table: Table, *, whole_cells: bool) -> list[Link]:
    """Every candidate value, in question order. With `whole_cells`, text links only to cells quoted in full."""
    texts: list[Link] = []
    values: list[Link] = []
    names = [] if whole_cells else list(aliases_in(question))
    for position, column in enumerate(table.columns):
        found = list(value_links(mentioned, position, column))
        values += found
        for part in _FILTERED_PARTS if mentioned and not whole_cells else ():
            if derived := table.parts[position].get(part):
                values += [link._replace(part=part) for link in value_links(mentioned, position, derived)]
        if column.kind is not Kind.NUMBER:
            taken = {(link.span, link.rows) for link in found}
            for kind, span, literal in text_matches(question, column, names, whole_cells=whole_cells):
                rows = column.matching(literal) & table.body
                if rows and (span, rows) not in taken:
                    texts.append(Link(kind, span, position, literal, rows))
    texts.sort(key=lambda link: (link.kind, link.span.start - link.span.end))
    links = texts[:MAX_TEXT_LINKS] + values
    if not whole_cells:
        for span in _unknown_spans(question, table, links):
            links += [
                Link(LinkKind.UNKNOWN, span, position, Phrase(question.text_of(span)), 0)
                for position, column in enumerate(table.columns)
                if column.kind is Kind.TEXT
            ]
    return sorted(links, key=lambda link: link.span)


def quantities(question: Question) -> list[Quantity]:
    found, taken = [], set()
    for match in find_dates(question.text):
        found.append(Quantity(question.span_at(*match.span()), date := date_of(match)))
        if date.day:
            taken |= set(range(*match.span())) - {match.start("year")}
    for match in _DECADE.finditer(question.text):
        start = int((match[1] or ("20" if match[2] < "30" else "19")) + match[2])
        until = start + (99 if start % 100 == 0 and start < 2000 else 9)
        found.append(Quantity(question.span_at(*match.span()), float(start), until=float(until)))
        taken.add(match.start())
    for match in NUMBER.finditer(question.text):
        if match.start() not in taken:
            found.append(Quantity(question.span_at(*match.span()), number_of(match)))
    for i, token in enumerate(map(str.lower, question.tokens)):
        if (number := NUMBER_WORDS.get(token, _IMPLIED_NUMBERS.get(token))) is not None:
            found.append(Quantity(Span(i, i + 1), float(number), spelled=True))
    return found[:MAX_VALUES]


def value_links(mentioned: list[Quantity], position: int, column: Column) -> Iterator[Link]:
    for span, value, spelled, last_year in mentioned:
        until: Bound | None = last_year
        if column.kind is Kind.DATE:
            has_years = any(date.year for date in column.by_key.ascending[-1:])
            if isinstance(value, Date):
                value = value if has_years else Date(0, value.month, value.day)
            elif has_years and isinstance(value, float) and value.is_integer() and 1000 <= value < 3000:
                value, until = Date(int(value)), last_year and Date(int(last_year))
        if column.kind not in kinds_taking(value):
            continue
        index, key = column.ordering(value)
        if spelled:
            kind = LinkKind.SPELLED_VALUE
        elif index[key]:
            kind = LinkKind.EQUAL_VALUE
        elif index.ascending and index.ascending[0] < key < index.ascending[-1]:
            kind = LinkKind.VALUE_IN_RANGE
        else:
            kind = LinkKind.VALUE_OUT_OF_RANGE
        yield Link(kind, span, position, value, index[key] & column.body, until=until)


def text_matches(
    question: Question, column: Column, names: list[tuple[Span, str]], *, whole_cells: bool = False
) -> list[tuple[LinkKind, Span, Literal]]:
    """The spans that match the column's text, as they stand or else by one of their other `names`."""
    matches = list(_word_matches(question, column, whole_cells))
    for span, name in names:
        if not any(span.bits & other.bits for _, other, _ in matches) and (cells := cells_named(name, column)):
            matches.append((LinkKind.SIMILAR_WORD, span, cells[0] if len(cells) == 1 else Phrase(name)))
    return matches


def _word_matches(question: Question, column: Column, whole_cells: bool) -> Iterator[tuple[LinkKind, Span, Literal]]:
    positions = [i for i, word in enumerate(question.words) if word]
    folded = [question.words[i] for i in positions]
    lowered = question.text.lower()
    initials = {} if whole_cells else column.cells_by_initials
    covered = 0
    for start, word in enumerate(folded):
        end, cells = start, []
        while end < len(folded) and (longer := column.containing(folded[start : end + 1])):
            end, cells = end + 1, longer
            span = Span(positions[start], positions[end - 1] + 1)
            text = spaced(folded[start:end])
            for cell in cells:
                if column.spaced_words[cell] == text:
                    kind = LinkKind.VERBATIM_CELL if cell.lower() in lowered else LinkKind.CELL
                    yield LinkKind.STOP_WORD if STOP_WORDS.issuperset(folded[start:end]) else kind, span, cell
        if whole_cells:
            continue
        content = sum(word not in STOP_WORDS for word in folded[start:end])
        if end > covered and content:
            if any(column.spaced_words[cell] != text for cell in cells):
                literal = cells[0] if len(cells) == 1 else Phrase(question.text_of(span))
                yield LinkKind.PHRASE if content > 1 else LinkKind.WORD, span, literal
        elif not cells and not question.is_plain(word) and (similar := similar_word(word, column)):
            cells = column.cells_by_word[similar]
            literal = cells[0] if len(cells) == 1 else Phrase(similar)
            if column.matching(literal):  # Folding a folded word can change it again.
                yield LinkKind.SIMILAR_WORD, Span(positions[start], positions[start] + 1), literal
        elif not cells and word in initials and not question.is_plain(word):
            yield LinkKind.SIMILAR_WORD, Span(positions[start], positions[start] + 1), initials[word]
        covered = max(covered, end)
    for i, token in enumerate(question.tokens):
        if not question.words[i] and column.by_value[token] and token != "?":
            yield LinkKind.STOP_WORD, Span(i, i + 1), token


def aliases_in(question: Question) -> Iterator[tuple[Span, str]]:
    """Each short span's aliases, the longest spans first."""
    for size in range(MAX_ALIAS_WORDS, 0, -1):
        for start in range(len(question.words) - size + 1):
            folded = question.words[start : start + size]
            if all(folded) and not STOP_WORDS.intersection(folded):
                for name in other_names(question.tokens[start : start + size], folded):
                    yield Span(start, start + size), name


def _unknown_spans(question: Question, table: Table, links: list[Link]) -> list[Span]:
    """Runs of words that nothing in the table explains. Capitalised ones are names; failing those, any run may be."""
    in_headers = {word for column in table.columns for word in words(column.name)}
    linked = {i for link in links if link.kind < LinkKind.SPELLED_VALUE for i in range(*link.span)}
    free = [
        word.isalpha() and not (question.is_plain(word) or word in in_headers or i in linked)
        for i, word in enumerate(question.words)
    ]
    named = [is_free and i > 0 and question.tokens[i][0].isupper() for i, is_free in enumerate(free)]
    chosen = named if any(named) else free
    runs = [list(run) for keep, run in groupby(range(len(chosen)), chosen.__getitem__) if keep]
    runs.sort(key=lambda run: (-len(run), -run[0]))
    return [Span(run[0], run[-1] + 1) for run in runs[:MAX_UNKNOWN_SPANS]]
