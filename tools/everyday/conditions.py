"""From a condition, as datasets/everyday writes it, to the filter that stands for it."""

from collections.abc import Iterator
from contextlib import suppress

from executors.tables.column import Kind
from executors.values.types import Literal
from nlprog.linking.catalog import is_affirmative
from nlprog.linking.links import quantities
from nlprog.linking.periods import Periods
from nlprog.linking.question import Question
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice

_ACTIONS = {
    "=": ("equals", "is", "zero", "between"),
    "!=": ("differs", "is not", "outside"),
    ">": ("greater", "positive", "future"),
    "<": ("less", "negative", "past"),
    ">=": ("at_least", "future"),
    "<=": ("at_most", "past"),
    "between": ("between",),
    "outside": ("outside",),
    "has": ("contains",),
    "starts": ("starts with",),
    "ends": ("ends with",),
    "empty": ("empty",),
    "filled": ("filled",),
}
SIGNS = tuple(_ACTIONS)


class Unreachable(Exception):
    """The graph offers no way to write the query."""


class Absent(Unreachable):
    """The question names a value that no cell has, in a way that linking does not take for a name."""


def find_filter(graph: SketchGraph, position: int, sign: str, text: str) -> Choice:
    item = graph.items[position]
    assert item.column
    if item.is_flag and (says_yes := is_affirmative(text)) is not None and sign in ("=", "!="):
        wanted = (value for value in item.few_values if is_affirmative(value) == (says_yes == (sign == "=")))
        sign, text = "=", str(next(wanted, text))
    names = [f"where {name}" for name in _ACTIONS[sign]]
    offered = [c for c in graph.in_slot[Slot.FILTER] if c.position == position and c.action.name in names]
    ends = text.split(" and ") if sign in ("between", "outside") else [text] * bool(text)
    is_timed = item.column.kind is Kind.DATE or item.column.is_clock
    if not is_timed or not text:
        alike = (c for c in offered if len(c.literals) == len(ends) and all(map(_is_same, c.literals, ends)))
        if found := max(alike, key=lambda choice: (bool(choice.spans), -(choice.link_kind or 0)), default=None):
            return found
    if item.column.kind is Kind.TEXT and sign == "=" and not item.column.by_value[text]:
        raise Absent(text)
    if item.column.kind is not Kind.TEXT and (found := next(_by_words(graph, position, offered, ends), None)):
        return found
    raise Unreachable(f"no filter {item.column.name} {sign} {text}")


def _is_same(literal: Literal, text: str) -> bool:
    if isinstance(literal, float):
        with suppress(ValueError):
            return literal == float(text)
    return str(literal).lower() == text.lower()


def _by_words(graph: SketchGraph, position: int, offered: list[Choice], ends: list[str]) -> Iterator[Choice]:
    """Those whose values are what these words mean, and then those whose spans are most nearly these words."""
    meant = []
    for end in ends:
        alone = Question(end, graph.grammar.cues)
        links = Periods(alone, quantities(alone)).links(position, graph.items[position])
        meant += sorted(links, key=lambda link: link.span.start - link.span.end)[:1]
    if len(meant) == len(ends):
        first, last = meant[0].literal, meant[-1].until or meant[-1].literal
        fitting = [
            c for c in offered if c.literals in ((first,), (last,), (first, last)) and c.aspect == meant[0].aspect
        ]
        yield from sorted(fitting, key=lambda choice: (-len(choice.literals), -choice.span_bits.bit_count()))
    places = [graph.question.text.lower().find(end.lower()) for end in ends]
    if -1 not in places and (meant or not ends[0].replace(".", "").isdigit()):
        bits = sum({graph.question.span_at(at, at + len(end)).bits for at, end in zip(places, ends, strict=True)})
        touching = [choice for choice in offered if choice.span_bits & bits and len(choice.spans) <= len(ends)]
        yield from sorted(touching, key=lambda choice: (choice.span_bits ^ bits).bit_count())
