"""A question's choices as rows of the layout."""

from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from executors.tables.column import Kind
from nlprog.encoding.features import nearness
from nlprog.encoding.layout import Layout
from nlprog.encoding.move_features import Options
from nlprog.encoding.relational.cues import CueAccount
from nlprog.encoding.relational.layout import CHANGING, Claim, Kinship, Passed, Shape, Situation, Usage, reading_of
from nlprog.linking.catalog import is_affirmative
from nlprog.linking.question import Span
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.analysis import IS, IS_NOT
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.rules import kind_of
from nlprog.search.relational.sketch import NO_ITEM, Choice, Sketch

_NEAR = 3
"""How many words from its value or column an action's cue may stand."""


class SketchFeatures:
    def __init__(self, graph: SketchGraph, layout: Layout) -> None:
        assert layout.sketches
        self.graph, self.layout, self._rows = graph, layout, layout.sketches
        moves = graph.moves
        self.spans = sorted({span for choice in moves for span in choice.spans})
        self._places: dict[object, int] = {span: 1 + i for i, span in enumerate([*self.spans, *graph.values])}
        """A value that may be chosen is read as a span is, but from its own tokens."""
        self._named_at = [*(naming.positions for naming in graph.namings), []]
        self._readings = np.array([reading_of(choice.action) for choice in moves], np.int8)
        self._slots = np.array([choice.action.slot for choice in moves], np.int8)
        self.arguments = np.array(list(map(self._arguments, moves)), np.int16)
        """[moves, 6]: as in `QuestionBatch.move_arguments`. A column's second column is its table."""
        self.fixed = np.array(list(map(self._fixed, moves, self._readings.tolist())), np.int16)
        self._tables = np.array([choice.item.table if choice.item else -1 for choice in moves], np.int16)
        words: dict[int, int] = {}
        self._word_sets = np.array([words.setdefault(self._words(choice), len(words)) for choice in moves], np.int16)
        self._distinct_words = list(words)
        """Many choices explain the same words."""
        self._cues = CueAccount(graph, self._rows.actions)

    def options(self, sketch: Sketch) -> Options:
        (legal,) = self.graph.legal(sketch).nonzero()
        rows, readings, slots = self._rows, self._readings[legal], self._slots[legal]
        claimed = self.graph.claimed(sketch)
        claims, names_left, values_left = self._claims(claimed, sketch.used_tokens)[self._word_sets[legal]].T
        actions = self.arguments[legal, 0] - self.layout.first_action
        cue_claims, cues_left = self._cues.after(sketch)[actions].T
        features = np.empty((len(legal), CHANGING), np.int16)
        features[:, 0] = rows.usage[readings, self._usages(sketch)[self.arguments[legal, 2]]]
        features[:, 1] = rows.kinship[readings, self._kinships(sketch)[self._tables[legal]]]
        features[:, 2] = rows.claim[readings, claims]
        features[:, 3] = rows.leftovers[slots, names_left, values_left]
        features[:, 4] = rows.situation[_situation(sketch), actions]
        features[:, 5] = rows.shape[slots, _shape(sketch)]
        features[:, 6] = rows.cue[actions, cue_claims]
        features[:, 7] = rows.cues_left[slots, cues_left]
        features[:, 8] = rows.words_left[slots, min(self.graph.unexplained(sketch).bit_count(), 2)]
        starts = [self.graph.moves[index] for index in legal[slots == Slot.START].tolist()]
        features[len(legal) - len(starts) :, 0] = [self._start(sketch, start, starts) for start in starts]
        return Options(legal.astype(np.int16), features)

    def _arguments(self, choice: Choice) -> tuple[int, ...]:
        read = [(choice.position, *choice.literals)] if choice.action in (IS, IS_NOT) else choice.spans
        spans = list(map(self._places.__getitem__, read))
        second = self._via(choice) if choice.join else self._table_position(choice)
        ids, families = self.layout.operator_ids, self.layout.families
        return ids[choice.action], families[choice.action], choice.position + 1, second + 1, *[*spans, 0, 0][:2]

    def _fixed(self, choice: Choice, reading: int) -> tuple[int, ...]:
        rows, graph, item = self._rows, self.graph, choice.item
        named_at, cues = self._named_at[choice.position], graph.question.cues.get(choice.action, ())
        anchors = [i for span in choice.spans for i in (span.start, span.end - 1)] or named_at
        is_near = any(abs(cue - anchor) <= _NEAR for cue in cues for anchor in anchors)
        action = rows.action.item(
            self.layout.operator_ids[choice.action] - self.layout.first_action, bool(cues) + is_near
        )
        if not item:
            return action, *[rows.blank] * 7
        second = self._via(choice) if choice.join else self._table_position(choice)
        to_table = nearness(self._named_at[second], [Span(i, i + 1) for i in named_at]) if named_at else 0
        return (
            action,
            rows.naming.item(reading, graph.namings[choice.position].strength),
            rows.blank if second == NO_ITEM else rows.table_naming.item(reading, graph.namings[second].strength),
            rows.blank if choice.link_kind is None else rows.link.item(reading, choice.link_kind),
            rows.nearness.item(
                reading, (named_at and nearness(named_at, choice.spans[:1] or [Span(i, i + 1) for i in cues])) or 0
            ),
            rows.table_nearness.item(reading, to_table),
            rows.purpose.item(reading, item.purpose, item.column.kind if item.column else Kind.TEXT, int(item.repeats)),
            rows.blank if choice.passing is None else rows.passed.item(reading, _passed(choice)),
        )

    def _table_position(self, choice: Choice) -> int:
        return self.graph.table_items[choice.item.table] if choice.item and choice.item.column else NO_ITEM

    def _via(self, start: Choice) -> int:
        """The column of the key that sets a join apart from the others of its root."""
        graph, join = self.graph, start.join
        assert join
        rivals = [other.via for other in graph.catalog.joins if other.root == join.root and other.via]
        key = join.via or (join.paths[graph.catalog.positions[rivals[0].parent]] or (None,))[-1] if rivals else None
        for position, item in enumerate(graph.items if key else ()):
            if (
                key
                and item.column
                and (graph.catalog.tables[item.table], item.column.name) == (key.child, key.columns[0])
            ):
                return position
        return NO_ITEM

    def _words(self, choice: Choice) -> int:
        return choice.span_bits | (self.graph.namings[choice.position].tokens if choice.item else 0)

    def _claims(self, claimed: int, used: int) -> NDArray[np.int8]:
        """[distinct words, 3]: their `Claim`, and how many names and values they would leave unexplained."""
        names = [topic for topic in self.graph.name_topics if not topic & claimed]
        values = [topic for topic in self.graph.value_topics if not topic & used]
        first = min((*names, *values), key=lambda topic: topic & -topic, default=0)

        def describe(words: int) -> tuple[int, ...]:
            if words & first:
                claim = Claim.NEXT
            elif words & claimed:
                claim = Claim.PARTLY_CLAIMED if words & ~claimed else Claim.CLAIMED
            else:
                claim = Claim.UNCLAIMED if words else Claim.NO_WORDS
            return claim, *(min(len([topic for topic in topics if not topic & words]), 2) for topics in (names, values))

        return np.array(list(map(describe, self._distinct_words)), np.int8)

    def _usages(self, sketch: Sketch) -> NDArray[np.int8]:
        """[no item, and then each]"""
        usages = np.zeros(1 + len(self.graph.items), np.int8)
        for choice in reversed(list(sketch.choices())):
            if choice.action.slot is Slot.SHOW:
                usages[1 + choice.position] = Usage.SHOWN_FIGURE if choice.aggregates else Usage.SHOWN
            else:
                usages[1 + choice.position] = Usage.FILTERED if choice.action.slot is Slot.FILTER else Usage.MEASURED
        return usages

    def _kinships(self, sketch: Sketch) -> NDArray[np.int8]:
        """[each table, and then none]"""
        shown = sum({choice.table_bit for choice in sketch.shown})

        def kinship(table: int, neighbours: int) -> Kinship:
            if sketch.tables >> table & 1:
                return Kinship.SHOWN if shown >> table & 1 else Kinship.USED
            if not sketch.tables:
                return Kinship.FIRST
            return Kinship.NEIGHBOUR if neighbours & sketch.tables else Kinship.FAR

        return np.array([*starmap(kinship, enumerate(self.graph.catalog.neighbours)), Kinship.NO_TABLE], np.int8)

    def _start(self, sketch: Sketch, start: Choice, rivals: list[Choice]) -> int:
        catalog, join = self.graph.catalog, start.join
        assert join
        joined = {join.root, *(catalog.positions[key.parent] for key in catalog.keys_used(join, sketch.tables))}
        unread = sum(not sketch.tables >> table & 1 for table in joined)
        is_lowest = not any(rival.table_bit & join.reach & ~start.table_bit for rival in rivals)
        keys = (choice.item for choice in (*sketch.shown, sketch.key) if choice and not choice.action.function)
        are_lone = sketch.aggregates and any(key and key.table == join.root and not key.repeats for key in keys)
        return int(self._rows.start[min(unread, 2), int(is_lowest), int(not join.via), int(are_lone)])


def _passed(choice: Choice) -> Passed:
    assert choice.item and choice.item.column and choice.passing is not None
    column = choice.item.column
    if choice.item.is_flag and choice.literals and (says_yes := is_affirmative(choice.literals[0])) is not None:
        return Passed.YES if says_yes else Passed.NO
    size, total = choice.passing.bit_count(), column.body.bit_count()
    if size <= 1:
        return Passed(size)
    return Passed.ALL if size == total else Passed.MOST if 2 * size > total else Passed.SOME


def _situation(sketch: Sketch) -> Situation:
    if measure := sketch.measure:
        if measure.aggregates:
            return Situation.FIGURE_AWAITS if measure.item else Situation.COUNT_AWAITS
        by_kind = {Kind.DATE: Situation.DATE_AWAITS, Kind.TEXT: Situation.TEXT_AWAITS}
        return by_kind.get(kind_of(measure), Situation.NUMBER_AWAITS)
    if sketch.slot > Slot.OR or not sketch.shown:
        return Situation.AFTER_FILTERS if sketch.shown else Situation.NOTHING
    if len(sketch.conditions) < 2:
        return Situation.ONE_FILTER if sketch.conditions else Situation.NO_FILTER
    one, other = sketch.conditions[-2][-1], sketch.conditions[-1][-1]
    if (
        one.table_bit == other.table_bit
        and not (one.passing or 0) & (other.passing or 0)
        and one.position == other.position
    ):
        return Situation.FILTERS_THAT_EXCLUDE_EACH_OTHER
    return Situation.FILTERS_ON_ONE_COLUMN if one.position == other.position else Situation.FILTERS_ON_TWO_COLUMNS


def _shape(sketch: Sketch) -> Shape:
    cells = [choice.item for choice in sketch.shown if choice.item and not choice.aggregates]
    if not cells:
        return Shape.FIGURES if sketch.shown else Shape.NOTHING
    if sketch.aggregates:
        return Shape.CELLS_AND_FIGURES if len(cells) < len(sketch.shown) else Shape.CELLS_BY_A_FIGURE
    return Shape.REPEATED_CELLS if all(item.repeats for item in cells) else Shape.UNIQUE_CELLS
