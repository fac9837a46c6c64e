"""A sketch's measures and filters, as expressions of the language."""

from collections.abc import Sequence

from executors.language.expression import Call, Expression, call
from executors.language.functions import aggregates, conditions, scalars, times
from executors.language.operators import filters
from executors.tables.column import Column
from nlprog.linking.catalog import Catalog, Join
from nlprog.linking.links import Aspect
from nlprog.search.relational.analysis import AGAINST, PER
from nlprog.search.relational.sketch import Choice


class Expressions:
    """Columns are named by their way from the table that a join starts with."""

    def __init__(self, catalog: Catalog, join: Join, *, repeats_parents: bool) -> None:
        """With `repeats_parents`, a column from across a key is added once for each row, as SQL's JOIN would."""
        self._database, self._join, self._repeats_parents = catalog.database, join, repeats_parents

    def column(self, choice: Choice) -> str:
        assert choice.item and choice.item.column
        return self._database.name_of(self._join.paths[choice.item.table], choice.item.column.name)

    def measure(self, choice: Choice, among: Call | None = None) -> Expression:
        """An aggregate reads only the rows that pass `among`."""
        function, second = choice.action.function, choice.second
        if not choice.item:
            return call(aggregates.count_if, among) if among else call(aggregates.count)
        if not (function and choice.aggregates):
            value = self.value(choice)
            return call(function, value) if function else value

        def operand(each: Choice) -> Expression:
            is_added = function not in (aggregates.max_, aggregates.min_, aggregates.count_distinct)
            value = self.addend(each) if is_added else self.value(each)
            return call(scalars.only, value, among) if among else value

        first = choice._replace(second=None)
        if second and second.action is AGAINST:
            return call(function, operand(first), operand(second))
        if second and second.action is PER and function is aggregates.sum_:
            return call(scalars.divide, call(function, operand(first)), call(function, operand(second)))
        return call(function, operand(choice), *choice.literals)

    def value(self, choice: Choice) -> Expression:
        """Its column, with any arithmetic on a second one."""
        if choice.second and choice.second.action.function:
            return call(choice.second.action.function, self.column(choice), self.column(choice.second))
        return self.column(choice)

    def addend(self, choice: Choice) -> Expression:
        """Its value, as a sum or an average takes it."""
        is_across = any(each and each.item and self._join.paths[each.item.table] for each in (choice, choice.second))
        return call(scalars.per_row, self.value(choice)) if is_across and self._repeats_parents else self.value(choice)

    def condition(self, alternatives: Sequence[Choice]) -> Call:
        tests = list(map(self._test, alternatives))
        if len(tests) == 1:
            return tests[0]
        if all(test.name == filters.equals.name and test.arguments[0] == tests[0].arguments[0] for test in tests):
            return call(conditions.one_of, tests[0].arguments[0], *(test.arguments[1] for test in tests))
        return call(conditions.any_of, *tests)

    def _test(self, choice: Choice) -> Call:
        assert choice.action.function
        read: Expression = self.column(choice)
        if choice.aspect is Aspect.WEEKDAY:
            read = call(times.weekday, read)
        elif choice.aspect is Aspect.TIME_OF_DAY:
            read = call(times.hours_between, call(times.date_of, read), read)
        return Call(choice.action.function.name, (read, *choice.literals))


def read_aspect(column: Column, aspect: Aspect | None) -> Column:
    """What `Expressions` writes for it, worked out."""
    if not aspect:
        return column
    known: dict[Aspect, Column] = vars(column).setdefault("aspects", {})
    if aspect not in known:
        is_weekday = aspect is Aspect.WEEKDAY
        known[aspect] = (
            times.weekday.run(column) if is_weekday else times.hours_between.run(times.date_of.run(column), column)
        )
    return known[aspect]


def all_of(tests: Sequence[Call]) -> Call:
    return call(conditions.all_of, *tests) if tests[1:] else tests[0]
