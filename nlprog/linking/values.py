"""Which spans of a question could be a filter's value in a database, and on which column."""

import re
from collections.abc import Iterator, Sequence

from executors.language.functions.times import WEEKDAYS
from executors.tables.column import NUMERIC, Column, Kind
from executors.values.types import Bound, Phrase
from nlprog.linking.amounts import for_column
from nlprog.linking.catalog import Item, Purpose
from nlprog.linking.links import Link, LinkKind, Quantity, aliases_in, text_matches, value_links
from nlprog.linking.look_alikes import capitalised_names, without_look_alikes, without_strangers
from nlprog.linking.names import Naming, Strength
from nlprog.linking.periods import Periods
from nlprog.linking.question import STOP_WORDS, Question, Span

_CALENDAR = frozenset(map(str.lower, WEEKDAYS))
_MAX_TEXT_LINKS = 24
_MAX_GUESSES = 6
"""Columns tried for a value that is in no cell."""
_QUOTED = re.compile(r"""(?<!\w)(?:["“]([^"“”]{1,80})["”]|['‘`]([^'‘’]{1,80})['’])(?!\w)""")
_PIECE = re.compile(
    r"(?i)\b(?:letters?|substring|word|string|prefix|character|contain(?:s|ing)?|(?:start|begin|end)\w* (?:with|in))"
    r"(?: (?:the|an?|letter|substring|word|string|character)(?= \w))* (\w+)"
)


def link_values(
    question: Question, mentioned: list[Quantity], items: Sequence[Item], namings: Sequence[Naming]
) -> list[Link]:
    """A link's `column` is a position in `items`. A `Phrase` stands for characters that a cell may hold."""
    columns = [(i, item.column) for i, item in enumerate(items) if item.column]
    aliases, pieces = list(aliases_in(question)), list(_pieces(question))
    values = list(_number_and_date_links(question, _outside_names(mentioned, namings), items))
    texts = [link for i, column in columns for link in _text_links(question, i, column, aliases)]
    texts = without_strangers(question, _without_weaker(without_look_alikes(question, texts), namings), namings)
    texts.sort(key=lambda link: (link.kind, link.span.start - link.span.end, -namings[link.column].strength))
    cells = [link for link in texts if link.kind is LinkKind.VERBATIM_CELL and _holds_codes(items[link.column])]
    values = [v for v in values if not any(v.column == c.column and v.span.bits & c.span.bits for c in cells)]
    links = texts[:_MAX_TEXT_LINKS] + values
    links += [link for i, column in columns for link in _flag_links(i, items[i], namings[i])]

    def likeliest(candidates: list[Link]) -> list[Link]:
        def promise(link: Link) -> tuple[object, ...]:
            return bool(link.rows), namings[link.column].strength, items[link.column].purpose is Purpose.NAME

        return sorted(candidates, key=promise, reverse=True)[:_MAX_GUESSES]

    worded = [(i, column) for i, column in columns if column.kind is not Kind.NUMBER]
    for span, text in pieces:
        links += likeliest([_piece_link(span, text, i, column) for i, column in worded])
    quoted = sum(span.bits for span in {span for span, _ in pieces})
    for span, text in [*pieces, *_names(question, namings, quoted)]:
        if not any(link.kind <= LinkKind.EQUAL_VALUE and link.span.bits & span.bits for link in links):
            links += likeliest([Link(LinkKind.UNKNOWN, span, i, text, 0) for i, column in worded])
    return list(dict.fromkeys(links))


def _holds_codes(item: Item) -> bool:
    """Version 1.10 is not the number 1.1, and AB100 is not CD100."""
    return bool(item.column and item.column.traits and item.column.traits.is_code)


def _outside_names(mentioned: list[Quantity], namings: Sequence[Naming]) -> list[Quantity]:
    """The 2023 of "sales in 2023" is no value if a column is called Sales 2023."""
    names = [naming.tokens for naming in namings if naming.strength >= Strength.SCATTERED]
    return [each for each in mentioned if each.spelled or not any(each.span.bits & name for name in names)]


def _number_and_date_links(question: Question, mentioned: list[Quantity], items: Sequence[Item]) -> Iterator[Link]:
    periods = Periods(question, mentioned)
    for position, item in enumerate(items):
        of_periods = list(periods.links(position, item))
        for link in of_periods:
            if item.column and isinstance(link.literal, Bound) and not link.aspect:
                placed = value_links([Quantity(link.span, link.literal)], position, item.column)
                yield from (each._replace(until=link.until) for each in placed)
            else:
                yield link
        if item.column and item.column.kind in NUMERIC:
            taken = sum({link.span.bits for link in of_periods if item.column.is_clock})
            numbers = [number for number in for_column(question, mentioned, item) if not number.span.bits & taken]
            yield from value_links(numbers, position, item.column)


def _text_links(question: Question, position: int, column: Column, aliases: list[tuple[Span, str]]) -> Iterator[Link]:
    if column.kind is not Kind.TEXT and (column.kind is not Kind.MEASURE or not column.traits):
        return
    for kind, span, literal in text_matches(question, column, aliases):
        if isinstance(literal, str):
            is_alias = kind is LinkKind.SIMILAR_WORD and (span, literal) in aliases
            yield Link(LinkKind.CELL if is_alias else kind, span, position, literal, column.by_value[literal])
        is_part = kind in (LinkKind.PHRASE, LinkKind.WORD)
        if is_part and (piece := _piece_link(span, question.text_of(span), position, column)).rows:
            yield piece._replace(kind=kind)


def _without_weaker(links: list[Link], namings: Sequence[Naming]) -> list[Link]:
    """A whole cell shuts out shorter or looser matches of its words. So does the name of a table or a column."""
    cells = {link.span.bits for link in links if link.kind <= LinkKind.CELL}
    names = 0
    for naming in namings:
        names |= naming.tokens if naming.strength >= Strength.SHADOWED else 0

    def is_weaker(link: Link) -> bool:
        bits, is_loose = link.span.bits, link.kind > LinkKind.CELL
        if is_loose and link.kind is not LinkKind.STOP_WORD and bits & names == bits:
            return True
        return is_loose and not namings[link.column].strength and any(bits & cell == bits for cell in cells)

    return [link for link in links if not is_weaker(link)]


def _flag_links(position: int, item: Item, naming: Naming) -> Iterator[Link]:
    """A column of yes and no is asked about by its name alone."""
    if naming.strength and item.column and item.is_flag:
        span, by_value = Span(naming.positions[0], naming.positions[0] + 1), item.column.by_value
        yield from (Link(LinkKind.SPELLED_VALUE, span, position, value, by_value[value]) for value in item.few_values)


def _pieces(question: Question) -> Iterator[tuple[Span, str]]:
    """Text in quotes, or else after such words as "the letter" or "starts with"."""
    for match in list(_QUOTED.finditer(question.text)) or _PIECE.finditer(question.text):
        group = match.lastindex or 0
        text = match[group].strip().strip("%")
        if text and "\0" not in text and (match.re is _QUOTED or len(text) == 1 or text.lower() not in STOP_WORDS):
            start = match.start(group) + match[group].index(text)
            yield question.span_at(start, start + len(text)), text


def _piece_link(span: Span, text: str, position: int, column: Column) -> Link:
    lowered = text.lower()
    rows = column.by_value.any_of(cell for cell in column.by_value.ascending if lowered in cell.lower())
    return Link(LinkKind.PHRASE if rows else LinkKind.UNKNOWN, span, position, Phrase(text), rows)


def _names(question: Question, namings: Sequence[Naming], quoted: int) -> Iterator[tuple[Span, str]]:
    """Those that are not in quotes, and that are not all names of tables, columns or days."""
    known = quoted | sum(1 << i for i, word in enumerate(question.words) if word in _CALENDAR)
    for naming in namings:
        known |= naming.tokens
    return ((span, question.text_of(span)) for span in capitalised_names(question) if span.bits & ~known)
