"""Questions about rows that are gone: the same words on a table without the rows that they name."""

from dataclasses import dataclass

from executors.language.operators.filters import equals
from executors.language.operators.outputs import count, select
from executors.language.program import Step
from executors.matching import SetAnswer
from nlprog.data.dataset import Example
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Span
from nlprog.search.graph import Graph, Route

_MIN_ROWS = 2


@dataclass(frozen=True, slots=True)
class Deletion(Example):
    """Its answer is no match, or 0 for a count."""

    span: Span
    """The words that named the rows."""
    column: str
    output: Step
    """The lookup's last step."""


def without_named_rows(example: Example, graph: Graph, loosest: LinkKind = LinkKind.WORD) -> Deletion | None:
    """None unless the question is a lookup or a count: one filter on a value that it quotes, then an output."""
    table, moves = example.table, graph.moves
    filters = [move for move in moves if move.operator is equals and (move.link_kind or 0) <= loosest]
    outputs = [move for move in moves if move.operator in (select, count) and not move.part]
    counts = {"many", "number", "count"}.intersection(graph.question.words)
    for named in sorted(filters, key=lambda move: (move.link_kind, move.spans[0].start - move.spans[0].end)):
        rows = named.run(table.body)
        if graph.unused_topics(named.span_bits) or (table.body & ~rows).bit_count() < _MIN_ROWS:
            continue
        for output in outputs:
            fits = counts if output.operator is count else output.column != named.column
            if fits and example.answer.matches(output.run(rows)):
                # The same words may name rows in other columns too.
                for other in filters:
                    rows |= other.run(table.body) if other.spans == named.spans else 0
                answer = SetAnswer(["0"] if output.operator is count else [])
                column, step = named.step.columns[0], output.step
                return Deletion(
                    example.id, example.question, table.subset(table.body & ~rows), answer, named.spans[0], column, step
                )
    return None


def empty_routes(graph: Graph, deletion: Deletion) -> list[Route]:
    """The programs that keep the condition, and so find nothing."""
    filters = [
        (move.step.columns[0] != deletion.column, i)
        for i, move in enumerate(graph.moves)
        if move.operator is equals and move.span_bits & deletion.span.bits and not move.run(graph.table.body)
    ]
    outputs = [i for i, move in enumerate(graph.moves) if move.step == deletion.output]
    return [(i, output) for astray, i in filters if astray == min(filters)[0] for output in outputs]
