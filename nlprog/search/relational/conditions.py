"""The part of a sketch that the search enumerates: its join, its filters and their scope."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

from nlprog.linking.catalog import Purpose
from nlprog.search.relational import actions
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.costs import UNCUED, UNUSED_VALUE, Costs
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.rules import MAX_FILTERS, kind_of, may_filter, may_use
from nlprog.search.relational.sketch import Choice, Sketch

_KEPT = 60
"""Sets of filters of each size."""
_PER_SPAN = 14
_COMPARED = 4


class Opening(NamedTuple):
    """The choices that say which rows a query reads."""

    cost: float
    """With a guess at that of the values which it leaves unused."""
    choices: tuple[Choice, ...]
    sketch: Sketch


def openings(graph: SketchGraph, costs: Costs) -> list[Opening]:
    """The cheapest first."""
    numbers = sum({use.span_bits for use in graph.searched[Slot.USE]})

    def opening(choices: tuple[Choice, ...], sketch: Sketch) -> Opening:
        unused = [topic for topic in graph.value_topics if not topic & sketch.used_tokens]
        may_be_used_later = any(topic & numbers for topic in unused)
        return Opening(costs.total(choices) + UNUSED_VALUE * (len(unused) - 0.7 * may_be_used_later), choices, sketch)

    def extended(shorter: Opening, *more: Choice) -> Opening:
        sketch = shorter.sketch
        for choice in more:
            sketch = sketch.then(choice)
        return opening((*shorter.choices, *more), sketch)

    def promise(shorter: Opening, more: tuple[Choice, ...]) -> float:
        """Nearly the cost of the longer opening, which is slower to make."""
        return shorter.cost + costs.of(more[0].id) - UNUSED_VALUE * bool(more[0].span_bits & topics)

    topics = sum(graph.value_topics)
    filters, latest = _likeliest_filters(graph, costs), [opening((), graph.root)]
    found = list(latest)
    for _ in range(MAX_FILTERS):
        ways = [(shorter, more) for shorter in latest for more in _further(graph, shorter.sketch, filters)]
        ways = nsmallest(4 * _KEPT, ways, key=lambda way: promise(*way))
        longer = (extended(shorter, *more) for shorter, more in ways)
        latest = nsmallest(_KEPT, longer, key=lambda each: each.cost)
        found += latest
    found = nsmallest(2 * _KEPT, found, key=lambda each: each.cost)
    endings = [
        *([scope] for scope in graph.searched[Slot.SCOPE] if costs.of(scope.id) < UNCUED),
        *_comparisons(graph, costs),
    ]
    found += [
        extended(each, *more) for each in found[: _KEPT // 2] for more in endings if _fits(graph, each.sketch, more)
    ]
    return sorted(found, key=lambda each: each.cost)


def _likeliest_filters(graph: SketchGraph, costs: Costs) -> list[Choice]:
    """A few for each span, and all the values that need none."""
    by_span: dict[int, list[Choice]] = {}
    for choice in graph.searched[Slot.FILTER]:
        by_span.setdefault(choice.span_bits, []).append(choice)
    unspoken = by_span.pop(0, [])
    kept = [choice for rivals in by_span.values() for choice in nsmallest(_PER_SPAN, rivals, lambda c: costs.of(c.id))]
    return kept + nsmallest(_KEPT, unspoken, lambda choice: costs.of(choice.id))


def _further(graph: SketchGraph, sketch: Sketch, filters: Sequence[Choice]) -> Iterator[tuple[Choice, ...]]:
    """Filters without a span come last, in their own order, so that no set is tried twice."""
    last = sketch.conditions[-1][-1] if sketch.conditions else None
    for choice in filters:
        if not last or (may_filter(sketch, choice) and (last.spans or (not choice.spans and choice.id > last.id))):
            yield (choice,)
            if last and (actions.OR in graph.question.cues or last.position == choice.position):
                yield from ((choice, either) for either in graph.searched[Slot.OR])


def _comparisons(graph: SketchGraph, costs: Costs) -> Iterator[list[Choice]]:
    """Uses that keep rows by comparing them with other rows, with their likeliest columns."""
    plain = (by for by in graph.searched[Slot.BY] if not by.action.function and by.item)
    columns = sorted(
        plain, key=lambda by: costs.of(by.id) + UNCUED * (graph.items[by.position].purpose >= Purpose.IDENTITY)
    )
    for use in graph.searched[Slot.USE]:
        if (use.action.sign or use.action.selection) and use.action in graph.question.cues:
            yield from ([by, use] for by in [by for by in columns if kind_of(by) in use.action.kinds][:_COMPARED])


def _fits(graph: SketchGraph, sketch: Sketch, more: list[Choice]) -> bool:
    return may_use(sketch, *more) if more[1:] else graph.may_scope(sketch, more[0])
