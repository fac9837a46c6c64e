"""Solving the rest of a sketch from the answer: the columns that hold its values, and the sort or cut that gives it.

What is proposed here is only likely to be right. The search runs each proposal before it is remembered.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice, takewhile
from math import inf
from typing import Any, NamedTuple

from executors.language.expression import Expression
from executors.language.frames import Frame, Grouped
from executors.matching.relations import RelationAnswer, comparable
from executors.tables.column import Column, Kind
from executors.tables.derived import order_of
from executors.tables.rows import Rows, pick
from nlprog.linking.catalog import Purpose
from nlprog.search.relational import actions
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.building import Builder
from nlprog.search.relational.costs import Costs
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.rules import kind_of
from nlprog.search.relational.sketch import Choice, Choices
from nlprog.search.relational.uses import UseFinder
from nlprog.support.caches import table_cache

_PER_COLUMN, _COMBINATIONS, _MEASURES, _HIDDEN_KEYS = 4, 6, 10, 5


class _Task(NamedTuple):
    builder: Builder
    frame: Frame
    rows: Rows
    slack: float


class Solver:
    """For one question and its answer. `work` counts the cells that it has read."""

    def __init__(self, graph: SketchGraph, costs: Costs, answer: RelationAnswer, budget: int) -> None:
        self._graph, self._costs, self._answer, self._wanted = graph, costs, answer, Counter(answer.rows)
        self.work, self._budget = 0, budget
        shown, by, self._keys = (self._by_cost(graph.searched[slot]) for slot in (Slot.SHOW, Slot.BY, Slot.GROUP))
        values_by_column = answer.columns or [frozenset()] * (answer.width or 1)
        self._cells = [self._sources(values, shown) for values in values_by_column]
        """For each column of the answer, the choices that could give it without aggregating."""
        self._figures = [choice for choice in shown if choice.aggregates]
        self._whole = [choice for choice in shown if choice.action is actions.SHOW_ALL and answer.width != 1]
        self._by_cells, self._by_figures = ([c for c in by if c.aggregates is wanted] for wanted in (False, True))
        self._is_figure = [all(not isinstance(value, str) for value in values) for values in values_by_column]
        self._may_be_total = [
            is_figure or (len(answer.rows) == 1 and any(kind_of(choice) is Kind.DATE for choice in cells))
            for is_figure, cells in zip(self._is_figure, self._cells, strict=True)
        ]
        """A date may be the earliest or the latest."""
        self._least: dict[int, list[float]] = {}
        self._expressions: dict[object, Expression] = {}
        self._uses = UseFinder(graph, costs, answer)

    def least_cost(self, reach: int) -> float:
        """Of the answer's columns, from these tables, as bits. It is infinite if they cannot hold its text."""
        least = sum(self._least_costs(reach))
        return min([least, *(self._costs.of(choice.id) for choice in _within(self._whole, reach) if least < inf)])

    def proposals(self, builder: Builder, frame: Frame, rows: Rows, slack: float) -> Iterator[Choices]:
        """Choices that may turn these rows into the answer. None costs over `slack` more than its rivals."""
        size, ordered = len(self._answer.rows), self._answer.ordered
        if rows.bit_count() < size and size > 1:
            return
        task = _Task(builder, frame, rows, slack)
        cells = self._cell_options(task)
        whole = [
            (choice,)
            for choice in _within(self._whole, builder.join.reach)
            if self._answer.width == len(builder.shown(choice))
        ]
        for shown in (*self._cheapest(cells), *whole):
            yield from self._endings(task, shown, self._by_cells)
        if size == 1 and not ordered and all(self._may_be_total):
            yield from self._grouped(task, [None] * len(cells), None)
        if rows or not size:
            options = [[*each, *[None] * is_figure] for each, is_figure in zip(cells, self._is_figure, strict=True)]
            for keys in self._cheapest(options):
                for hidden in self._hidden_keys(keys, task):
                    yield from self._grouped(task, keys, hidden)

    def proposals_about_values(self, builder: Builder, frame: Frame, rows: Rows, slack: float) -> Iterator[Choices]:
        """For both, but not and never: columns that hold the answer."""
        return iter(self._cheapest(self._cell_options(_Task(builder, frame, rows, slack)))[:3])

    def _least_costs(self, reach: int) -> list[float]:
        if reach not in self._least:
            pairs = zip(self._cells, self._may_be_total, strict=True)
            options = (_within(cells + self._figures * may_be_total, reach) for cells, may_be_total in pairs)
            self._least[reach] = [min((self._costs.of(c.id) for c in each), default=inf) for each in options]
        return self._least[reach]

    def _cell_options(self, task: _Task) -> list[list[Choice]]:
        return [self._holding(task, position, cells) for position, cells in enumerate(self._cells)]

    def _grouped(self, task: _Task, keys: Sequence[Any], hidden: Choice | None) -> Iterator[Choices]:
        """`keys` has None for each column of the answer that is an aggregate."""
        size, ordered, measures = len(self._answer.rows), self._answer.ordered, self._affordable(self._by_figures, task)
        expressions = list(dict.fromkeys(self._expression(task, key) for key in (hidden, *keys) if key))
        if self.work > self._budget or (all(keys) and not (measures and (ordered or self._uses.thresholds))):
            return
        groups = Grouped(task.frame, task.rows, expressions)
        self.work += 2 * task.rows.bit_count() + 50
        if groups.size < size or (all(keys) and groups.size == task.rows.bit_count() > 1):
            return
        task = task._replace(
            frame=groups, rows=groups.body, slack=task.slack - self._costs.total(filter(None, [hidden]))
        )
        options = [[key] if key else self._holding(task, i, self._figures) for i, key in enumerate(keys)]
        cells = [(key.position, key.action.function) for key in keys if key]
        measures += [by for by in self._by_cells if (by.position, by.action.function) in cells and not all(keys)]
        for shown in self._cheapest(options):
            for ending in self._endings(task, shown, self._by_cost(measures) if expressions else []):
                if any(choice.aggregates for choice in ending):
                    yield (*ending, hidden) if hidden else ending

    def _endings(self, task: _Task, shown: Choices, measures: list[Choice]) -> Iterator[Choices]:
        builder, frame, rows, _ = task
        size, ordered, is_grouped = len(self._answer.rows), self._answer.ordered, isinstance(frame, Grouped)
        columns = [frame.column(expression) for choice in shown for expression in builder.shown(choice)]
        found = list(zip(*(pick(_comparable_cells(column), rows) for column in columns), strict=True))
        self.work += len(found) * len(columns) // 2 + 40
        given = Counter(found)
        if not all(given[row] >= times for row, times in self._wanted.items()):
            return
        distinct = tuple(self._graph.searched[Slot.DISTINCT]) if len(given) == size and not is_grouped else ()
        repeats = distinct if size < len(found) else ()
        is_whole = len(found) == size or bool(repeats)
        if is_whole and not ordered:
            yield (*shown, *repeats)
            if actions.DISTINCT in self._graph.question.cues and distinct and not repeats:
                yield (*shown, *distinct)
        if not ordered and not (is_grouped and self._uses.thresholds):
            return
        measures = self._affordable(measures, task)
        for measure in measures:
            column = self._column(task, measure)
            for use in self._uses.sorts(pick(order_of(column), rows), found, is_whole, task.slack) if ordered else ():
                yield (*shown, measure, use, *(() if use.action.limited else repeats))
                if not use.action.limited and len(column.by_value.positions) < frame.size:
                    yield from (
                        (*shown, measure, use, *more, *repeats) for more in self._uses.further_sorts(measure, measures)
                    )
            for use in self._uses.havings(column, rows) if measure.aggregates and column.kind is Kind.NUMBER else ():
                sorts = self._uses.further_sorts(None, measures) if ordered else [()]
                yield from ((*shown, measure, use, *more) for more in sorts)

    def _hidden_keys(self, keys: Sequence[Choice | None], task: _Task) -> list[Choice | None]:
        """With cells in the answer, none, or what identifies their rows. Without, any column that is named."""
        shown = [key.item for key in keys if key and key.item]
        others = self._affordable(self._keys, task, len(self._keys))
        if not shown:
            return list(others[:_HIDDEN_KEYS])
        if any(item.purpose is Purpose.IDENTITY for item in shown):
            return [None]
        parents = {item.table for item in shown} - {task.builder.join.root}
        identities = [key for key in others if key.item and key.item.purpose is Purpose.IDENTITY]
        return [None, *[key for key in identities if key.item and key.item.table in parents][:2]]

    def _sources(self, values: frozenset[Any], shown: list[Choice]) -> list[Choice]:
        columns = ((choice, choice.item.column) for choice in shown if choice.item and not choice.aggregates)
        return [
            c
            for c, column in columns
            if column and (c.action.function or values - {None} <= _comparable_values(column))
        ]

    def _holding(self, task: _Task, position: int, choices: list[Choice]) -> list[Choice]:
        """The cheapest few whose cells at these rows include those of a column of the answer."""
        wanted, kept = self._answer.columns[position] if self._answer.rows else frozenset(), []
        most = task.slack + self._least_costs(task.builder.join.reach)[position]
        for choice in self._affordable(choices, task._replace(slack=most), 3 * _MEASURES):
            if wanted.issubset(pick(_comparable_cells(self._column(task, choice)), task.rows)):
                kept.append(choice)
                if len(kept) == _PER_COLUMN:
                    break
        return kept

    def _affordable(self, choices: list[Choice], task: _Task, count: int = _MEASURES) -> list[Choice]:
        """The first few that the task's join reaches. `choices` has the cheapest first."""
        cheap = takewhile(lambda choice: self._costs.of(choice.id) <= task.slack, choices)
        return list(islice((choice for choice in cheap if not choice.table_bit & ~task.builder.join.reach), count))

    def _column(self, task: _Task, measure: Choice) -> Column:
        frame = task.frame
        cells = sum(map(len, frame.groups)) + frame.size * 4 if isinstance(frame, Grouped) else task.rows.bit_count()
        self.work += 40 + cells // 2
        return frame.column(self._expression(task, measure))

    def _expression(self, task: _Task, measure: Choice) -> Expression:
        key = task.builder.join.root, task.builder.join.via, measure.id
        return self._expressions.get(key) or self._expressions.setdefault(key, task.builder.measure(measure))

    def _cheapest(self, options: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
        """One from each list, with no choice twice."""
        best: list[tuple[Any, ...]] = [()]
        for choices in options:
            longer = ((*each, choice) for each in best for choice in choices if not choice or choice not in each)
            best = nsmallest(_COMBINATIONS, longer, key=lambda each: self._costs.total(filter(None, each)))
        return best

    def _by_cost(self, choices: Sequence[Choice]) -> list[Choice]:
        return sorted(choices, key=lambda choice: self._costs.of(choice.id))


def _within(choices: list[Choice], reach: int) -> list[Choice]:
    return [choice for choice in choices if not choice.table_bit & ~reach]


def _comparable_cells(column: Column) -> list[Any]:
    known = vars(column)
    return known.get("comparable") or known.setdefault("comparable", list(map(comparable, column.values)))  # type: ignore[no-any-return]


@table_cache(1 << 13)
def _comparable_values(column: Column) -> frozenset[Any]:
    return frozenset(_comparable_cells(column))
