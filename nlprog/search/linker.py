"""From a dataset's question to its graph."""

from typing import TypeAlias

from executors.errors import InputError
from executors.tables.database import Database
from nlprog.data.dataset import Asked
from nlprog.linking.excerpt import excerpt
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.search.relational.graph import SketchGraph

AnyGraph: TypeAlias = Graph | SketchGraph
"""The trainer and the decoder use only what the two have in common."""
_MAX_COLUMNS = 240
"""About as many as an encoder can read. A wider table is narrowed to the columns that its question is about."""


def link_question(asked: Asked, grammar: Grammar) -> AnyGraph:
    try:
        if grammar.sketches:
            return SketchGraph(asked.question, Database.of(asked.table), grammar)
        table = excerpt(asked.table, asked.question, grammar.cues, max_rows=asked.table.size, max_columns=_MAX_COLUMNS)
        return Graph(asked.question, table, grammar)
    except InputError as error:
        raise InputError(f"{asked.id}: {error}") from None


def table_graph(graph: AnyGraph) -> Graph:
    """For what works only on one table's moves: the dual loop, the reranker and deletions."""
    if isinstance(graph, SketchGraph):
        raise InputError("that works on questions about single tables, and these are about databases")
    return graph
