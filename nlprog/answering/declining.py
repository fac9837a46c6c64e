"""Why a question should not be answered, in words for whoever asked. It reads a parse, and no weights."""

from itertools import groupby
from typing import NamedTuple

from executors.values.text import words
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Span
from nlprog.search.relational import analysis
from nlprog.search.relational.accounting import ignored_words, is_senseless, named_words
from nlprog.search.relational.actions import EQUALS
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice, Sketch

MIN_CONFIDENCE = 0.5
_LIKELY, _POSSIBLE = 0.5, 0.2
FILLERS = frozenset(
    words(
        """we us our my your get got give show list find tell display see need want please can could would will about
        across people person thing row record entry so far yet just ever don doesn didn haven hasn isn aren wasn"""
    )
)
"""They are never what stands in the way."""
_REASONS = {
    analysis.MISSING: 'nothing in the data seems to be about "{0}"',
    analysis.UNSUPPORTED: '"{0}" asks for something that I cannot work out',
    analysis.CHAT: "that is not a question about the rows of the data",
    analysis.FOLLOW_UP: "that seems to lean on an earlier question; ask it in full",
    analysis.FOREIGN: "I understand only English",
}


class Parse(NamedTuple):
    graph: SketchGraph
    sketch: Sketch
    confidence: float
    objection: Choice | None = None
    """The policy's likeliest reason to decline."""
    objection_chance: float = 0.0
    """Of all its reasons together."""


def reason_to_decline(parse: Parse) -> str:
    """Empty if there is none."""
    graph, sketch, confidence, objection, chance = parse
    if not any(graph.question.words):
        return _REASONS[analysis.CHAT]
    if _is_in_another_script(graph):
        return _REASONS[analysis.FOREIGN]
    if _looks_up_an_absent_name(parse):
        return ""
    if objection and chance >= (_LIKELY if confidence >= MIN_CONFIDENCE else _POSSIBLE):
        return _REASONS[objection.action].format(*objection.literals)
    if ignored := ignored_words(graph, sketch):
        return f"I cannot tell what to do with {_listed(graph, ignored)}"
    if confidence >= MIN_CONFIDENCE and not is_senseless(sketch):
        return ""
    if unknown := graph.unexplained(sketch) & ~named_words(graph) & ~_fillers(graph):
        return f"I am not sure what is meant by {_listed(graph, unknown)}"
    return "I am not sure which reading is meant"


def _looks_up_an_absent_name(parse: Parse) -> bool:
    """Then no row matches, however unsure the rest is. In "the Wholesale channel", the name is a missing column's."""
    graph, sketch, _, objection, chance = parse
    lone = (first for first, *others in sketch.conditions if not others and first.action is EQUALS)
    names = sum(choice.span_bits for choice in lone if choice.link_kind is LinkKind.UNKNOWN)
    is_qualified = names.bit_count() == 1 and names << 1 & graph.unexplained(sketch) & ~_fillers(graph)
    objects_to_more = objection and chance >= _LIKELY and not objection.span_bits & names
    is_in_doubt = is_qualified or objects_to_more or sketch.scope or sketch.counted or ignored_words(graph, sketch)
    return bool(names) and not is_in_doubt


def _is_in_another_script(graph: SketchGraph) -> bool:
    """Words that are cells or headers may be in any."""
    known = named_words(graph) | sum({link.span.bits for link in graph.links if link.rows})
    letters = [c for i, token in enumerate(graph.question.tokens) if not known >> i & 1 for c in token if c.isalpha()]
    return 2 * sum(letter > "\N{LATIN SMALL LETTER Y WITH STROKE}" for letter in letters) > len(letters)


def _fillers(graph: SketchGraph) -> int:
    return sum(1 << i for i, word in enumerate(graph.question.words) if word in FILLERS)


def _listed(graph: SketchGraph, bits: int) -> str:
    runs = [list(run) for kept, run in groupby(range(bits.bit_length()), lambda i: bits >> i & 1) if kept]
    return " or ".join(f'"{graph.question.text_of(Span(run[0], run[-1] + 1))}"' for run in runs[:3])
