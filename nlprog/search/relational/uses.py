"""The sorts, limits and thresholds that could leave an answer's rows."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from executors.matching.relations import RelationAnswer
from executors.tables.column import Column
from executors.tables.rows import Rows
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.costs import UNCUED, Costs
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice, Choices

_FURTHER_MEASURES = 3


class UseFinder:
    def __init__(self, graph: SketchGraph, costs: Costs, answer: RelationAnswer) -> None:
        self._costs, self._answer, uses = costs, answer, graph.searched[Slot.USE]
        self._sorts = [use for use in uses if use.action.descends is not None]
        self.thresholds = [use for use in uses if use.action.takes_number and use.action.function]
        """Those that a HAVING could use."""

    def sorts(self, keys: Sequence[Any], rows: Sequence[object], is_whole: bool, slack: float) -> Iterator[Choice]:
        """Those that put the answer's first row first, and leave as many rows as it has.

        `keys` are the rows' sort keys. With `is_whole`, the rows are the answer's, and none needs cutting off.
        """
        filled, size = [key for key in keys if key is not None], len(self._answer.rows)
        firsts = {key for key, row in zip(keys, rows, strict=True) if size and row == self._answer.rows[0]}
        lowest, highest = min(filled, default=None), max(filled, default=None)
        for use in self._sorts:
            if not size or (highest if use.action.descends else lowest) in firsts:
                limit: Any = use.literals[0] if use.literals else 1
                fits = limit == size or (is_whole and limit > size) if use.action.limited else is_whole
                if fits and self._costs.of(use.id) <= slack:
                    yield use

    def further_sorts(self, first: Choice | None, measures: Sequence[Choice]) -> Iterator[Choices]:
        """A measure and its use: to break the ties of `first` or, without one, to follow a HAVING."""
        others = (measure for measure in measures[:_FURTHER_MEASURES] if measure is not first)
        named = [measure for measure in others if self._costs.of(measure.id) < UNCUED]
        return product(named, (use for use in self._sorts if not (first and use.action.limited)))

    def havings(self, figures: Column, groups: Rows) -> Iterator[Choice]:
        """Those that leave as many groups as the answer has rows, or several to take the first of."""
        size = len(self._answer.rows)
        for use in self.thresholds:
            assert use.action.function
            passed = (groups & use.action.function.run(figures, *use.literals)).bit_count()
            if passed == size or (self._answer.ordered and passed > size == 1):
                yield use
