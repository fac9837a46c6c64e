"""How plausible a sketch is before any learning. It orders the search, and decides what a memory starts with."""

from collections.abc import Iterable
from functools import cache

from executors.tables.column import Kind
from nlprog.linking.catalog import Purpose
from nlprog.linking.links import LinkKind
from nlprog.linking.names import Strength
from nlprog.search.relational import actions
from nlprog.search.relational.actions import Action, Slot
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice, Sketch

UNUSED_VALUE = 2.0
UNUSED_NAME = 0.6
UNCUED = 1.5
_COLUMN = dict(zip(Strength, (1.3, 0.6, 0.5, 0.5, 0.15, 0.0), strict=True))
_TABLE = dict(zip(Strength, (0.4, 0.25, 0.2, 0.15, 0.05, 0.0), strict=True))
_LINK = {
    LinkKind.PHRASE: 0.4,
    LinkKind.WORD: 0.7,
    LinkKind.SIMILAR_WORD: 0.6,
    LinkKind.VALUE_IN_RANGE: 0.1,
    LinkKind.VALUE_OUT_OF_RANGE: 0.6,
    LinkKind.SPELLED_VALUE: 0.4,
    LinkKind.STOP_WORD: 1.0,
    LinkKind.UNKNOWN: 1.0,
}
_SLOT = {Slot.FILTER: 0.3, Slot.SCOPE: 0.5, Slot.BY: 0.2, Slot.USE: 0.2, Slot.GROUP: 0.2, Slot.DISTINCT: 0.3}
_UNSPOKEN = 0.6
"""For a filter whose value is not in the question."""
KEY = 0.25
_CUE_WINDOW = 3


class Costs:
    """Weak links, missing cues, and columns that the question does not name cost more. So do words left unexplained."""

    def __init__(self, graph: SketchGraph) -> None:
        self._graph = graph
        self.of = cache(lambda index: self._choice(graph.moves[index]))

    def total(self, choices: Iterable[Choice]) -> float:
        return sum(self.of(choice.id) for choice in choices)

    def of_start(self, start: Choice) -> float:
        """With that of the names which nothing in its reach could explain."""
        graph, claimed = self._graph, 0
        for item, naming in zip(graph.items, graph.namings, strict=True):
            claimed |= naming.tokens if start.join and start.join.reach >> item.table & 1 else 0
        return self.of(start.id) + UNUSED_NAME * sum(not topic & claimed for topic in graph.name_topics)

    def of_ending(self, sketch: Sketch, start: Choice) -> float:
        """For the keys that are followed, and for the words that nothing explains."""
        graph, catalog = self._graph, self._graph.catalog
        assert start.join
        keys = catalog.keys_used(start.join, sketch.tables)
        tables = {start.join.root, *(catalog.positions[key.parent] for key in keys)}
        positions = [choice.position for choice in sketch.choices()]
        positions += [graph.table_items[table] for table in tables if table in graph.table_items]
        claimed = sketch.used_tokens
        for position in positions:
            claimed |= graph.namings[position].tokens
        unused = sum(not topic & claimed for topic in graph.name_topics)
        is_idle = keys and not sketch.tables & start.table_bit and not graph.namings[start.position].strength
        cost = KEY * (len(keys) + bool(is_idle)) + UNUSED_NAME * unused
        return cost + UNUSED_VALUE * graph.unused_topics(sketch.used_tokens)

    def _choice(self, choice: Choice) -> float:
        graph, action, item = self._graph, choice.action, choice.item
        cost = _SLOT.get(action.slot, 0.0) + _LINK.get(choice.link_kind or LinkKind.CELL, 0.0) + self._cue(choice)
        cost += _UNSPOKEN * (action.slot is Slot.FILTER and not choice.spans)
        if item and item.column:
            column = _COLUMN[graph.namings[choice.position].strength]
            if choice.link_kind is not None and choice.link_kind <= LinkKind.CELL:
                column /= 4
            elif item.purpose is Purpose.NAME or (action is actions.GROUP and item.purpose is Purpose.IDENTITY):
                column = min(column, 0.4)
            elif action.slot is Slot.BY and (item.column.kind is Kind.TEXT or item.purpose is not Purpose.PLAIN):
                column *= 1.25
            cost += column + _TABLE[graph.namings[graph.table_items[item.table]].strength]
        elif item:
            cost += _TABLE[graph.namings[choice.position].strength]
        return cost + (0.3 if action.selection or action is actions.HAS else 0.0)

    def _cue(self, choice: Choice) -> float:
        action = choice.action
        if action is actions.EQUALS and not isinstance(choice.literals[0], str):
            return UNCUED * any(self._is_cued_near(bound, choice) for bound in actions.BOUNDS)
        if not action.cues or action is actions.GROUP:
            return 0.0
        if action in (actions.DISTINCT, actions.OR):
            return 0.0 if action in self._graph.question.cues else UNCUED / 3
        if choice.spans and not action.limited and action in self._graph.question.cues:
            return 0.0 if self._is_cued_near(action, choice) else UNCUED / 2
        return 0.0 if action in self._graph.question.cues else UNCUED

    def _is_cued_near(self, action: Action, choice: Choice) -> bool:
        start, end = choice.spans[0].start - _CUE_WINDOW, choice.spans[-1].end + _CUE_WINDOW - 1
        return any(start <= position < end for position in self._graph.question.cues.get(action, ()))
