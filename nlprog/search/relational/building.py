"""From a finished sketch to its program."""

from collections.abc import Iterator

from executors.language import clauses
from executors.language.expression import Argument, Call, Expression, call
from executors.language.frames import Scan
from executors.language.functions import aggregates, conditions, scalars
from executors.language.operator import OPERATORS, Operator
from executors.language.operators import filters, outputs, selections
from executors.language.program import Program, Step
from nlprog.linking.catalog import Catalog, Join
from nlprog.search.relational.actions import BLANKS, BOTH, DIFFERS, HAS, NEVER, SHOW_ALL
from nlprog.search.relational.analysis import COMPARISONS, GAP, IS_NOT, SHARES, THEN_ANY, THEN_COUNT, WITHIN
from nlprog.search.relational.expressions import Expressions, all_of
from nlprog.search.relational.rules import is_figure
from nlprog.search.relational.sketch import Choice, Sketch, reads_filters


class Builder:
    """The parts of one sketch's program, given the join that ends it."""

    repeats_parents = True
    """As `Expressions` takes it. Gold queries do, so the programs that are trained on their answers must."""

    def __init__(self, catalog: Catalog, sketch: Sketch, join: Join) -> None:
        self.catalog, self.sketch, self._far_join = catalog, sketch, join
        self.join = join if sketch.owner is None else catalog.usual_joins[sketch.owner]
        """The one from the table that the program starts with."""
        self._write = Expressions(catalog, self.join, repeats_parents=self.repeats_parents)
        has_figure = any(map(is_figure, sketch.measures))
        self._pair = sketch.pair if has_figure and sketch.scope and sketch.scope.action in COMPARISONS else None
        self._has_share = any(measure.action in SHARES for measure in sketch.measures)

    def program(self) -> Program:
        steps = [*self.row_steps(), *self.matching_steps(self.sketch.tables), *self._group_steps()]
        return Program((*steps, *self.sort_steps(), *self._last_steps()))

    def row_steps(self) -> Iterator[Step]:
        """The start, and the steps that keep some of its rows."""
        yield step(clauses.start, self.catalog.tables[self.join.root])
        yield from map(_keeping, self._row_conditions())
        for measure, use in self.sketch.uses:
            if use.action.descends is None and not measure.aggregates and (measure, use) not in self._counted_uses:
                yield self._using(measure, use)

    def matching_steps(self, tables: int) -> Iterator[Step]:
        """Rows that have no row in one of these tables are dropped, as SQL's JOIN drops them."""
        database, sketch = self.catalog.database, self.sketch
        scan = Scan.of(database, self.catalog.tables[self.join.root])
        if not sketch.is_about_values and not sketch.compares_with_filtered_rows:
            for first, *others in sketch.conditions:  # Such a filter drops them already.
                if not others and first.action not in (DIFFERS, IS_NOT, BLANKS[0]):
                    tables &= ~first.table_bit
        for table, path in self.join.paths.items():
            if path and tables >> table & 1 and None in scan.reached(path):
                yield _keeping(call(conditions.is_filled, database.name_of(path, path[-1].parent_columns[0])))

    def sort_steps(self) -> Iterator[Step]:
        sorts = [(self.measure(measure), use) for measure, use in self.sketch.uses if use.action.descends is not None]
        if sorts and self.sketch.key and self.sketch.key.action is WITHIN:
            yield self.leaders(*sorts[-1], self.measure(self.sketch.key))
        elif sorts:
            yield step(clauses.sort, *(call(clauses.down, key) if use.action.descends else key for key, use in sorts))
            if (last := sorts[-1][1]).action.limited:
                yield step(selections.head, *last.literals or [1.0])

    def leaders(self, measure: Expression, use: Choice, *keys: Expression) -> Step:
        """A limited sort that keeps ties."""
        return step(
            clauses.top_per if use.action.descends else clauses.bottom_per, measure, *use.literals or [1.0], *keys
        )

    def output(self) -> Step:
        sketch = self.sketch
        shown = [expression for choice in sketch.shown for expression in self.shown(choice)]
        if sketch.shown[0].action is SHOW_ALL and sketch.tables == 1 << self.join.root and not self.is_grouped:
            shown = []
        return step(clauses.show_distinct if sketch.distinct else clauses.show, *shown)

    def shown(self, choice: Choice) -> list[Expression]:
        if choice.action is not SHOW_ALL or not choice.item:
            return [self.measure(choice)]
        database, table = self.catalog.database, choice.item.table
        names = database.table(self.catalog.tables[table]).by_name
        return [database.name_of(self.join.paths[table], name) for name in names]

    def measure(self, choice: Choice) -> Expression:
        if choice.action in SHARES:
            return self._share(choice)
        if not (self._pair and self.sketch.scope and is_figure(choice)):
            return self._write.measure(choice)
        action = self.sketch.scope.action
        sides = self._sides(choice)
        if not action.function:
            return sides[0]
        return call(scalars.absolute, call(action.function, *sides)) if action is GAP else call(action.function, *sides)

    @property
    def keys(self) -> list[Expression]:
        """Those of its groups, if it has groups."""
        sketch = self.sketch
        keys = [self.measure(sketch.key)] if sketch.key else []
        keys += [key for choice in sketch.shown if not choice.aggregates for key in self.shown(choice)]
        is_used = any(measure.aggregates for measure, _ in sketch.uses)
        if keys or is_used or self._asks_whether_more:  # Or else it sorts rows, and then adds them.
            keys += [
                self.measure(by) for by, use in sketch.uses if not by.aggregates and use.action.descends is not None
            ]
        return list(dict.fromkeys(keys))

    @property
    def is_grouped(self) -> bool:
        sketch = self.sketch
        is_used = any(measure.aggregates for measure, _ in sketch.uses)
        is_counted = bool(sketch.outcome and sketch.outcome.action is THEN_COUNT)
        return is_used or sketch.is_about_values or ((sketch.aggregates or is_counted) and bool(self.keys))

    def _sides(self, choice: Choice) -> list[Expression]:
        """An aggregate under each of the two filters that are compared."""
        assert self._pair and self.sketch.scope
        places = self._pair[::-1] if COMPARISONS[self.sketch.scope.action] else self._pair
        return [self._write.measure(choice, self._write.condition(self.sketch.conditions[i])) for i in places]

    def _share(self, choice: Choice) -> Expression:
        tests = [self._write.condition(self.sketch.conditions[i]) for i in self._counted]
        tests += [self._test(*pair) for pair in self._counted_uses]
        if tests and not choice.item:
            return call(aggregates.share, all_of(tests))
        value = self._write.addend(choice) if choice.item else None
        figure = call(aggregates.sum_, value) if value else call(aggregates.count)
        if tests and value:
            return call(scalars.percent_of, call(aggregates.sum_, call(scalars.only, value, all_of(tests))), figure)
        whole = call(scalars.overall, call(aggregates.sum_, figure)) if self._has_keys else figure
        return call(scalars.percent_of, figure, whole)

    @property
    def _has_keys(self) -> bool:
        return bool(self.sketch.key) or not all(choice.aggregates for choice in self.sketch.shown)

    @property
    def _counted(self) -> list[int]:
        """The conditions that a share counts. If none is marked and it has nothing else to count, the last."""
        sketch = self.sketch
        if not self._has_share or sketch.scope:
            return []
        is_idle = not (sketch.counted or self._counted_uses or self._has_keys)
        return list(range(len(sketch.conditions)))[-1:] if is_idle else list(sketch.counted)

    @property
    def _counted_uses(self) -> list[tuple[Choice, Choice]]:
        """Where no condition is marked, a share counts the rows that pass its tests on measures."""
        if not self._has_share or self.sketch.counted:
            return []
        uses = ((measure, use) for measure, use in self.sketch.uses if not measure.aggregates)
        return [(measure, use) for measure, use in uses if use.action.descends is None and not use.action.selection]

    def _row_conditions(self) -> list[Call]:
        sketch, scope = self.sketch, self.sketch.scope
        if sketch.compares_with_filtered_rows:
            return []
        if scope and sketch.is_about_values:
            return [self._write.condition(each) for each in sketch.conditions[:-2] if scope.action is BOTH]
        apart = self._pair or self._counted
        kept = [each for i, each in enumerate(sketch.conditions) if i not in apart]
        near = [each for each in kept if all(choice.table_bit & self.join.reach for choice in each)]
        tests = list(map(self._write.condition, near))
        if scope and sketch.owner is not None:
            of_children = Expressions(self.catalog, self._far_join, repeats_parents=False)
            far = [of_children.condition(each) for each in kept if each not in near]
            children = self.catalog.database.name_of_children(self._far_join.paths[self.join.root])
            tests.append(call(conditions.has if scope.action is HAS else conditions.has_no, children, *far))
        return tests

    def _group_steps(self) -> Iterator[Step]:
        sketch = self.sketch
        if self.is_grouped or self._asks_whether_more:
            yield step(clauses.group, *self.keys)
        if sketch.scope and sketch.is_about_values:
            yield from self._value_steps(sketch.scope)
        for measure, use in sketch.uses:
            if measure.aggregates and use.action.descends is None:
                yield self._using(measure, use)

    def _value_steps(self, scope: Choice) -> Iterator[Step]:
        tests = list(map(self._write.condition, self.sketch.conditions))
        if scope.action is BOTH:
            wanted, unwanted = tests[-2:], list[Call]()
        else:
            wanted, unwanted = ([], [all_of(tests)]) if scope.action is NEVER else ([all_of(tests[:-1])], tests[-1:])
        yield from (step(filters.greater, call(aggregates.count_if, test), 0.0) for test in wanted)
        yield from (step(filters.equals, call(aggregates.count_if, test), 0.0) for test in unwanted)

    @property
    def _asks_whether_more(self) -> bool:
        return bool(self._pair and self.sketch.scope and self.sketch.scope.action.sign)

    def _last_steps(self) -> Iterator[Step]:
        sketch, outcome = self.sketch, self.sketch.outcome and self.sketch.outcome.action
        figure = next((choice for choice in sketch.shown if choice.aggregates), None)
        if self._asks_whether_more and figure:
            one, other = self._sides(figure)
            yield _keeping(call(conditions.compare, one, ">", other))
        if outcome is THEN_ANY or self._asks_whether_more:
            yield step(outputs.whether, "yes", "no")
        elif outcome is THEN_COUNT:
            yield step(outputs.count)
        elif outcome and outcome.function and figure:
            yield step(clauses.show, call(outcome.function, self.measure(figure)))
        else:
            yield self.output()

    def _using(self, measure: Choice, use: Choice) -> Step:
        if use.action.selection:
            return step(use.action.selection, self.measure(measure), *use.literals)
        return _keeping(self._test(measure, use))

    def _test(self, measure: Choice, use: Choice) -> Call:
        action, expression = use.action, self.measure(measure)
        if action.takes_column:
            return call(conditions.compare, expression, action.sign, self._write.column(use))
        assert action.function
        if not action.sign:
            return Call(action.function.name, (expression, *use.literals))
        others = expression
        if reads_filters(action):
            others = call(scalars.only, others, all_of(list(map(self._write.condition, self.sketch.conditions))))
        elif not measure.aggregates and not measure.action.function:
            others = self._write.addend(measure)
        return call(conditions.compare, expression, action.sign, call(scalars.overall, call(action.function, others)))


def step(operator: Operator, *arguments: Argument) -> Step:
    return Step.of(operator.name, *arguments)


def _keeping(condition: Call) -> Step:
    if condition.name in OPERATORS:
        return Step.of(condition.name, *condition.arguments)
    return step(clauses.where, condition)
