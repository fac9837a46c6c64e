"""The graph of machine states. A program is a route through it; the search and the decoder both walk it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from executors.column import NUMERIC
from executors.operators import Role
from executors.program import Program
from executors.rows import Rows
from executors.table import Table
from nlprog.search.cues import find_cues, needs_cue
from nlprog.search.grammar import Grammar
from nlprog.search.linking import Link, LinkKind, link, quantities
from nlprog.search.moves import (
    NO_COLUMN,
    Move,
    filter_moves,
    ranking_moves,
    table_moves,
    two_column_moves,
    verdict_moves,
)
from nlprog.search.question import Mention, Question, Span

Route: TypeAlias = tuple[int, ...]
"""A program or its beginning, as positions in `Graph.moves`."""

_RELATIVE = frozenset({"next", "previous", "above", "below", "same_as", "more_than", "less_than"})
_ON_ONE_ROW = _RELATIVE | {"blank", "filled", "share", "percent", "combined", "difference"}
_ON_ONE_ROW |= {"larger_column", "smaller_column", "largest_column", "smallest_column"}
_ON_NO_ROWS = frozenset({"select", "count", "whether"})


class State(NamedTuple):
    rows: Rows
    depth: int = 0
    used_tokens: int = 0
    used_columns: int = 0
    column: int = NO_COLUMN
    """The previous step's column."""
    floor: int = 0
    """Where the next filter's span may start. Adjacent filters commute, so they are written in question order."""


class Graph:
    """One question's moves on its table. It never sees the answer."""

    def __init__(self, question: str, table: Table, grammar: Grammar) -> None:
        self.question = Question(question)
        self.table = table
        self.grammar = grammar
        mentioned = quantities(self.question)
        self.links = link(self.question, mentioned, table, whole_cells=grammar.plain_select)
        self.mentions = [self.question.mention(column.name) for column in table.columns]
        if grammar.bind_numbers:
            self.links = [found for found in self.links if not self._is_astray(found)]
        self.cues = find_cues(self.question.tokens)

        own = [filter_moves(self.links, table)]
        if not grammar.plain_select:
            own.append(ranking_moves(self.question, mentioned, table))
            own.append(verdict_moves(self.question, table))
            own.append(two_column_moves([mention for mention, _ in self.mentions], table))
        shared = table_moves(table, grammar)
        self.moves = [*shared, *(move for move in chain(*own) if move.step.name in grammar.operators)]
        self.own_moves = range(len(shared), len(self.moves))
        """The moves that are not the table's."""
        self.root = State(table.body)
        self._topics: list[int] = []
        for found in sorted(self.links, key=lambda link: link.span.start - link.span.end):
            weighty = found.kind <= LinkKind.VALUE_OUT_OF_RANGE and found.kind is not LinkKind.WORD
            if (
                weighty
                and found.kind is not LinkKind.SIMILAR_WORD
                and not any(found.span.bits & t for t in self._topics)
            ):
                self._topics.append(found.span.bits)

    @property
    def header_tokens(self) -> int:
        """The question's tokens that name a header, as bits."""
        return sum({1 << position for _, positions in self.mentions for position in positions})

    def unused_topics(self, used_tokens: int) -> int:
        """How many of the question's clearly linked spans no step has used."""
        return len([topic for topic in self._topics if not topic & used_tokens])

    def unused_topic_spans(self, used_tokens: int) -> list[Span]:
        return [
            Span((bits & -bits).bit_length() - 1, bits.bit_length()) for bits in self._topics if not bits & used_tokens
        ]

    def is_cued(self, move: Move) -> bool:
        name, part = move.step.name, move.part
        return (name in self.cues or not needs_cue(name)) and (part in self.cues or not needs_cue(part))

    def may_continue(self, state: State) -> bool:
        return state.depth < self.grammar.max_row_steps

    def may_use(self, state: State, column: int) -> bool:
        return not (self.grammar.plain_select and column != NO_COLUMN and state.used_columns >> column & 1)

    def row_moves(self, state: State, candidates: Iterable[int]) -> Iterator[tuple[int, Rows]]:
        """Those of the candidate filters and selections that may come next, with the rows that each leaves."""
        for index in candidates if self.may_continue(state) else ():
            move = self.moves[index]
            if move.span_bits & state.used_tokens or not self.may_use(state, move.column):
                continue
            if move.passing is not None:
                if move.spans[0].start >= state.floor:
                    yield index, state.rows & move.passing
            elif (rows := try_selection(move, state.rows, self.table)) is not None:
                yield index, rows

    def advance(self, state: State, move: Move, rows: Rows) -> State:
        columns = state.used_columns if move.column == NO_COLUMN else state.used_columns | 1 << move.column
        floor = move.spans[0].start + 1 if move.role is Role.FILTER else 0
        return State(rows, state.depth + 1, state.used_tokens | move.span_bits, columns, move.column, floor)

    def program(self, route: Route) -> Program:
        return Program(tuple(self.moves[index].step for index in route))

    def _is_astray(self, found: Link) -> bool:
        named = {i for i, (_, at) in enumerate(self.mentions) if found.span.end in at}
        return (
            found.kind in (LinkKind.VALUE_IN_RANGE, LinkKind.VALUE_OUT_OF_RANGE)
            and isinstance(found.literal, float)
            and not self.mentions[found.column][0]
            and any(self.table.columns[i].kind in NUMERIC and self.mentions[i][0] is Mention.WHOLE for i in named)
        )


def try_selection(move: Move, rows: Rows, table: Table) -> Rows | None:
    """The rows after a selection, or None where it is not legal: it must make sense, and change something."""
    name = move.step.name
    if name == "total_row":
        legal = rows == table.body
    elif name in _RELATIVE:
        legal = rows not in (0, table.total, table.body)
    else:
        legal = rows.bit_count() > (name not in _ON_ONE_ROW)
    after: Rows = move.run(rows) if legal else rows
    return None if after == rows else after


def can_output(move: Move, rows: Rows, grammar: Grammar) -> bool:
    """Whether an output makes sense on so many rows. `count` always does, so every route can end."""
    name = move.step.name
    return name in _ON_NO_ROWS or grammar.plain_select or rows.bit_count() > (name not in _ON_ONE_ROW)
