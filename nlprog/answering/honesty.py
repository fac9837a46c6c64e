"""Keeping a question's conditions in its program, and saying what a program took for granted."""

from collections.abc import Iterator, Sequence

from executors.operators import Role
from executors.table import Table
from executors.text import words
from executors.values import Phrase, spoken
from nlprog.policy.beam import Weighed
from nlprog.policy.prefix import Prefix
from nlprog.policy.reranker import Candidate
from nlprog.search.graph import Graph
from nlprog.search.linking import LinkKind
from nlprog.search.moves import Move
from nlprog.search.question import Span

_LOOSE = (LinkKind.PHRASE, LinkKind.WORD, LinkKind.SIMILAR_WORD)
_LISTED = 3


def absent_names(graph: Graph) -> list[Span]:
    """Capitalised words that are in no cell or header. In a question that is all capitalised, case says nothing."""
    question = graph.question
    later = [token for token in question.tokens[1:] if token.isalpha()]
    if all(token[0].isupper() for token in later if len(token) > 3) and sum(len(token) > 3 for token in later) > 2:
        return []
    if question.text.isupper():
        return []
    named = {position for _, positions in graph.mentions for position in positions}
    unknown = dict.fromkeys(link.span for link in graph.links if link.kind is LinkKind.UNKNOWN)
    return [
        span for span in unknown if span.start and question.tokens[span.start][0].isupper() and span.start not in named
    ]


def keeping_names(beam: Sequence[Weighed]) -> list[Weighed]:
    """The beam, less any program that answers as if a name which the table lacks had not been asked about.

    If that leaves nothing, the result is the program that looks the name up.
    """
    leader, chance = max(beam, key=lambda weighed: weighed[1])
    graph = leader.prefix.features.graph
    if not (names := absent_names(graph)):
        return list(beam)
    wanted = sum(span.bits for span in names)
    if kept := [(candidate, chance) for candidate, chance in beam if candidate.prefix.state.used_tokens & wanted]:
        return kept
    root = Prefix(leader.prefix.features)
    lookup = next(
        i for i, move in enumerate(graph.moves) if move.link_kind is LinkKind.UNKNOWN and move.span_bits & wanted
    )
    prefix = root.extend(root.slot_of(lookup))
    options = prefix.options.moves.tolist()
    fallback = "count" if leader.program.steps[-1].name.startswith("count") else "select"
    output = (
        leader.route[-1]
        if leader.route[-1] in options
        else next(i for i in options if graph.moves[i].step.name == fallback)
    )
    return [(Candidate.ending(prefix, prefix.slot_of(output), leader.log_prob), chance / 2)]


def notes_on(candidate: Candidate, table: Table) -> Iterator[str]:
    graph = candidate.prefix.features.graph
    moves = [graph.moves[index] for index in candidate.route]
    for move in moves:
        if move.role is Role.FILTER:
            yield from _loose_matches(move, graph, table)
    for span in graph.unused_topic_spans(candidate.prefix.state.used_tokens):
        if not any(span.bits >> position & 1 for _, positions in graph.mentions for position in positions):
            yield f'The program does not use "{graph.question.text_of(span)}".'
    if table.total and not any(move.step.name == "total_row" for move in moves):
        count = table.total.bit_count()
        yield "The total row was left out." if count == 1 else f"{count:,} total rows were left out."


def _loose_matches(move: Move, graph: Graph, table: Table) -> Iterator[str]:
    for link in graph.links:
        if link.span not in move.spans or link.column != move.column or link.literal not in move.step.literals:
            continue
        said, column = graph.question.text_of(link.span), table.by_name[graph.table.columns[link.column].name]
        if link.kind is LinkKind.UNKNOWN and not column.matching(link.literal):
            yield f'No cell of {column.name} holds "{said}".'
        elif link.kind in _LOOSE:
            cells = (
                column.containing(words(link.literal.text))
                if isinstance(link.literal, Phrase)
                else [spoken(link.literal)]
            )
            listed = ", ".join(f'"{cell[:60]}{"…" * (len(cell) > 60)}"' for cell in cells[:_LISTED])
            more = f" and {len(cells) - _LISTED:,} more" * (len(cells) > _LISTED)
            yield f'"{said}" was matched loosely, to {listed}{more}.'
