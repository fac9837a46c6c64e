"""A question's moves as rows of the layout. A move's score is a dot product with the sum of its rows' vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.language.operator import Role
from executors.tables.rows import Rows
from executors.tables.table import Table
from nlprog.encoding.features import (
    Nearness,
    Overlap,
    Recency,
    ResultOutcome,
    nearness,
    overlap,
    result_outcome,
    row_outcome,
    value_use,
)
from nlprog.encoding.layout import Layout
from nlprog.encoding.relational.layout import CHANGING, FIXED
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Mention, Span
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph, State
from nlprog.search.move import NO_COLUMN, Move, can_output, try_selection
from nlprog.search.moves import table_moves
from nlprog.support.caches import table_cache

_ILLEGAL = 255
"""In place of an outcome."""


class Options(NamedTuple):
    """A state's legal moves. A slot is a position among them."""

    moves: NDArray[np.int16]
    """[options]: positions in `Graph.moves`, ascending."""
    features: NDArray[np.int16]
    """[options, 3]: the features that depend on the state."""


class MoveFeatures:
    def __init__(self, graph: Graph, layout: Layout) -> None:
        self.graph, self.layout = graph, layout
        asked = graph.moves[graph.question_moves.start :]
        self.spans = sorted({span for move in asked for span in move.spans})
        self.arguments = np.array(list(map(self._arguments, graph.moves)), np.int16)
        """[moves, 6]: as in `QuestionBatch.move_arguments`."""
        self.fixed = self._fixed_features()
        """[moves, 5]: the features that are the same in every state."""
        self._roles = np.array([move.role for move in graph.moves], np.int8)
        self._row_steps = [i for i in graph.question_moves if graph.moves[i].role is not Role.OUTPUT]
        self._question_outcomes = [
            bytes(_unpreviewed(move, size, graph.grammar) for move in asked) for size in range(3)
        ]
        """On no rows, on one, and on more. Row steps are filled in for each state."""
        self._named = sum(1 << i for i, (mention, _) in enumerate(graph.mentions) if mention >= Mention.PART)
        self._quoted = [0] * len(graph.table.columns)
        """For each column, the rows whose cell the question quotes."""
        for link in graph.links:
            if link.kind < LinkKind.SPELLED_VALUE:
                self._quoted[link.column] |= link.rows

    def options(self, state: State) -> Options:
        graph, rows, layout = self.graph, state.rows, self.layout.moves
        outcomes = bytearray(_table_outcomes(graph.table, graph.grammar, rows, graph.may_continue(state)))
        outcomes += self._question_outcomes[min(rows.bit_count(), 2)]
        unused_topics = graph.unused_topics(state.used_tokens)
        topics = bytearray([min(unused_topics, 2)]) * len(outcomes)
        for index, after in graph.row_moves(state, self._row_steps):
            outcomes[index] = row_outcome(rows, after)
            if unused_topics:
                topics[index] = min(graph.unused_topics(state.used_tokens | graph.moves[index].span_bits), 2)

        _, families, columns, *_ = self.arguments.T
        is_barred, recency, quoted, columns_left = self._column_uses(state).take(columns, 1)
        outcome = np.frombuffer(outcomes, np.uint8)
        (legal,) = ((outcome != _ILLEGAL) & (is_barred == 0)).nonzero()
        features = self._blanks(len(legal), 3, CHANGING)
        family = families[legal]
        features[:, 0] = layout.outcome[family, outcome[legal]]
        features[:, 1] = layout.reuse[family, recency[legal], quoted[legal]]
        features[:, 2] = layout.leftovers[
            self._roles[legal], columns_left[legal], np.frombuffer(topics, np.uint8)[legal]
        ]
        return Options(legal.astype(np.int16), features)

    def _column_uses(self, state: State) -> NDArray[np.uint8]:
        """[4, no column and then each]: whether it is barred, its `Recency`, its `Overlap`, and the named ones left."""
        unused = self._named & ~state.used_columns
        uses = [bytes([False, Recency.NEVER, Overlap.NONE, min(unused.bit_count(), 2)])] * (1 + len(self._quoted))
        notable = self._named | state.used_columns
        for i, quoted in enumerate(self._quoted):
            if quoted or notable >> i & 1:
                is_barred, left = not self.graph.may_use(state, i), (unused & ~(1 << i)).bit_count()
                uses[1 + i] = bytes([is_barred, _recency(state, i), overlap(state.rows, quoted), min(left, 2)])
        return np.frombuffer(b"".join(uses), np.uint8).reshape(-1, 4).T

    def _arguments(self, move: Move) -> tuple[int, ...]:
        layout, span, other_span = self.layout, 0, 0
        if move.spans:
            span = 1 + self.spans.index(move.spans[0])
            other_span = 1 + self.spans.index(move.spans[1]) if len(move.spans) > 1 else 0
        operator, family = layout.operator_ids[move.operator], layout.families[move.operator]
        return operator, family, move.column + 1, move.other_column + 1, span, other_span

    def _fixed_features(self) -> NDArray[np.int16]:
        graph, layout, cues = self.graph, self.layout.moves, self.graph.question.cues
        operators, families, columns, *_ = self.arguments.T
        mentions = np.array([Mention.NONE, *(mention for mention, _ in graph.mentions)])
        features = [
            layout.operator[operators, [int(move.operator in cues) for move in graph.moves]],
            layout.mention[families, mentions[columns]],
            list(map(self._link, graph.moves)),
            layout.nearness[families, list(map(self._nearness, graph.moves))],
            list(map(self._part, graph.moves)),
        ]
        fixed = self._blanks(len(graph.moves), len(features), FIXED)
        fixed[:, : len(features)] = np.array(features, np.int16).T
        return fixed

    def _blanks(self, moves: int, features: int, of_a_sketch: int) -> NDArray[np.int16]:
        """A model that also sketches may meet both kinds of question in a batch, so its moves have as many features."""
        if sketches := self.layout.sketches:
            return np.full((moves, of_a_sketch), sketches.blank, np.int16)
        return np.empty((moves, features), np.int16)

    def _link(self, move: Move) -> int:
        layout = self.layout.moves
        if move.link_kind is not None:
            return layout.link.item(value_use(move.operator), move.link_kind)
        if move.other_column != NO_COLUMN:
            return layout.second_mention.item(self.graph.mentions[move.other_column][0])
        return layout.no_link.item()

    def _nearness(self, move: Move) -> Nearness:
        header_tokens = self.graph.mentions[move.column][1] if move.column != NO_COLUMN else []
        if not header_tokens:
            return Nearness.NOWHERE
        cues = self.graph.question.cues.get(move.operator, ())
        return nearness(header_tokens, move.spans[:1] or [Span(i, i + 1) for i in cues])

    def _part(self, move: Move) -> int:
        layout = self.layout.moves
        if move.part is None:
            return layout.no_part.item()
        return int(layout.part[move.part][move.role, int(move.part in self.graph.question.cues)])


def _recency(state: State, column: int) -> Recency:
    if column == state.column:
        return Recency.LAST_STEP
    return Recency.EARLIER if state.used_columns >> column & 1 else Recency.NEVER


@table_cache(1 << 17)
def _table_outcomes(table: Table, grammar: Grammar, rows: Rows, may_continue: bool) -> bytes:
    """What each of the table's selections and outputs does to `rows`. Questions on one table share the work."""
    outcomes, size, selection = bytearray(), rows.bit_count(), Role.SELECTION
    for move in table_moves(table, grammar):
        if move.role is selection:
            after = try_selection(move, rows, table, grammar) if may_continue else None
            outcomes.append(_ILLEGAL if after is None else row_outcome(rows, after))
        elif not can_output(move, size, grammar):
            outcomes.append(_ILLEGAL)
        else:
            outcomes.append(result_outcome(move.run(rows)) if move.operator.previewed else ResultOutcome.NOT_PREVIEWED)
    return bytes(outcomes)


def _unpreviewed(move: Move, size: int, grammar: Grammar) -> int:
    """A question's outputs are never previewed: running every pair of columns would double the cost of a step."""
    return ResultOutcome.NOT_PREVIEWED if move.role is Role.OUTPUT and can_output(move, size, grammar) else _ILLEGAL
