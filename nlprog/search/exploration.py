"""Systematic exploration: a breadth-first walk of the state graph for programs that give the answer."""

from functools import cache
from typing import Annotated

from msgspec import Meta

from executors.language.operator import Gives, Role
from executors.language.operators.outputs import count
from executors.matching import Answer
from executors.tables.column import Column
from executors.tables.rows import Rows
from nlprog.data.dataset import TaughtAnswer
from nlprog.linking.question import Mention
from nlprog.search.graph import Graph, Route
from nlprog.search.linker import AnyGraph
from nlprog.search.move import Move, can_output, try_selection
from nlprog.search.ranking import Entrances, Ranking, move_cost
from nlprog.search.relational.exploration import explore_sketches
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.recall import find_sketch
from nlprog.search.resampling import drop_dissenters
from nlprog.support.settings import Count, Settings


class SearchConfig(Settings, frozen=True):
    budget: Annotated[int, Meta(ge=0)] = 1500
    """States visited per question. 0 turns systematic exploration off."""
    capacity: Count = 16
    """Programs remembered per question."""
    prune: bool = True
    """Skip operators that no word of the question cues, and steps that look idle."""
    resamples: Annotated[int, Meta(ge=0, le=100)] = 0
    """Resampled tables on which a question's programs vote. Those that most others contradict are dropped."""


def explore(graph: AnyGraph, answer: Answer, config: SearchConfig) -> list[Route]:
    """The most plausible programs that give `answer`, best first. No state is visited twice, so no program is."""
    if not config.budget:
        return []
    if isinstance(graph, SketchGraph):
        if isinstance(answer, TaughtAnswer):
            return list(filter(None, [find_sketch(graph, answer.sketch)]))
        return explore_sketches(graph, answer, config.budget, config.capacity)
    moves, table, grammar = graph.moves, graph.table, graph.grammar
    prune = config.prune and not grammar.plain_select
    tried = [i for i, move in enumerate(moves) if not prune or graph.is_cued(move) or _is_cued_by_header(graph, move)]

    @cache
    def holds_answer(column: Column) -> bool:
        return answer.matches(()) or any(map(answer.admits, column.by_value.ascending))

    def is_hopeful(move: Move) -> bool:
        match move.operator.gives:
            case Gives.CELLS:
                return holds_answer(move.arguments[0])
            case Gives.NUMBER:
                return answer.is_number or answer.matches((None,))
            case Gives.WORDS:
                words = move.step.literals or table.by_name
                return answer.matches(()) or any(map(answer.admits, words))  # type: ignore[arg-type]
        return answer.is_grouped

    outputs = [i for i in tried if moves[i].role is Role.OUTPUT and is_hopeful(moves[i])]
    if not outputs:
        return []

    @cache
    def solutions(rows: Rows) -> list[int]:
        size = rows.bit_count()
        right = [i for i in outputs if can_output(moves[i], size, grammar) and answer.matches(moves[i].run(rows))]
        if prune and any(moves[i].operator is count for i in right):
            return [i for i in right if graph.is_cued(moves[i])]
        return right

    keep_empty = not prune or bool(solutions(0))
    steps = [i for i in tried if moves[i].role is not Role.OUTPUT]
    of_question = [i for i in steps if i in graph.question_moves and (keep_empty or moves[i].run(table.body))]
    of_question.sort(key=lambda i: move_cost(graph, i))
    of_table = [i for i in steps if i not in graph.question_moves]

    @cache
    def selected(rows: Rows) -> list[tuple[int, Rows]]:
        return [(i, after) for i in of_table if (after := try_selection(moves[i], rows, table, grammar)) is not None]

    entrances: Entrances = {graph.root: []}
    queue = [graph.root]
    for state in queue:
        if not graph.may_continue(state) or len(queue) >= config.budget:
            break
        # Which selections are legal depends on the rows alone, unless columns can be used up.
        selections = graph.row_moves(state, of_table) if grammar.plain_select else selected(state.rows)
        for index, rows in (*graph.row_moves(state, of_question), *selections):
            if (prune and rows == state.rows) or not (rows or keep_empty):
                continue
            if state.depth + 1 == grammar.max_row_steps and not solutions(rows):
                continue
            successor = graph.advance(state, moves[index], rows)
            if successor not in entrances:
                if len(queue) >= config.budget:
                    break
                entrances[successor] = []
                queue.append(successor)
            entrances[successor].append((state, index))

    ranking = Ranking(graph, entrances, config.capacity, prune=prune)
    for state in queue:
        if right := solutions(state.rows):
            ranking.offer(state, right)
    return drop_dissenters(graph, ranking.routes, config.resamples)


def _is_cued_by_header(graph: Graph, move: Move) -> bool:
    """A question such as "How many teams...?" can mean different teams without saying so, if Team is a column."""
    return move.operator.cued_by_header and graph.mentions[move.column][0] > Mention.NONE
