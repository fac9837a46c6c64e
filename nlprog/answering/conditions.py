"""Keeping a question's conditions in its program."""

from collections.abc import Iterable, Sequence

from executors.language.operators.filters import equals
from executors.language.operators.outputs import count, select
from executors.values.printing import spoken
from executors.values.text import words
from nlprog.decoding.prediction import Weighed
from nlprog.encoding.candidates import Candidate
from nlprog.encoding.tries import Prefix
from nlprog.linking.aliases import shares_only_a_start
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Span
from nlprog.search.graph import Graph
from nlprog.search.move import Move

_DOUBT = 0.1


def capitalised(graph: Graph, spans: Iterable[Span]) -> list[Span]:
    """Those that look like names and are not headers. In a question that is all capitalised, case says nothing."""
    tokens = graph.question.tokens
    long_words = [token for token in tokens[1:] if token.isalpha() and len(token) > 3]
    if graph.question.text.isupper() or (len(long_words) > 2 and all(word[0].isupper() for word in long_words)):
        return []
    plain = 1 | graph.header_tokens
    return [span for span in spans if not plain >> span.start & 1 and tokens[span.start][0].isupper()]


def dropped_names(candidate: Candidate) -> list[Span]:
    """Names in the table that the program neither looks up nor implies, as "Corvid Glass" implies "Glass"."""
    graph = candidate.graph
    passing = [move.passing for move in candidate.moves]
    links = [link for link in graph.links if link.rows and link.kind <= LinkKind.WORD]
    met = candidate.state.used_tokens
    for link in links:
        if any(rows and not rows & ~link.rows for rows in passing):
            met |= link.span.bits
    return capitalised(graph, dict.fromkeys(link.span for link in links if not link.span.bits & met))


def stretched_names(candidate: Candidate) -> list[Span]:
    """Unknown words beside one that only resembles a cell's: "jimmie johnson" is not Johnny Sauter."""
    graph = candidate.graph
    alike = [
        span
        for move in candidate.moves
        if move.link_kind is LinkKind.SIMILAR_WORD and len(move.spans) == 1
        for span in move.spans
        if shares_only_a_start(graph.question.words[span.start], words(spoken(move.step.literals[0])))
    ]
    touching = (s for s in unknown_spans(graph) if any(s.end == span.start or s.start == span.end for span in alike))
    return [span for span in touching if not span.bits & graph.header_tokens]


def doubting_stray_numbers(beam: Sequence[Weighed]) -> list[Weighed]:
    """The beam, with little left for programs that find nothing by looking up "four", or the 2010 of "Sales 2010"."""
    graph = beam[0][0].graph

    def is_stray(move: Move) -> bool:
        is_number = move.operator is equals and isinstance(move.step.literals[0], float)
        is_word = move.link_kind is LinkKind.SPELLED_VALUE or bool(move.span_bits & graph.header_tokens)
        return is_number and is_word and not move.passing

    def doubt(candidate: Candidate) -> float:
        return _DOUBT if not candidate.denotation and any(map(is_stray, candidate.moves)) else 1.0

    return [(candidate, chance * doubt(candidate)) for candidate, chance in beam]


def keeping_names(beam: Sequence[Weighed]) -> list[Weighed]:
    """The beam, less any program that answers as if a name had not been asked about.

    If that leaves nothing, and the table lacks the name, the result is the program that looks it up.
    """
    leader, chance = max(beam, key=lambda weighed: weighed[1])
    graph = leader.graph
    if not (names := capitalised(graph, unknown_spans(graph)) or stretched_names(leader)):
        return [weighed for weighed in beam if not dropped_names(weighed[0])] or list(beam)
    wanted = sum(span.bits for span in names)
    if kept := [(candidate, chance) for candidate, chance in beam if candidate.state.used_tokens & wanted]:
        return kept
    root = Prefix(leader.prefix.input)
    lookup = next(
        i for i, move in enumerate(graph.moves) if move.link_kind is LinkKind.UNKNOWN and move.span_bits & wanted
    )
    prefix = root.extend(root.slot_of(lookup))
    options = prefix.options.moves.tolist()
    fallback = count if leader.program.steps[-1].operator.counts else select
    output = (
        leader.route[-1]
        if leader.route[-1] in options
        else next(i for i in options if graph.moves[i].operator is fallback)
    )
    return [(Candidate.ending(prefix, prefix.slot_of(output), leader.log_prob), chance / 2)]


def unknown_spans(graph: Graph) -> list[Span]:
    return list(dict.fromkeys(link.span for link in graph.links if link.kind is LinkKind.UNKNOWN))
