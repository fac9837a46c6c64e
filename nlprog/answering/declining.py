"""Why a question should not be answered, in words for whoever asked. It reads a parse, and no weights."""

from itertools import groupby
from typing import NamedTuple

from nlprog.linking.aliases import abbreviates
from nlprog.linking.look_alikes import capitalised_names
from nlprog.linking.question import Span
from nlprog.search.relational import analysis
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice, Sketch

MIN_CONFIDENCE = 0.5
_LIKELY, _POSSIBLE = 0.5, 0.2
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
    if _is_in_another_script(graph):
        return _REASONS[analysis.FOREIGN]
    if objection and chance >= (_LIKELY if confidence >= MIN_CONFIDENCE else _POSSIBLE):
        return _REASONS[objection.action].format(*objection.literals)
    if ignored := ignored_values(graph, sketch):
        return f"I cannot tell what to do with {_listed(graph, ignored)}"
    if confidence >= MIN_CONFIDENCE:
        return ""
    if unknown := graph.unexplained(sketch) & ~_named(graph):
        return f"I am not sure what is meant by {_listed(graph, unknown)}"
    return "I am not sure which reading is meant"


def ignored_values(graph: SketchGraph, sketch: Sketch) -> int:
    """The numbers, dates and names that a sketch does nothing with, as bits. Its answer would be another question's."""
    question, claimed = graph.question, graph.claimed(sketch)
    ignored = sum(topic for topic in graph.value_topics if not topic & claimed and _is_explicit(graph, topic))
    chosen = [choice for choice in sketch.filters if not choice.spans]
    for span in capitalised_names(question):
        left = span.bits & graph.unexplained(sketch) & ~_named(graph)
        words = [question.tokens[i].lower() for i in range(*span) if left >> i & 1]
        if left and not any(_stands_for(choice, words) for choice in chosen):
            ignored |= left
    return ignored


def _is_explicit(graph: SketchGraph, topic: int) -> bool:
    """A cell's word in lower case may be an ordinary word of the question, as "open" or "other" may."""
    tokens = [token for i, token in enumerate(graph.question.tokens) if topic >> i & 1]
    is_date = any(link.span.bits == topic and not isinstance(link.literal, str | float) for link in graph.links)
    return is_date or any(token[0].isdigit() for token in tokens) or (not topic & 1 and tokens[0][0].isupper())


def _stands_for(choice: Choice, words: list[str]) -> bool:
    """Whether a chosen value is a flag, or is short for these words, as Sun is for Sunday and NW for North West."""
    value = "".join(filter(str.isalpha, str(choice.literals[0]).lower())) if choice.literals else ""
    is_short_for_them = 0 < len(value) < 5 and abbreviates(value, "".join(words))
    return not value or bool(choice.item and choice.item.is_flag) or is_short_for_them


def _is_in_another_script(graph: SketchGraph) -> bool:
    """Words that are cells or headers may be in any."""
    known = _named(graph) | sum({link.span.bits for link in graph.links if link.rows})
    letters = [c for i, token in enumerate(graph.question.tokens) if not known >> i & 1 for c in token if c.isalpha()]
    return 2 * sum(letter > "\N{LATIN SMALL LETTER Y WITH STROKE}" for letter in letters) > len(letters)


def _named(graph: SketchGraph) -> int:
    words = 0
    for naming in graph.namings:
        words |= naming.tokens
    return words


def _listed(graph: SketchGraph, words: int) -> str:
    runs = [list(run) for kept, run in groupby(range(words.bit_length()), lambda i: words >> i & 1) if kept]
    return " or ".join(f'"{graph.question.text_of(Span(run[0], run[-1] + 1))}"' for run in runs[:3])
