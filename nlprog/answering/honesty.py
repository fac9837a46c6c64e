"""Keeping a question's conditions in its program, and saying what a program took for granted."""

from collections.abc import Iterator, Sequence

from executors.operators import Role
from executors.table import Table
from executors.text import words
from executors.values import Phrase, spoken
from nlprog.policy.beam import Weighed
from nlprog.policy.prefix import Prefix
from nlprog.policy.reranker import Candidate
from nlprog.search.aliases import shares_only_a_start
from nlprog.search.graph import Graph
from nlprog.search.linking import LinkKind
from nlprog.search.moves import Move
from nlprog.search.question import Span

_LOOSE = (LinkKind.PHRASE, LinkKind.WORD, LinkKind.SIMILAR_WORD)
_LISTED = 3
_DOUBT = 0.1


def absent_names(graph: Graph) -> list[Span]:
    """Capitalised words that are in no cell or header. In a question that is all capitalised, case says nothing."""
    tokens = graph.question.tokens
    long_words = [token for token in tokens[1:] if token.isalpha() and len(token) > 3]
    if graph.question.text.isupper() or (len(long_words) > 2 and all(word[0].isupper() for word in long_words)):
        return []
    named = {position for _, positions in graph.mentions for position in positions}
    return [span for span in _unknown(graph) if span.start not in {0, *named} and tokens[span.start][0].isupper()]


def stretched_names(candidate: Candidate) -> list[Span]:
    """Unknown words beside one that only resembles a cell's: "jimmie johnson" is not Johnny Sauter."""
    graph = candidate.prefix.features.graph
    words_at = {position for _, positions in graph.mentions for position in positions}
    alike = [
        span
        for move in map(graph.moves.__getitem__, candidate.route)
        if move.link_kind is LinkKind.SIMILAR_WORD and len(move.spans) == 1
        for span in move.spans
        if shares_only_a_start(graph.question.words[span.start], words(spoken(move.step.literals[0])))
    ]
    touching = (s for s in _unknown(graph) if any(s.end == span.start or s.start == span.end for span in alike))
    return [span for span in touching if span.start not in words_at]


def doubting_stray_numbers(beam: Sequence[Weighed]) -> list[Weighed]:
    """The beam, with little left for programs that find nothing by looking up "four", or the 2010 of "Sales 2010"."""
    graph = beam[0][0].prefix.features.graph
    in_headers = sum({1 << position for _, positions in graph.mentions for position in positions})

    def is_stray(move: Move) -> bool:
        is_number = move.step.name == "equals" and isinstance(move.step.literals[0], float)
        return (
            is_number
            and not move.passing
            and bool(move.link_kind is LinkKind.SPELLED_VALUE or move.span_bits & in_headers)
        )

    def doubt(candidate: Candidate) -> float:
        return _DOUBT if not candidate.denotation and any(is_stray(graph.moves[i]) for i in candidate.route) else 1.0

    return [(candidate, chance * doubt(candidate)) for candidate, chance in beam]


def keeping_names(beam: Sequence[Weighed]) -> list[Weighed]:
    """The beam, less any program that answers as if a name which the table lacks had not been asked about.

    If that leaves nothing, the result is the program that looks the name up.
    """
    leader, chance = max(beam, key=lambda weighed: weighed[1])
    graph = leader.prefix.features.graph
    if not (names := absent_names(graph) or stretched_names(leader)):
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
    if candidate.denotation and all(value is None for value in candidate.denotation) and candidate.prefix.state.rows:
        yield "Rows match, but their cells are empty."
    if table.total and not any(move.step.name == "total_row" for move in moves):
        count = table.total.bit_count()
        yield "The total row was left out." if count == 1 else f"{count:,} total rows were left out."


def _unknown(graph: Graph) -> list[Span]:
    return list(dict.fromkeys(link.span for link in graph.links if link.kind is LinkKind.UNKNOWN))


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
