"""What the policy sees of a move: its operator, column and spans, and what it would do to the rows.

A move is a row of integers. Each names a learned vector, and the move's score is the decoder state's dot product with
their sum.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.column import PLACEHOLDERS, Kind
from executors.operators import OPERATORS, Operator, Role
from executors.parts import Part
from executors.rows import Rows
from executors.table import Table
from executors.values import Denotation
from nlprog.heap import table_cache
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph, State, can_output, try_selection
from nlprog.search.linking import LinkKind
from nlprog.search.moves import NO_COLUMN, Move, table_moves
from nlprog.search.question import Mention, Span

FAMILIES = 8
SECOND_COLUMN = 7
"""The family as which a move reads its second column."""
_OUTCOMES = 16
_UNKNOWN_OUTCOME = 14
_ILLEGAL = _OUTCOMES
_UNPREVIEWED = frozenset({"average", "max", "min", "ratio", "share", "count_by", "largest_column", "smallest_column"})
"""Outputs whose result says too little to be worth computing in every state."""
_USES = {"equals": 0, "differs": 1, "either": 2}
_LINK_FEATURES = 4 * len(LinkKind)
FEATURE_SIZES = {
    "operator": len(OPERATORS) * 2,
    "mention": SECOND_COLUMN * len(Mention),
    "link": _LINK_FEATURES + len(Mention) + 1,
    "nearness": SECOND_COLUMN * 7,
    "part": 1 + len(Part) * len(Role) * 2,
    "outcome": SECOND_COLUMN * _OUTCOMES,
    "reuse": SECOND_COLUMN * 9,
    "leftovers": len(Role) * 9,
}
FEATURE_COUNT = sum(FEATURE_SIZES.values())
_FIRST = dict(zip(FEATURE_SIZES, accumulate(FEATURE_SIZES.values(), initial=0), strict=False))
_STARTS = np.array(
    [
        (_FIRST["outcome"] + _OUTCOMES * family, _FIRST["reuse"] + 9 * family, _FIRST["leftovers"] + 9 * role)
        for family, role in enumerate((0, 0, 1, 1, 2, 2, 2))
    ],
    np.int16,
)
"""For each family, the first of its values of the three features that depend on the state."""
_NOTHING = PLACEHOLDERS | {None}
_OPERATOR_IDS = {name: i for i, name in enumerate(OPERATORS)}
_PART_IDS = {part: i for i, part in enumerate(Part)}

# The fields of a row of `MoveFeatures.fixed`. Columns and spans count from 1; 0 means none.
OPERATOR, FAMILY, COLUMN, OTHER_COLUMN, SPAN, OTHER_SPAN, FIXED_FEATURES = range(7)


class Options(NamedTuple):
    """A state's legal moves."""

    moves: NDArray[np.int16]
    """[options]: positions in `Graph.moves`, ascending."""
    features: NDArray[np.int16]
    """[options, 3]: the features that depend on the state."""


def _family(operator: Operator) -> int:
    """Operators of a family read a column in the same way."""
    ordered = bool(operator.columns) and Kind.TEXT not in operator.columns[0]
    return 6 if operator.name == "select" else 2 * operator.role + ordered


_FAMILY = {name: _family(operator) for name, operator in OPERATORS.items()}


class MoveFeatures:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        own = [(i, graph.moves[i]) for i in graph.own_moves]
        self.spans = sorted({span for _, move in own for span in move.spans})
        self._own_steps = [i for i, move in own if move.role is not Role.OUTPUT]
        # Running every pair of columns in every state would double the cost of a step.
        self._own_outcomes = [
            bytes([_UNKNOWN_OUTCOME if _ends(move, rows, graph.grammar) else _ILLEGAL for _, move in own])
            for rows in (0, 0b1, 0b11)
        ]
        """On no rows, on one, and on more. Row steps are filled in for each state."""
        self.fixed = np.array(list(map(self._describe, graph.moves)), np.int16)
        self._named = sum(1 << i for i, (mention, _) in enumerate(graph.mentions) if mention >= Mention.PART)
        self._quoted = [0] * len(graph.table.columns)
        for link in graph.links:
            if link.kind < LinkKind.SPELLED_VALUE:
                self._quoted[link.column] |= link.rows

    def options(self, state: State) -> Options:
        graph, rows = self.graph, state.rows
        outcomes = bytearray(_outcomes(graph.table, graph.grammar, rows, graph.may_continue(state)))
        outcomes += self._own_outcomes[min(rows.bit_count(), 2)]
        unused_topics = graph.unused_topics(state.used_tokens)
        topics = bytearray([min(unused_topics, 2)]) * len(outcomes)
        for index, after in graph.row_moves(state, self._own_steps):
            outcomes[index] = _row_outcome(rows, after)
            if unused_topics:
                topics[index] = min(graph.unused_topics(state.used_tokens | graph.moves[index].span_bits), 2)

        # Each feature is a start that depends on the move's family, plus offsets from its column and from itself.
        offsets = np.frombuffer(self._column_offsets(state), np.uint8).reshape(-1, 3).take(self.fixed[:, COLUMN], 0)
        offsets[:, 0] += np.frombuffer(outcomes, np.uint8)
        offsets[:, 2] += np.frombuffer(topics, np.uint8)
        (legal,) = (offsets[:, 0] < _ILLEGAL).nonzero()
        return Options(legal.astype(np.int16), (_STARTS.take(self.fixed[:, FAMILY], 0) + offsets).take(legal, 0))

    def _column_offsets(self, state: State) -> bytearray:
        """For no column, then each: whether it is illegal, how it was used, and the named columns that it leaves."""
        unused = self._named & ~state.used_columns
        offsets = bytearray([0, 0, 3 * min(unused.bit_count(), 2)]) * (1 + len(self._quoted))
        notable = self._named | state.used_columns
        for i, quoted in enumerate(self._quoted):
            if quoted or notable >> i & 1:
                recency = 2 if i == state.column else state.used_columns >> i & 1
                echo = bool(state.rows & quoted) + (bool(state.rows) and not state.rows & ~quoted)
                barred, left = not self.graph.may_use(state, i), min((unused & ~(1 << i)).bit_count(), 2)
                offsets[3 * i + 3 : 3 * i + 6] = _ILLEGAL * barred, 3 * recency + echo, 3 * left
        return offsets

    def _describe(self, move: Move) -> tuple[int, ...]:
        name = move.step.name
        operator, family = _OPERATOR_IDS[name], _FAMILY[name]
        mention, header_tokens = (Mention.NONE, []) if move.column == NO_COLUMN else self.graph.mentions[move.column]
        cues = self.graph.cues.get(name)
        span, other_span = [*(self.spans.index(own) + 1 for own in move.spans), 0, 0][:2] if move.spans else (0, 0)
        if move.link_kind is not None:
            link = _USES.get(name, 3) * len(LinkKind) + move.link_kind
        else:
            link = _LINK_FEATURES + (
                0 if move.other_column == NO_COLUMN else 1 + self.graph.mentions[move.other_column][0]
            )
        anchors = (move.spans[:1] or [Span(i, i + 1) for i in cues or ()]) if header_tokens else ()
        part = (
            1 + (_PART_IDS[move.part] * len(Role) + move.role) * 2 + (move.part in self.graph.cues) if move.part else 0
        )
        return (
            *(operator, family, move.column + 1, move.other_column + 1, span, other_span),
            _FIRST["operator"] + 2 * operator + bool(cues),
            _FIRST["mention"] + len(Mention) * family + mention,
            _FIRST["link"] + link,
            _FIRST["nearness"] + 7 * family + (_nearness(header_tokens, anchors) if anchors else 0),
            _FIRST["part"] + part,
        )


def _nearness(header_tokens: list[int], anchors: Sequence[Span]) -> int:
    """Where the header is named, from the move's value or cue: 0 nowhere; 1 to 3 before it; 4 to 6 after it."""
    gaps = [(a.start - i, 0) if i < a.start else (i - a.end + 1, 3) for i in header_tokens for a in anchors]
    gap, side = min((found for found in gaps if found[0] > 0), default=(0, 0))
    return side + 1 + (gap > 2) + (gap > 4) if gap else 0


@table_cache(1 << 17)
def _outcomes(table: Table, grammar: Grammar, rows: Rows, may_continue: bool) -> bytes:
    """What each of the table's selections and outputs does to `rows`. Questions on one table share the work."""
    outcomes = bytearray()
    for move in table_moves(table, grammar):
        if move.role is Role.SELECTION:
            after = try_selection(move, rows, table) if may_continue else None
            outcomes.append(_ILLEGAL if after is None else _row_outcome(rows, after))
        elif not can_output(move, rows, grammar):
            outcomes.append(_ILLEGAL)
        else:
            outcomes.append(_UNKNOWN_OUTCOME if move.step.name in _UNPREVIEWED else answer_outcome(move.run(rows)))
    return bytes(outcomes)


def _ends(move: Move, rows: Rows, grammar: Grammar) -> bool:
    return move.role is Role.OUTPUT and can_output(move, rows, grammar)


def _row_outcome(before: Rows, after: Rows) -> int:
    size = after.bit_count()
    if after == before:
        return 12 + min(size, 2)
    return (size if size < 3 else 3 + (size > 5) + (2 * size > before.bit_count())) + 6 * (before.bit_count() <= 2)


def answer_outcome(denotation: Denotation) -> int:
    distinct = set(denotation) - _NOTHING
    repeats = 8 * (len(denotation) > len(distinct))
    if len(distinct) != 1:
        return repeats + (0 if not distinct else 6 if len(distinct) == 2 else 7)
    (value,) = distinct
    if isinstance(value, float):
        return repeats + (1 if value == 0 else 2 if value == 1 else 3 if value.is_integer() else 4)
    return repeats + 5
