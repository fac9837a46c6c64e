"""From a dataset's question to its graph."""

from executors.errors import InputError
from nlprog.data.dataset import Asked
from nlprog.linking.excerpt import excerpt
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph

_MAX_COLUMNS = 240
"""About as many as an encoder can read. A wider table is narrowed to the columns that its question is about."""


def link_question(asked: Asked, grammar: Grammar) -> Graph:
    try:
        table = excerpt(asked.table, asked.question, grammar.cues, max_rows=asked.table.size, max_columns=_MAX_COLUMNS)
        return Graph(asked.question, table, grammar)
    except InputError as error:
        raise InputError(f"{asked.id}: {error}") from None
