"""From a finished sketch to its program."""

from collections.abc import Iterator, Sequence

from executors.language import clauses
from executors.language.expression import Argument, Call, Expression, call
from executors.language.frames import Scan
from executors.language.functions import aggregates, conditions, scalars
from executors.language.operator import OPERATORS, Operator
from executors.language.operators import filters, selections
from executors.language.program import Program, Step
from executors.tables.column import NUMERIC
from nlprog.linking.catalog import Catalog, Join
from nlprog.search.relational.actions import BLANKS, BOTH, DIFFERS, HAS, NEVER, SHOW_ALL
from nlprog.search.relational.sketch import Choice, Sketch, reads_filters


class Builder:
    """The parts of one sketch's program, given the join that ends it."""

    def __init__(self, catalog: Catalog, sketch: Sketch, join: Join) -> None:
        self._catalog, self._sketch, self._far_join = catalog, sketch, join
        self.join = join if sketch.owner is None else catalog.usual_joins[sketch.owner]
        """The one from the table that the program starts with."""

    def program(self) -> Program:
        sketch = self._sketch
        shown = [expression for choice in sketch.shown for expression in self.shown(choice)]
        output = clauses.show_distinct if sketch.distinct else clauses.show
        if len(sketch.shown) == 1 and sketch.shown[0].action is SHOW_ALL and sketch.tables == 1 << self.join.root:
            shown = shown if sketch.aggregates or sketch.is_about_values else []
        steps = [*self.row_steps(), *self.matching_steps(sketch.tables), *self._group_steps(), *self._sort_steps()]
        return Program((*steps, _step(output, *shown)))

    def row_steps(self) -> Iterator[Step]:
        """The start, and the steps that keep some of its rows."""
        sketch = self._sketch
        yield _step(clauses.start, self._catalog.tables[self.join.root])
        yield from map(_keeping, self._row_conditions())
        for measure, use in sketch.uses:
            if use.action.descends is None and not measure.aggregates:
                yield self._using(measure, use)

    def matching_steps(self, tables: int) -> Iterator[Step]:
        """Rows that have no row in one of these tables are dropped, as SQL's JOIN drops them."""
        database, sketch = self._catalog.database, self._sketch
        scan = Scan.of(database, self._catalog.tables[self.join.root])
        if not sketch.is_about_values and not sketch.compares_with_filtered_rows:
            for first, *others in sketch.conditions:  # Such a filter drops them already.
                if not others and first.action not in (DIFFERS, BLANKS[0]):
                    tables &= ~first.table_bit
        for table, path in self.join.paths.items():
            if path and tables >> table & 1 and None in scan.reached(path):
                yield _keeping(call(conditions.is_filled, database.name_of(path, path[-1].parent_columns[0])))

    def shown(self, choice: Choice) -> list[Expression]:
        if choice.action is not SHOW_ALL or not choice.item:
            return [self.measure(choice)]
        database, table = self._catalog.database, choice.item.table
        return [
            database.name_of(self.join.paths[table], name)
            for name in database.table(self._catalog.tables[table]).by_name
        ]

    def measure(self, choice: Choice) -> Expression:
        function = choice.action.function
        if not choice.item:
            return call(aggregates.count)
        column: Expression = self._column(choice, self.join)
        if function and choice.aggregates and choice.action.kinds == NUMERIC and self.join.paths[choice.item.table]:
            column = call(scalars.per_row, column)
        return call(function, column) if function else column

    def condition(self, alternatives: Sequence[Choice], join: Join) -> Call:
        tests = [
            Call(c.action.function.name, (self._column(c, join), *c.literals))
            for c in alternatives
            if c.action.function
        ]
        if len(tests) == 1:
            return tests[0]
        if all(test.name == filters.equals.name and test.arguments[0] == tests[0].arguments[0] for test in tests):
            return call(conditions.one_of, tests[0].arguments[0], *(test.arguments[1] for test in tests))
        return call(conditions.any_of, *tests)

    def _column(self, choice: Choice, join: Join) -> str:
        assert choice.item and choice.item.column
        return self._catalog.database.name_of(join.paths[choice.item.table], choice.item.column.name)

    def _row_conditions(self) -> list[Call]:
        sketch, scope = self._sketch, self._sketch.scope
        if sketch.compares_with_filtered_rows:
            return []
        if scope and sketch.is_about_values:
            return [self.condition(each, self.join) for each in sketch.conditions[:-2] if scope.action is BOTH]
        near = [each for each in sketch.conditions if all(choice.table_bit & self.join.reach for choice in each)]
        tests = [self.condition(each, self.join) for each in near]
        if scope:
            far = [self.condition(each, self._far_join) for each in sketch.conditions if each not in near]
            children = self._catalog.database.name_of_children(self._far_join.paths[self.join.root])
            tests.append(call(conditions.has if scope.action is HAS else conditions.has_no, children, *far))
        return tests

    def _group_steps(self) -> Iterator[Step]:
        sketch = self._sketch
        keys = [self.measure(sketch.key)] if sketch.key else []
        keys += [key for choice in sketch.shown if not choice.aggregates for key in self.shown(choice)]
        keys += [self.measure(by) for by, use in sketch.uses if not by.aggregates and use.action.descends is not None]
        is_used = any(measure.aggregates for measure, _ in sketch.uses)
        if (sketch.aggregates and keys) or is_used or sketch.is_about_values:
            yield _step(clauses.group, *dict.fromkeys(keys))
        if sketch.scope and sketch.is_about_values:
            yield from self._value_steps(sketch.scope)
        for measure, use in sketch.uses:
            if measure.aggregates and use.action.descends is None:
                yield self._using(measure, use)

    def _value_steps(self, scope: Choice) -> Iterator[Step]:
        tests = [self.condition(each, self.join) for each in self._sketch.conditions]
        if scope.action is BOTH:
            wanted, unwanted = tests[-2:], list[Call]()
        else:
            wanted, unwanted = ([], [_all(tests)]) if scope.action is NEVER else ([_all(tests[:-1])], tests[-1:])
        yield from (_step(filters.greater, call(aggregates.count_if, test), 0.0) for test in wanted)
        yield from (_step(filters.equals, call(aggregates.count_if, test), 0.0) for test in unwanted)

    def _sort_steps(self) -> Iterator[Step]:
        sorts = [(self.measure(measure), use) for measure, use in self._sketch.uses if use.action.descends is not None]
        if sorts:
            yield _step(clauses.sort, *(call(clauses.down, key) if use.action.descends else key for key, use in sorts))
            if (last := sorts[-1][1]).action.limited:
                yield _step(selections.head, *last.literals or [1.0])

    def _using(self, measure: Choice, use: Choice) -> Step:
        action, expression = use.action, self.measure(measure)
        if action.selection:
            return _step(action.selection, expression)
        assert action.function
        if not action.sign:
            return Step.of(action.function.name, expression, *use.literals)
        others: Expression = expression
        if reads_filters(action):
            others = call(
                scalars.only, others, _all([self.condition(each, self.join) for each in self._sketch.conditions])
            )
        elif not measure.aggregates and not measure.table_bit >> self.join.root & 1:
            others = call(scalars.per_row, others)
        return _keeping(
            call(conditions.compare, expression, action.sign, call(scalars.overall, call(action.function, others)))
        )


def _step(operator: Operator, *arguments: Argument) -> Step:
    return Step.of(operator.name, *arguments)


def _keeping(condition: Call) -> Step:
    return (
        Step.of(condition.name, *condition.arguments)
        if condition.name in OPERATORS
        else _step(clauses.where, condition)
    )


def _all(tests: Sequence[Call]) -> Call:
    return call(conditions.all_of, *tests) if tests[1:] else tests[0]
