"""A sketch's program as a reader wants it, where training needs it as a gold query would have it."""

from collections.abc import Iterator

from executors.language import clauses
from executors.language.expression import Expression, call
from executors.language.frames import Scan
from executors.language.functions import conditions
from executors.language.operators import selections
from executors.language.program import Step
from executors.tables.column import Kind
from nlprog.linking.catalog import Purpose
from nlprog.search.relational.actions import ORDERED
from nlprog.search.relational.analysis import WITHIN
from nlprog.search.relational.building import Builder, step
from nlprog.search.relational.rules import kind_of
from nlprog.search.relational.sketch import Choice

_IDENTIFYING = frozenset(("id", "no", "number", "code", "year"))


class ReadersBuilder(Builder):
    """Rows that tie all stay, so that the order of a table's rows changes nothing. No sum is multiplied by a join."""

    repeats_parents = False

    def matching_steps(self, tables: int) -> Iterator[Step]:
        """An empty label is a group like any other, but it wins no ranking and stands in no list of names."""
        if not self.is_grouped:
            yield from super().matching_steps(tables)
        labels = [
            choice for choice in self.sketch.shown if choice.item and choice.item.column and not choice.aggregates
        ]
        is_list = self._lists_names and bool(self.sketch.distinct or not self.sketch.conditions)
        if len(labels) == 1 and (is_list or (self.is_grouped and (self._limit or self.sketch.outcome))):
            scan, label = Scan.of(self.catalog.database, self.catalog.tables[self.join.root]), self.measure(labels[0])
            if scan.column(label).by_value[None] & scan.body:
                yield step(clauses.where, call(conditions.is_filled, label))

    def sort_steps(self) -> Iterator[Step]:
        sorts = [use for _, use in self.sketch.uses if use.action.descends is not None]
        if not self._limit or sorts[1:] or (self.sketch.key and self.sketch.key.action is WITHIN):
            yield from super().sort_steps()
            return
        measure, use = self.measure(self._limit[0]), self._limit[1]
        if not use.literals and kind_of(self._limit[0]) in ORDERED:
            yield step(selections.argmax if use.action.descends else selections.argmin, measure)
            return
        yield self.leaders(measure, use)
        if use.literals and not self._is_total:
            yield step(clauses.sort, call(clauses.down, measure) if use.action.descends else measure)

    def output(self) -> Step:
        """Labels come before figures, and the top few come with the figure that ranks them."""
        sketch, plain = self.sketch, super().output()
        if not plain.arguments:
            return plain
        shown: list[Expression] = [e for c in sorted(sketch.shown, key=lambda c: c.aggregates) for e in self.shown(c)]
        if self._limit and self._limit[1].literals and not self._is_total:
            shown.append(self.measure(self._limit[0]))
        is_distinct = sketch.distinct or (self._lists_names and not (self._limit and self._limit[1].literals))
        return step(clauses.show_distinct if is_distinct else clauses.show, *dict.fromkeys(shown))

    @property
    def _limit(self) -> tuple[Choice, Choice] | None:
        return next(((measure, use) for measure, use in self.sketch.uses if use.action.limited), None)

    @property
    def _is_total(self) -> bool:
        """Whether its rows end in one figure."""
        return bool(self.sketch.outcome) or (self.sketch.aggregates and not self.is_grouped)

    @property
    def _lists_names(self) -> bool:
        """Whether it shows only what things are called, so that a repeat says nothing."""
        return not (self.sketch.aggregates or self.sketch.outcome) and all(map(_is_a_name, self.sketch.shown))


def _is_a_name(choice: Choice) -> bool:
    item = choice.item
    if not (item and item.column) or choice.second:
        return False
    is_code = item.purpose >= Purpose.IDENTITY or not _IDENTIFYING.isdisjoint(item.words[-1:])
    return item.column.kind is Kind.TEXT or is_code or bool(choice.action.function or item.few_values)
