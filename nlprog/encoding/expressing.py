"""Finding a given program among a question's routes."""

from collections.abc import Sequence
from itertools import takewhile

from executors.language.interpreter import advance
from executors.language.operator import Role
from executors.language.program import Program, Step
from nlprog.encoding.inputs import Input
from nlprog.encoding.tries import Prefix, Trie
from nlprog.search.linker import table_graph


def express(program: Program, item: Input) -> Trie:
    """A trie that holds the program, or is empty if the question cannot express it.

    A filter may spell its value another way, as long as the same rows pass, and neighbouring filters may swap.
    """
    root = Prefix(item)
    return _follow(root, root, program.steps) or Trie(root)


def _follow(root: Prefix, prefix: Prefix, steps: Sequence[Step]) -> Trie | None:
    graph = table_graph(prefix.input.graph)
    filters = list(takewhile(lambda step: step.operator.role is Role.FILTER, steps))
    for position, step in enumerate(filters or steps[:1]):
        passing = advance(step, graph.table.body, graph.table) if filters else None
        for slot, index in enumerate(prefix.options.moves.tolist()):
            move = graph.moves[index]
            if move.operator is not step.operator or move.step.columns != step.columns:
                continue
            is_alike = move.run(graph.table.body) == passing if filters else move.step == step
            if not is_alike:
                continue
            if len(steps) == 1:
                return Trie(root, [prefix.route_through(slot)], prefix.lineage())
            if found := _follow(root, prefix.extend(slot), [*steps[:position], *steps[position + 1 :]]):
                return found
    return None
