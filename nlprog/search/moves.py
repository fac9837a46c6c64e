"""Moves: steps bound to a table. Some need only the table; the rest take values or columns from a question."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

from executors.column import NUMERIC, Column, Kind
from executors.operators import OPERATORS, Gives, Rank, Role
from executors.parts import Part
from executors.program import Step
from executors.rows import Rows
from executors.table import Table
from executors.values import Bound, Date, Literal
from nlprog.heap import table_cache
from nlprog.search.grammar import Grammar
from nlprog.search.linking import Link, LinkKind, Quantity
from nlprog.search.question import Mention, Question, Span

NO_COLUMN = -1
_MAX_PAIRS = 12
_MAX_COLUMNS = 4
"""Columns tried in each place of an operator that takes two."""
_MAX_RANK = 20
_GROUPS = ("select", "most_common", "least_common", "count_distinct", "count_by")
_MEASURES = ("select", "argmax", "argmin")
_OPERATORS_ON = {
    Part.NUMBER: ("select",),
    Part.RIGHT: (*_MEASURES, "sum"),
    Part.GAP: _MEASURES,
    Part.TOTAL: (*_MEASURES, "sum"),
    Part.YEAR: (*_GROUPS, "range"),
    Part.MONTH: _GROUPS,
    Part.DAY: ("range",),
    Part.YEARS: _MEASURES,
    Part.DAYS: _MEASURES,
    Part.FIRST: ("select", "most_common"),
    Part.LAST: ("select", "most_common", "count_distinct"),
    Part.ITEMS: ("select", "argmax"),
}
_ALTERNATIVES = frozenset(
    """more less fewer above below before after higher lower longer shorter older younger earlier later greater larger
    smaller bigger better worse faster slower taller over under win lose won lost true false increase
    decrease""".split()
)


class Move(NamedTuple):
    step: Step
    role: Role
    arguments: tuple[Any, ...]
    column: int = NO_COLUMN
    """The table's column that the step reads, whole or in part."""
    part: Part | None = None
    other_column: int = NO_COLUMN
    spans: tuple[Span, ...] = ()
    """Where the step's literals stand in the question."""
    span_bits: int = 0
    link_kind: LinkKind | None = None
    passing: Rows | None = None
    """The rows that a filter lets through."""

    def run(self, rows: Rows) -> Any:
        """The next rows, or an output's denotation."""
        return self.step.operator.function(rows, *self.arguments) if self.passing is None else rows & self.passing


class _Place(NamedTuple):
    """A column, or a part of one."""

    position: int
    part: Part | None
    column: Column


@table_cache(1 << 15)
def table_moves(table: Table, grammar: Grammar) -> list[Move]:
    """The selections and outputs that need no question. Questions on one table share the list."""
    moves = []
    places = _places(table, parts=not grammar.plain_select)
    for name, operator in OPERATORS.items():
        if name not in grammar.operators or operator.literals or len(operator.columns) > 1:
            continue
        lacks_rows = name == "total_row" and not table.total
        if not (operator.columns or lacks_rows or (operator.gives is Gives.WORDS and not table.series)):
            moves.append(_move(name, table))
        for place in places if operator.columns else ():
            suits = place.column.kind in operator.columns[0] and (not place.part or name in _OPERATORS_ON[place.part])
            if name in ("blank", "filled"):
                suits = suits and bool(place.column.blanks)
            elif name in ("most_common", "least_common", "count_by", "count_range", "count_distinct"):
                suits = suits and has_repeats(place.column)
            if suits:
                moves.append(_move(name, table, [place]))
    return moves


def filter_moves(links: list[Link], table: Table) -> Iterator[Move]:
    """Every filter that the links can fill, whether or not any row passes it."""

    def bound(name: str, chosen: Sequence[Link], *literals: Literal) -> Move:
        lead = chosen[0]
        column = table.parts[lead.column][lead.part] if lead.part else table.columns[lead.column]
        spans = tuple(sorted(link.span for link in chosen))
        kind = max(link.kind for link in chosen)
        return _move(name, table, [_Place(lead.column, lead.part, column)], literals, spans, kind)

    for link in links:
        if link.until:
            yield bound("between", [link], link.literal, link.until)
            continue
        yield bound("equals", [link], link.literal)
        if link.kind is not LinkKind.UNKNOWN:
            yield bound("differs", [link], link.literal)
        if isinstance(link.literal, Bound):
            yield from (bound(name, [link], link.literal) for name in ("greater", "less", "at_least", "at_most"))

    pairs = [
        (one, other)
        for one, other in combinations(links, 2)
        if (one.column, one.part, one.until) == (other.column, other.part, other.until)
        and not one.span.bits & other.span.bits
    ]
    pairs.sort(key=lambda pair: pair[0].kind + pair[1].kind)
    alternatives = [(a, b) for a, b in pairs if a.rows and b.rows and a.rows != b.rows]
    ranges = [(a, b) for a, b in pairs if _is_range(a.literal, b.literal)]
    for name, chosen in (("either", alternatives), ("between", ranges)):
        yield from (bound(name, [a, b], a.literal, b.literal) for a, b in chosen[:_MAX_PAIRS])


def ranking_moves(question: Question, mentioned: list[Quantity], table: Table) -> Iterator[Move]:
    """Selections that take a small number from the question: "top 3", "second largest"."""
    places = _places(table, parts=False)
    ranks = [(span, n) for span, n, _, _ in mentioned if isinstance(n, float) and n in range(2, _MAX_RANK + 1)]
    for (span, n), (name, operator) in product(ranks[:2], OPERATORS.items()):
        is_ordinal = question.tokens[span.start].lower().endswith(("nd", "rd", "th"))
        if operator.literals == (Rank,) and (name == "tail" or name.startswith("nth") == is_ordinal):
            if not operator.columns:
                yield _move(name, table, [], (n,), (span,))
            for place in places if operator.columns else ():
                if place.column.kind in operator.columns[0]:
                    yield _move(name, table, [place], (n,), (span,))


def verdict_moves(question: Question, table: Table) -> Iterator[Move]:
    """Yes or no, and the choice that a question such as "more or less?" offers."""
    yield _move("whether", table, [], ("yes", "no"))
    offered = [i for i, token in enumerate(question.tokens) if token.lower() in _ALTERNATIVES]
    for i, j in pairwise(offered):
        if {"or", "/"}.intersection(question.tokens[i:j]):
            words = question.tokens[i].lower(), question.tokens[j].lower()
            yield _move("whether", table, [], words, (Span(i, i + 1), Span(j, j + 1)))


def two_column_moves(mentions: list[Mention], table: Table) -> Iterator[Move]:
    """Outputs over two columns. There would be too many pairs, so the question's own columns come first."""
    places = sorted(_places(table, parts=True), key=lambda place: (-mentions[place.position], bool(place.part)))
    numeric = [place for place in places if not place.part and place.column.kind in NUMERIC]
    named = [place for place in numeric if mentions[place.position]][:_MAX_COLUMNS]
    groups = [place for place in places if place.part in (None, Part.YEAR, Part.MONTH) and has_repeats(place.column)]
    groups = [place for place in groups if place.part or place.column.kind is Kind.TEXT or mentions[place.position]]
    grouped = [(a, b) for a, b in product(groups[: _MAX_COLUMNS + 1], named[:2] or numeric[-2:]) if a != b]
    for name, operator in OPERATORS.items():
        if len(operator.columns) == 2:
            pairs = grouped if Kind.TEXT in operator.columns[0] else combinations(sorted(named), 2)
            yield from (_move(name, table, pair) for pair in pairs)


def _move(
    name: str,
    table: Table,
    places: Sequence[_Place] = (),
    literals: tuple[Literal, ...] = (),
    spans: tuple[Span, ...] = (),
    link_kind: LinkKind | None = None,
) -> Move:
    step = Step(name, tuple(place.column.name for place in places), literals)
    role = step.operator.role
    arguments = (*(tuple(place.column for place in places) or (table,)), *literals)
    column, part = places[0][:2] if places else (NO_COLUMN, None)
    other = places[1].position if len(places) > 1 else NO_COLUMN
    bits = spans[0].bits | spans[-1].bits if spans and role is not Role.OUTPUT else 0
    passing = step.operator.function(*arguments) if role is Role.FILTER else None
    return Move(step, role, arguments, column, part, other, spans, bits, link_kind, passing)


def _places(table: Table, *, parts: bool) -> list[_Place]:
    whole = [_Place(i, None, column) for i, column in enumerate(table.columns)]
    if not parts:
        return whole
    return whole + [_Place(i, part, derived) for i, found in enumerate(table.parts) for part, derived in found.items()]


def has_repeats(column: Column) -> bool:
    return len(column.by_value.ascending) < column.by_value.keyed.bit_count()


def _is_range(low: Literal, high: Literal) -> bool:
    if isinstance(low, Date) and isinstance(high, Date):
        return low < high
    return isinstance(low, float) and isinstance(high, float) and low < high
