"""Frames: what a set of rows is a set of. A frame is a table of a database, or a grouping or an ordering of a frame."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from executors.errors import ProgramError
from executors.language.expression import Argument, Call, Expression, Form, Passing, kinds_of, print_argument
from executors.language.multiplying import WEIGHTED, multiplied, terms_of
from executors.tables.column import Column, Kind, kinds_taking
from executors.tables.database import Database, Key
from executors.tables.derived import Computed, Gathered, Positions, all_rows, in_order, numbers, order_of, take
from executors.tables.rows import Rows, bitset, pick
from executors.tables.table import Table
from executors.values.numbers import as_decimal
from executors.values.types import Literal

_KEPT_COLUMNS = 500
_KEYED_TEXT = (Kind.MEASURE, Kind.DATE)


class Frame(Table):
    """Operators read it as they do a table. Its columns are expressions, worked out when first needed."""

    depth = 0
    """How often its rows have been grouped."""

    def __init__(self, database: Database, size: int, body: Rows | None = None) -> None:
        self.database, self.size, self.total = database, size, 0
        self.body = all_rows(size) if body is None else body
        self.series = ()
        self._known: dict[Expression, Column] = {}

    @property
    def whole_row(self) -> list[Expression]:
        """What `show()` gives."""
        raise NotImplementedError

    def column(self, name: Expression) -> Column:
        if name not in self._known:
            if len(self._known) > _KEPT_COLUMNS:
                self._known.clear()
            self._known[name] = self._work_out(name)
        return self._known[name]

    def passing(self, condition: Call) -> Rows:
        arguments = self.bind(condition)
        for literal, type_ in zip(arguments, condition.function.parameters, strict=False):
            if type_ is not str and isinstance(literal, Literal):
                check_comparable(arguments[0], literal, condition)
        rows: Rows = condition.function.run(*[self] * condition.function.takes_frame, *arguments)
        return rows & all_rows(self.size)

    def bind(self, call: Call) -> list[Any]:
        """A call's arguments as its function takes them."""
        types = call.function.types(len(call.arguments))
        return [self._bound(argument, type_, call) for argument, type_ in zip(call.arguments, types, strict=True)]

    def repeats_a_parent(self, expression: Argument, groups: Sequence[Sequence[int]]) -> bool:
        """Whether a term of the expression is all from across keys, and a group reads the same row there twice."""
        return False

    def _bound(self, argument: Any, type_: Any, call: Call) -> Any:
        if type_ is Passing:
            return self.passing(argument)
        if not (kinds := kinds_of(type_)):
            return argument
        column = self.column(argument)
        if column.kind not in kinds:
            raise ProgramError(f"{call} does not fit the {column.kind.name.lower()} column {print_argument(argument)}")
        return column

    def _work_out(self, expression: Expression) -> Column:
        if isinstance(expression, float):
            return numbers(
                [expression] * self.size, max(0, -int(as_decimal(expression).normalize().as_tuple().exponent))
            )
        if isinstance(expression, str):
            return self._named(expression)
        if expression.function.form is Form.AGGREGATE:
            return self._aggregate(expression)
        column: Column = expression.function.run(*[self] * expression.function.takes_frame, *self.bind(expression))
        column.name, column.body = expression.text, self.body
        return column

    def _named(self, name: str) -> Column:
        raise NotImplementedError

    def _aggregate(self, call: Call) -> Column:
        raise ProgramError(f"{call} needs groups: put group(…) before it, or write overall({call})")


class Scan(Frame):
    """One table's rows, with the columns of all the tables that its keys lead to."""

    def __init__(self, database: Database, name: str) -> None:
        self.name, self.table = name, database.table(name)
        super().__init__(database, self.table.size, self.table.body)
        self.total, self.series = self.table.total, self.table.series
        self._reached: dict[tuple[Key, ...], Positions] = {}

    @staticmethod
    def of(database: Database, name: str) -> "Scan":
        """Programs on one database share their scans, and so the columns that those have gathered."""
        scans: dict[str, Scan] = vars(database).setdefault("_scans", {})
        return scans.get(name) or scans.setdefault(name, Scan(database, name))

    @property
    def whole_row(self) -> list[Expression]:
        return list(self.table.by_name)

    def reached(self, path: tuple[Key, ...]) -> Positions:
        """For each row, the row at the end of these keys."""
        if path not in self._reached:
            last = [*self.database.parents(path[-1]), *[None] * self.database.table(path[-1].child).total.bit_count()]
            self._reached[path] = take(last, self.reached(path[:-1])) if path[1:] else last
        return self._reached[path]

    def repeats_a_parent(self, expression: Argument, groups: Sequence[Sequence[int]]) -> bool:
        for term in terms_of(expression):
            paths = {self.database.resolve(self.name, name)[0] for name in term}
            if not all(paths):
                continue
            filled, parents = self.column(expression).keys, list(map(self.reached, paths))  # type: ignore[arg-type]
            read = ([tuple(rows[i] for rows in parents) for i in group if filled[i] is not None] for group in groups)
            if any(len(set(rows)) < len(rows) for rows in read):
                return True
        return False

    def _named(self, name: str) -> Column:
        path, own_name = self.database.resolve(self.name, name)
        if not path:
            return self.table.column(name)
        column = Gathered(self.database.table(path[-1].parent).column(own_name), self.reached(path), self.body)
        column.name = name
        return column


class Grouped(Frame):
    """A row for each combination of the keys' values, in their order. Empty is a value, and comes last."""

    def __init__(self, parent: Frame, rows: Rows, keys: Sequence[Expression]) -> None:
        self.parent, self.keys, self.depth = parent, tuple(keys), parent.depth + 1
        positions, columns = pick(range(parent.size), rows), list(map(parent.column, keys))
        found: dict[object, list[int]] = {} if keys else {(): positions}
        for position, values in zip(
            positions, zip(*(pick(c.values, rows) for c in columns), strict=True), strict=False
        ):
            found.setdefault(values, []).append(position)
        self.groups = list(found.values())
        """The parent's rows in each group. Without keys there is one group, even of no rows."""
        if keys:
            by_first = {group[0]: group for group in self.groups}
            # Cells such as "12 km" and "12.0 km" have one key, so their text decides.
            texts = [Computed(Kind.TEXT, column.values) for column in columns if column.kind in _KEYED_TEXT]
            firsts = in_order(list(by_first), [(column, False) for column in (*columns, *texts)])
            self.groups = [by_first[first] for first in firsts]
        super().__init__(parent.database, len(self.groups))

    @property
    def whole_row(self) -> list[Expression]:
        return list(self.keys)

    @cached_property
    def _firsts(self) -> list[int]:
        return [group[0] for group in self.groups]

    def _work_out(self, expression: Expression) -> Column:
        if expression in self.keys:
            return Gathered(self.parent.column(expression), self._firsts)
        return super()._work_out(expression)

    def _named(self, name: str) -> Column:
        self.parent.column(name)
        raise ProgramError(f"{name!r} has no one value in a group: group by it too, or take an aggregate of it")

    def _aggregate(self, call: Call) -> Column:
        for argument in call.arguments:
            if call.name in WEIGHTED and self.parent.repeats_a_parent(argument, self.groups):
                raise ProgramError(multiplied(argument))
        column: Column = call.function.run(self.groups, *self.parent.bind(call))
        column.name = call.text
        return column


class Sorted(Frame):
    """Some rows of a frame, in order. Groups that tie are ordered by their keys, in the last direction."""

    def __init__(self, parent: Frame, rows: Rows, keys: Sequence[tuple[Expression, bool]]) -> None:
        """Each key comes with whether it descends."""
        self.parent, self.keys, self.depth = parent, tuple(keys), parent.depth
        ties = [(key, keys[-1][1]) for key in parent.keys] if isinstance(parent, Grouped) else []
        columns = [(parent.column(key), descends) for key, descends in (*keys, *ties)]
        self.positions = in_order(pick(range(parent.size), rows), columns)
        super().__init__(parent.database, len(self.positions))

    @property
    def whole_row(self) -> list[Expression]:
        return self.parent.whole_row

    @cached_property
    def ranks(self) -> list[int]:
        """Each row's place, which rows that tie on the keys share."""
        places: dict[object, int] = {}
        orders = zip(*(order_of(self.column(key)) for key, _ in self.keys), strict=True)
        return [places.setdefault(order, place) for place, order in enumerate(orders)]

    def passing(self, condition: Call) -> Rows:
        if not condition.function.takes_frame:
            return super().passing(condition)
        passed = set(pick(range(self.parent.size), self.parent.passing(condition)))
        return bitset((i for i, position in enumerate(self.positions) if position in passed), self.size)

    def repeats_a_parent(self, expression: Argument, groups: Sequence[Sequence[int]]) -> bool:
        return self.parent.repeats_a_parent(expression, [[self.positions[i] for i in group] for group in groups])

    def _work_out(self, expression: Expression) -> Column:
        return Gathered(self.parent.column(expression), self.positions)


def check_comparable(column: Any, literal: Literal, step: object) -> None:
    if isinstance(column, Column) and column.kind not in kinds_taking(literal):
        raise ProgramError(f"{step} does not fit the {column.kind.name.lower()} column {column.name!r}")
