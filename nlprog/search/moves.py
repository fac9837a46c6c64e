"""The moves on offer. An operator's follow from its parameters' types: each function here fills some of those."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import Any

from executors.language.declaration import Cardinal, Ordinal, Rank
from executors.language.operator import Operator
from executors.language.operators.shared import PERIODS, has_repeats
from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.parts import Part
from executors.tables.table import Table
from executors.values.types import Bound, Date, Literal
from nlprog.linking.links import Link, LinkKind, Quantity
from nlprog.linking.question import Mention, Question, Span
from nlprog.search.grammar import Grammar
from nlprog.search.move import Move, Place, make_move
from nlprog.support.caches import table_cache

_MAX_PAIRS = 12
_MAX_COLUMNS = 4
"""Columns tried in each place of an operator that takes two."""
_MAX_RANK = 20
_ALTERNATIVES = frozenset(
    """more less fewer above below before after higher lower longer shorter older younger earlier later greater larger
    smaller bigger better worse faster slower taller over under win lose won lost true false increase
    decrease""".split()
)


@table_cache(1 << 15)
def table_moves(table: Table, grammar: Grammar) -> list[Move]:
    """The selections and outputs that need no question. Questions on one table share the list."""
    moves = []
    places = _places(table, () if grammar.plain_select else grammar.parts)
    for operator in _taking(grammar, ()):
        if not operator.columns and _suits(operator, table):
            moves.append(make_move(operator, table))
        elif len(operator.columns) == 1:
            moves += [make_move(operator, table, [place]) for place in places if _fits(operator, place)]
    return moves


def filter_moves(links: list[Link], table: Table, grammar: Grammar) -> Iterator[Move]:
    """Every filter that the links can fill, whether or not any row passes it."""
    of_value, of_bound = _taking(grammar, (Literal,)), _taking(grammar, (Bound,))
    of_values, of_range = _taking(grammar, (Literal, Literal)), _taking(grammar, (Bound, Bound))
    of_unknown_words = [operator for operator in of_value if not operator.negates]

    def filters(operators: Sequence[Operator], chosen: Sequence[Link], *literals: Literal) -> Iterator[Move]:
        first = chosen[0]
        column = table.parts[first.column][first.part] if first.part else table.columns[first.column]
        places, spans = [Place(first.column, first.part, column)], tuple(sorted(link.span for link in chosen))
        kind = max(link.kind for link in chosen)
        for operator in operators:
            if column.kind in operator.columns[0] and _suits(operator, column):
                yield make_move(operator, table, places, literals, spans, kind)

    links = [link for link in links if link.part is None or link.part in grammar.parts]
    for link in links:
        if link.until:
            yield from filters(of_range, [link], link.literal, link.until)
            continue
        yield from filters(of_unknown_words if link.kind is LinkKind.UNKNOWN else of_value, [link], link.literal)
        if isinstance(link.literal, Bound):
            yield from filters(of_bound, [link], link.literal)

    pairs = [
        (one, other)
        for one, other in combinations(links, 2)
        if (one.column, one.part, one.until) == (other.column, other.part, other.until)
        and not one.span.bits & other.span.bits
    ]
    pairs.sort(key=lambda pair: pair[0].kind + pair[1].kind)
    alternatives = [(a, b) for a, b in pairs if a.rows and b.rows and a.rows != b.rows]
    ranges = [(a, b) for a, b in pairs if is_range(a.literal, b.literal)]
    for operators, chosen in ((of_values, alternatives), (of_range, ranges)):
        for a, b in chosen[:_MAX_PAIRS]:
            yield from filters(operators, [a, b], a.literal, b.literal)


def ranking_moves(question: Question, mentioned: list[Quantity], table: Table, grammar: Grammar) -> Iterator[Move]:
    """Steps that take a small number from the question: "top 3", "second largest"."""
    ranks = [(span, n) for span, n, _, _ in mentioned if isinstance(n, float) and n in range(2, _MAX_RANK + 1)]
    for span, n in ranks[:2]:
        is_ordinal = question.tokens[span.start].lower().endswith(("nd", "rd", "th"))
        for operator in _taking(grammar, (Ordinal if is_ordinal else Cardinal,), (Rank,)):
            if operator.columns:
                places = [place for place in _places(table, operator.parts) if _fits(operator, place)]
                yield from (make_move(operator, table, [place], (n,), (span,)) for place in places)
            elif _suits(operator, table):
                yield make_move(operator, table, [], (n,), (span,))


def verdict_moves(question: Question, table: Table, grammar: Grammar) -> Iterator[Move]:
    """Yes or no, and the choice that a question such as "more or less?" offers."""
    offered = [i for i, token in enumerate(question.tokens) if token.lower() in _ALTERNATIVES]
    for operator in _taking(grammar, (str, str)):
        yield make_move(operator, table, [], ("yes", "no"))
        for i, j in pairwise(offered):
            if {"or", "/"}.intersection(question.tokens[i:j]):
                words = question.tokens[i].lower(), question.tokens[j].lower()
                yield make_move(operator, table, [], words, (Span(i, i + 1), Span(j, j + 1)))


def two_column_moves(mentions: list[Mention], table: Table, grammar: Grammar) -> Iterator[Move]:
    """Steps over two columns. There would be too many pairs, so the question's own columns come first."""
    places = _places(table, [part for part in PERIODS if part in grammar.parts])
    places.sort(key=lambda place: (-mentions[place.position], bool(place.part)))
    numeric = [place for place in places if not place.part and place.column.kind in NUMERIC]
    named = [place for place in numeric if mentions[place.position]][:_MAX_COLUMNS]
    groups = [place for place in places if has_repeats(place.column)]
    groups = [place for place in groups if place.part or place.column.kind is Kind.TEXT or mentions[place.position]]
    grouped = [(a, b) for a, b in product(groups[: _MAX_COLUMNS + 1], named[:2] or numeric[-2:]) if a != b]
    for operator in _taking(grammar, ()):
        if len(operator.columns) == 2:
            pairs = grouped if Kind.TEXT in operator.columns[0] else combinations(sorted(named), 2)
            yield from (make_move(operator, table, pair) for pair in pairs if _suits(operator, pair[0].column))


@lru_cache(maxsize=1 << 8)
def _taking(grammar: Grammar, *literals: tuple[Any, ...]) -> list[Operator]:
    """The operators whose literals have any of these lists of types."""
    return [operator for operator in grammar.operators if operator.literals in literals]


def _places(table: Table, parts: Collection[Part]) -> list[Place]:
    """The whole columns, then these parts of them."""
    places = [Place(position, None, column) for position, column in enumerate(table.columns)]
    for position, found in enumerate(table.parts if parts else ()):
        places += [Place(position, part, derived) for part, derived in found.items() if part in parts]
    return places


def _fits(operator: Operator, place: Place) -> bool:
    is_offered = place.part is None or place.part in operator.parts
    return is_offered and place.column.kind in operator.columns[0] and _suits(operator, place.column)


def _suits(operator: Operator, target: Column | Table) -> bool:
    return operator.suits is None or operator.suits(target)


def is_range(low: Literal, high: Literal) -> bool:
    if isinstance(low, Date) and isinstance(high, Date):
        return low < high
    return isinstance(low, float) and isinstance(high, float) and low < high
