"""The graph of machine states. A program is a route through it; the search and the decoder both walk it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from executors.language.operator import Role
from executors.language.program import Program
from executors.tables.column import NUMERIC
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.types import Denotation
from nlprog.linking.cues import PART_CUES
from nlprog.linking.links import Link, LinkKind, link, quantities
from nlprog.linking.question import Mention, Question, Span
from nlprog.search.grammar import Grammar
from nlprog.search.move import NO_COLUMN, Move, try_selection
from nlprog.search.moves import filter_moves, ranking_moves, table_moves, two_column_moves, verdict_moves

Route: TypeAlias = tuple[int, ...]
"""A program or its beginning, as positions in `Graph.moves`."""


_CLEAR_LINKS = frozenset(
    {
        LinkKind.VERBATIM_CELL,
        LinkKind.CELL,
        LinkKind.EQUAL_VALUE,
        LinkKind.PHRASE,
        LinkKind.VALUE_IN_RANGE,
        LinkKind.VALUE_OUT_OF_RANGE,
    }
)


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
        self.question = Question(question, grammar.cues)
        self.table = table
        self.grammar = grammar
        mentioned = quantities(self.question)
        self.links = link(self.question, mentioned, table, whole_cells=grammar.plain_select)
        self.mentions = [self.question.mention(column.name) for column in table.columns]
        if grammar.bind_numbers:
            self.links = [found for found in self.links if not self._is_astray(found)]
        self.moves = list(table_moves(table, grammar))
        table_move_count = len(self.moves)
        self.moves += filter_moves(self.links, table, grammar)
        if not grammar.plain_select:
            self.moves += ranking_moves(self.question, mentioned, table, grammar)
            self.moves += verdict_moves(self.question, table, grammar)
            self.moves += two_column_moves([mention for mention, _ in self.mentions], table, grammar)
        self.question_moves = range(table_move_count, len(self.moves))
        """The moves that take something from the question. Those before them are the table's."""
        self.root = State(table.body)
        self._topics: list[int] = []
        """The clearly linked spans, as bits, none overlapping a longer one."""
        for found in sorted(self.links, key=lambda link: link.span.start - link.span.end):
            if found.kind in _CLEAR_LINKS and not any(found.span.bits & topic for topic in self._topics):
                self._topics.append(found.span.bits)

    @property
    def headers(self) -> list[str]:
        return list(self.table.by_name)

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
        operator, part, cues = move.operator, move.part, self.question.cues
        return (operator in cues or not operator.cues) and (part in cues or part not in PART_CUES)

    def may_continue(self, state: State) -> bool:
        return state.depth < self.grammar.max_row_steps

    def may_use(self, state: State, column: int) -> bool:
        return not (self.grammar.plain_select and column != NO_COLUMN and state.used_columns >> column & 1)

    def row_moves(self, state: State, candidates: Iterable[int]) -> Iterator[tuple[int, Rows]]:
        """Those of the candidate filters and selections that may come next, with the rows that each leaves."""
        if not self.may_continue(state):
            return
        for index in candidates:
            move = self.moves[index]
            if move.span_bits & state.used_tokens or not self.may_use(state, move.column):
                continue
            if move.passing is not None:
                if move.spans[0].start >= state.floor:
                    yield index, state.rows & move.passing
            elif (rows := try_selection(move, state.rows, self.table, self.grammar)) is not None:
                yield index, rows

    def advance(self, state: State, move: Move, rows: Rows) -> State:
        columns = state.used_columns if move.column == NO_COLUMN else state.used_columns | 1 << move.column
        floor = move.spans[0].start + 1 if move.role is Role.FILTER else 0
        return State(rows, state.depth + 1, state.used_tokens | move.span_bits, columns, move.column, floor)

    def is_last(self, index: int) -> bool:
        return self.moves[index].role is Role.OUTPUT

    def after(self, state: State, index: int) -> State:
        move = self.moves[index]
        return self.advance(state, move, move.run(state.rows))

    def result(self, state: State, route: Route) -> Denotation:
        """Of a route, given the state before its last move."""
        denotation: Denotation = self.moves[route[-1]].run(state.rows)
        return denotation

    def text_of(self, index: int) -> str:
        return str(self.moves[index].step)

    def program(self, route: Route) -> Program:
        return Program(tuple(self.moves[index].step for index in route))

    def _is_astray(self, found: Link) -> bool:
        """Whether a link compares the 50 of "50 units" with some column other than Units."""
        named = {i for i, (_, at) in enumerate(self.mentions) if found.span.end in at}
        return (
            found.kind in (LinkKind.VALUE_IN_RANGE, LinkKind.VALUE_OUT_OF_RANGE)
            and isinstance(found.literal, float)
            and not self.mentions[found.column][0]
            and any(self.table.columns[i].kind in NUMERIC and self.mentions[i][0] is Mention.WHOLE for i in named)
        )
