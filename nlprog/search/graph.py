"""The graph of machine states. A program is a path through it; the search and the decoder both walk it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from executors.operators import Role
from executors.program import Program
from executors.rows import Rows
from executors.table import Table
from nlprog.search.cues import find_cues
from nlprog.search.grammar import NO_COLUMN, Grammar, Move, filter_moves, table_moves
from nlprog.search.linking import LinkKind, link
from nlprog.search.question import Question

Route: TypeAlias = tuple[int, ...]
"""A program or its beginning, as positions in `Graph.moves`."""

_RELATIVE = frozenset({"next", "previous", "above", "below", "same_as", "more_than", "less_than"})
_ANY_SIZE = frozenset({"select", "number", "year", "count"})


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
        self.links = link(self.question, table, whole_cells=grammar.plain_select)
        self.mentions = [self.question.mention(column.name) for column in table.columns]
        self.cues = {name: found for name, found in find_cues(self.question.tokens).items() if name in grammar.operators}
        self.table_moves = table_moves(table, grammar)
        self.moves = [*self.table_moves, *filter_moves(self.links, table, grammar)]
        self.root = State(table.body)
        self._topics: list[int] = []
        for found in sorted(self.links, key=lambda link: link.span.start - link.span.end):
            weighty = found.kind not in (LinkKind.WORD, LinkKind.SIMILAR_WORD) and found.kind < LinkKind.SPELLED_VALUE
            if weighty and not any(found.span.bits & topic for topic in self._topics):
                self._topics.append(found.span.bits)

    def unused_topics(self, used_tokens: int) -> int:
        """How many of the question's clearly linked spans no filter has used."""
        return sum(not topic & used_tokens for topic in self._topics)

    def is_cued(self, move: Move) -> bool:
        return bool(self.cues.get(move.step.name, True))

    def may_continue(self, state: State) -> bool:
        return state.depth < self.grammar.max_row_steps

    def may_use(self, state: State, column: int) -> bool:
        return not (self.grammar.plain_select and column != NO_COLUMN and state.used_columns >> column & 1)

    def legal_filters(self, state: State, candidates: Iterable[int]) -> Iterator[tuple[int, Rows]]:
        """Those of the candidate filters that may come next, with the rows that each leaves."""
        for index in candidates if self.may_continue(state) else ():
            move = self.moves[index]
            in_turn = move.links[0].span.start >= state.floor and not move.span_bits & state.used_tokens
            if in_turn and self.may_use(state, move.column):
                yield index, state.rows & move.passing

    def advance(self, state: State, move: Move, rows: Rows) -> State:
        columns = state.used_columns if move.column == NO_COLUMN else state.used_columns | 1 << move.column
        floor = move.links[0].span.start + 1 if move.links else 0
        return State(rows, state.depth + 1, state.used_tokens | move.span_bits, columns, move.column, floor)

    def program(self, route: Route) -> Program:
        return Program(tuple(self.moves[index].step for index in route))


def applies(move: Move, rows: Rows, table: Table, grammar: Grammar) -> bool:
    """Whether a selection or an output makes sense on these rows. `count` always does, so every path can end."""
    name = move.step.name
    if move.role is Role.OUTPUT:
        return grammar.plain_select or name in _ANY_SIZE or rows.bit_count() > 1
    if name == "total_row":
        return rows == table.body
    return rows not in (0, table.total, table.body if name in _RELATIVE else 0) and move.run(rows) != rows
