"""What the policy sees of a move: its operator, column and spans, and what it would do to the rows.

A move is a row of integers. Each names a learned vector, and the move's score is the decoder state's dot product with
their sum.
"""

from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.operators import OPERATORS, Operator, Role
from executors.rows import Rows
from executors.table import PLACEHOLDERS, Kind, Table
from executors.values import Bound, Denotation

from nlprog.search.grammar import NO_COLUMN, Grammar, Move, table_moves
from nlprog.search.graph import Graph, State, applies
from nlprog.search.linking import LinkKind
from nlprog.search.question import Mention, Span

FAMILIES = 7
_OUTCOMES = 16
_ILLEGAL = _OUTCOMES
FEATURE_SIZES = {
    "operator": len(OPERATORS) * 2,
    "mention": FAMILIES * len(Mention),
    "link": 4 * len(LinkKind),
    "nearness": FAMILIES * 7,
    "outcome": FAMILIES * _OUTCOMES,
    "reuse": FAMILIES * 9,
    "leftovers": len(Role) * 9,
}
FEATURE_COUNT = sum(FEATURE_SIZES.values())
_FIRST = dict(zip(FEATURE_SIZES, accumulate(FEATURE_SIZES.values(), initial=0), strict=False))
_OPERATOR_IDS = {name: i for i, name in enumerate(OPERATORS)}

# The fields of a row of `MoveFeatures.fixed`. Columns and spans count from 1; 0 means none.
OPERATOR, FAMILY, COLUMN, SPAN, OTHER_SPAN, FIXED_FEATURES = range(6)


class Options(NamedTuple):
    """A state's legal moves."""

    moves: NDArray[np.int16]
    """[options]: positions in `Graph.moves`, ascending."""
    features: NDArray[np.int16]
    """[options, 3]: the features that depend on the state."""


def _family(operator: Operator) -> int:
    """Operators of a family read a column in the same way."""
    ordered = bool(operator.kinds) and Kind.TEXT not in operator.kinds
    return 6 if operator.name == "select" else 2 * operator.role + ordered


_FAMILY = {name: _family(operator) for name, operator in OPERATORS.items()}


class MoveFeatures:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.spans = sorted({link.span for link in graph.links})
        self.fixed = np.array([self._describe(move) for move in graph.moves], np.int16)
        self._roles = self.fixed[:, FAMILY].clip(max=4) // 2
        self._named = sum(1 << i for i, (mention, _) in enumerate(graph.mentions) if mention >= Mention.PART)
        self._quoted = [0] * len(graph.table.columns)
        for link in graph.links:
            if link.kind < LinkKind.SPELLED_VALUE:
                self._quoted[link.column] |= link.rows

    def options(self, state: State) -> Options:
        graph, shared = self.graph, len(self.graph.table_moves)
        outcomes = bytearray(_outcomes(graph.table, graph.grammar, state.rows, graph.may_continue(state)))
        outcomes += bytes([_ILLEGAL]) * (len(graph.moves) - shared)
        topics = bytearray([min(graph.unused_topics(state.used_tokens), 2)]) * len(graph.moves)
        for index, rows in graph.legal_filters(state, range(shared, len(graph.moves))):
            outcomes[index] = _row_outcome(state.rows, rows)
            topics[index] = min(graph.unused_topics(state.used_tokens | graph.moves[index].span_bits), 2)

        unused = self._named & ~state.used_columns
        by_column = [(1, 0, min(unused.bit_count(), 2))]
        for i, quoted in enumerate(self._quoted):
            recency = 2 if i == state.column else state.used_columns >> i & 1
            echo = bool(state.rows & quoted) + (bool(state.rows) and not state.rows & ~quoted)
            by_column.append((graph.may_use(state, i), 3 * recency + echo, min((unused & ~(1 << i)).bit_count(), 2)))
        free, reuse, named = np.array(by_column, np.int16)[self.fixed[:, COLUMN]].T

        family, outcome = self.fixed[:, FAMILY], np.frombuffer(outcomes, np.uint8)
        features = np.empty((len(graph.moves), 3), np.int16)
        features[:, 0] = _FIRST["outcome"] + _OUTCOMES * family + outcome
        features[:, 1] = _FIRST["reuse"] + 9 * family + reuse
        features[:, 2] = _FIRST["leftovers"] + 9 * self._roles + 3 * named + np.frombuffer(topics, np.uint8)
        (legal,) = (free * (outcome != _ILLEGAL)).nonzero()
        return Options(legal.astype(np.int16), features[legal])

    def _describe(self, move: Move) -> tuple[int, ...]:
        name = move.step.name
        operator, family = _OPERATOR_IDS[name], _FAMILY[name]
        mention, header_tokens = (Mention.NONE, []) if move.column == NO_COLUMN else self.graph.mentions[move.column]
        cues = self.graph.cues.get(name)
        span = other = link = 0
        if move.links:
            span = self.spans.index(move.links[0].span) + 1
            other = self.spans.index(move.links[1].span) + 1 if len(move.links) > 1 else 0
            use = 3 if move.step.operator.literals[0] is Bound else 2 if other else name == "differs"
            link = use * len(LinkKind) + max(link.kind for link in move.links)
            nearness = _nearness(header_tokens, [move.links[0].span])
        else:
            nearness = _nearness(header_tokens, [Span(i, i + 1) for i in cues]) if cues and header_tokens else 0
        return (
            *(operator, family, move.column + 1, span, other),
            _FIRST["operator"] + 2 * operator + bool(cues),
            _FIRST["mention"] + len(Mention) * family + mention,
            _FIRST["link"] + (link if move.links else len(LinkKind) + LinkKind.UNKNOWN),  # No `differs` is unknown.
            _FIRST["nearness"] + 7 * family + nearness,
        )


def _nearness(header_tokens: list[int], anchors: list[Span]) -> int:
    """Where the header is named, from the move's value or cue: 0 nowhere; 1 to 3 before it; 4 to 6 after it."""
    gaps = [(a.start - i, 0) if i < a.start else (i - a.end + 1, 3) for i in header_tokens for a in anchors]
    gap, side = min((found for found in gaps if found[0] > 0), default=(0, 0))
    return side + 1 + (gap > 2) + (gap > 4) if gap else 0


@lru_cache(maxsize=1 << 17)
def _outcomes(table: Table, grammar: Grammar, rows: Rows, may_continue: bool) -> bytes:
    """What each of the table's selections and outputs does to `rows`. Questions on one table share the work."""
    outcomes = bytearray()
    for move in table_moves(table, grammar):
        if not (may_continue or move.role is Role.OUTPUT) or not applies(move, rows, table, grammar):
            outcomes.append(_ILLEGAL)
        elif move.role is Role.OUTPUT:
            outcomes.append(_answer_outcome(move.run(rows)))
        else:
            outcomes.append(_row_outcome(rows, move.run(rows)))
    return bytes(outcomes)


def _row_outcome(before: Rows, after: Rows) -> int:
    size = after.bit_count()
    if after == before:
        return 12 + min(size, 2)
    return (size if size < 3 else 3 + (size > 5) + (2 * size > before.bit_count())) + 6 * (before.bit_count() <= 2)


def _answer_outcome(denotation: Denotation) -> int:
    distinct = set(denotation) - {None, *PLACEHOLDERS}
    repeats = 8 * (len(denotation) > len(distinct))
    if len(distinct) != 1:
        return repeats + (0 if not distinct else 6 if len(distinct) == 2 else 7)
    (value,) = distinct
    if isinstance(value, float):
        return repeats + (1 if value == 0 else 2 if value == 1 else 3 if value.is_integer() else 4)
    return repeats + 5
