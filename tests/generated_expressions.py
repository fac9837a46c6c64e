"""Generated expressions, conditions and literals that fit a frame."""

import math
from itertools import pairwise

from executors import ProgramError
from executors.language.declaration import RANKS
from executors.language.expression import (
    FUNCTIONS,
    Call,
    Form,
    Passing,
    Unevaluated,
    find_function,
    kinds_of,
    walk,
)
from executors.language.frames import Grouped, Scan, Sorted
from executors.language.functions.conditions import COMPARISONS
from executors.language.operator import OPERATORS, Role
from executors.tables.column import NUMERIC, Kind
from executors.values.relative import Ago
from executors.values.text import words
from executors.values.types import Bound, Date, Literal, Moment, Phrase

ANY = frozenset(Kind)
_FORMS = {form: [name for name, f in FUNCTIONS.items() if f.form is form and name != "down"] for form in Form}
_DIVIDING = {"divide", "percent_of", "percent_change"}
_NOISY = {*_DIVIDING, "share", "average", "median", "percentile", "deviation", "correlation", "hours_between"}
_DECIDING = {*_DIVIDING, "count_distinct", "correlation"}
_TRIES = 30
_FILTERS = [name for name, operator in OPERATORS.items() if operator.role is Role.FILTER]


def require(holds):
    if not holds:
        raise ProgramError("SQL does not define this")


def retried(attempt):
    def retried(*arguments, **options):
        for _ in range(_TRIES):
            try:
                return attempt(*arguments, **options)
            except ProgramError:
                continue
        raise ProgramError("nothing fits here")

    return retried


class ExpressionWriter:
    def __init__(self, random, database, dialect):
        self.random, self.database, self.dialect = random, database, dialect

    @retried
    def expression(self, frame, kinds=ANY, depth=2):
        random, base = self.random, frame
        while isinstance(base, Sorted):
            base = base.parent
        if depth > 0 and random.random() < 0.35:
            found = self.call(random.choice(_FORMS[Form.SCALAR]), frame, depth - 1)
        elif not isinstance(base, Grouped):
            found = self.name(base, kinds)
        elif base.keys and random.random() < 0.35:
            found = random.choice(base.keys)
        else:
            found = self.call(random.choice(_FORMS[Form.AGGREGATE]), base.parent, depth - 1)
        require(frame.column(found).kind in kinds)
        return found

    @retried
    def steady(self, frame, kinds=ANY, depth=2):
        """An expression whose values every engine orders and groups alike."""
        found = self.expression(frame, kinds, depth)
        if self.is_noisy(frame, found):
            keys = sorted([0.0, *(key for key in frame.column(found).keys if key is not None)])
            require(not any(_is_close(*pair) for pair in pairwise(keys)))
        return found

    def is_noisy(self, frame, expression):
        if not isinstance(expression, Call) or (column := frame.column(expression)).kind not in NUMERIC:
            return False
        parts = {part.name if isinstance(part, Call) else str(part).rpartition(".")[2] for part in walk(expression)}
        is_exact = self.dialect != "sqlite" and column.places is not None
        return bool(parts & _NOISY or (parts & {"price", "ratio"} and not is_exact))

    def name(self, scan, kinds):
        path, table = self.path(scan.name), scan.table
        table = self.database.table(path[-1].parent) if path else table
        has_parts = table.columns[0].traits and self.random.random() < 0.1
        fitting = [c for c in (table.parts_by_name.values() if has_parts else table.columns) if c.kind in kinds]
        require(fitting)
        return self.database.name_of(path, self.random.choice(fitting).name)

    def path(self, table, least=0):
        path = []
        while len(path) < least or (len(path) < 3 and self.random.random() < 0.3):
            if not (keys := [key for key in self.database.keys if key.child == table]):
                break
            path.append(self.random.choice(keys))
            table = path[-1].parent
        require(len(path) >= least)
        return tuple(path)

    @retried
    def condition(self, frame, depth=2):
        random = self.random
        if isinstance(frame, Scan) and random.random() < 0.1:
            path = self.path(frame.name, least=1)
            return Call("is_filled", (self.database.name_of(path, random.choice(path[-1].parent_columns)),))
        name = random.choice([*_FORMS[Form.CONDITION], *_FILTERS, "has", "has_no", "compare"])
        require(depth > 0 or name not in ("any_of", "all_of", "has", "has_no"))
        found = self.children(name, depth) if name in ("has", "has_no") else self.call(name, frame, depth - 1)
        frame.passing(found)
        return found

    def children(self, name, depth):
        path = self.path(self.random.choice(list(self.database.tables)), least=1)
        tests = [
            self.condition(Scan.of(self.database, path[0].child), depth - 1) for _ in range(self.random.randint(0, 2))
        ]
        return Call(name, (self.database.name_of_children(path), *tests))

    def call(self, name, frame, depth):
        """`frame` is that of its arguments."""
        random, function, arguments = self.random, find_function(name), []
        if name == "compare":
            return self.comparison(frame, depth)
        for type_ in (*function.parameters, *[function.more] * (random.randint(0, 2) if function.more else 0)):
            if type_ is Passing:
                arguments.append(self.condition(frame, depth))
            elif type_ is Unevaluated:
                arguments.append(
                    self.expression(Grouped(frame, frame.body, ()) if name == "overall" else frame, ANY, depth)
                )
            elif arguments and kinds_of(type_) == NUMERIC and function.form is Form.SCALAR and random.random() < 0.3:
                arguments.append(random.choice([0.0, 2.0, -3.0, 1.5]))
            elif kinds := kinds_of(type_):
                arguments.append((self.steady if name in _DECIDING else self.expression)(frame, kinds, depth))
            else:
                arguments.append(self.literal(type_, frame, arguments[0]))
        return Call(name, tuple(arguments))

    def comparison(self, frame, depth):
        one = self.expression(frame, ANY, depth)
        kind = frame.column(one).kind
        other = self.expression(frame, NUMERIC if kind in NUMERIC else {kind}, depth)
        if self.is_noisy(frame, one) or self.is_noisy(frame, other):
            pairs = zip(frame.column(one).keys, frame.column(other).keys, strict=True)
            require(not any(_is_close(*pair) for pair in pairs if None not in pair))
        return Call("compare", (one, self.random.choice(list(COMPARISONS)), other))

    def literal(self, type_, frame, expression=None):
        random = self.random
        if type_ in RANKS or type_ is float:
            return random.choice([0.0, 12.5, 90.0, 100.0] if type_ is float else [1.0, 2.0, 2.0, 3.0])
        if expression is None:
            return random.choice(["yes", "it's"])
        column = frame.column(expression)
        cell = random.choice([*filter(None, column.cells), "nobody's"])
        if type_ is str:
            require(column.kind is not Kind.DATE or ":" not in cell)  # Engines spell midnight in their own ways.
            require(self.dialect != "postgres" or cell.isascii())  # There, their cases depend on the locale.
            return random.choice([cell[:2], cell[-2:], cell[1:4], cell]).swapcase()
        if type_ is Bound or column.kind is Kind.NUMBER or (column.kind is not Kind.TEXT and random.random() < 0.6):
            return self.bound(frame, expression)
        assert type_ is Literal
        has_words = isinstance(expression, str) and column.traits and words(cell)
        return Phrase(cell) if has_words and random.random() < 0.2 else cell

    def bound(self, frame, expression):
        random, column = self.random, frame.column(expression)
        key = random.choice([key for key in column.keys if key is not None] or [None])
        if column.kind is not Kind.DATE:
            return (key or 0.0) + 0.00123 if self.is_noisy(frame, expression) else random.choice([key or 0.0, 2.0])
        if isinstance(key, Moment) and random.random() < 0.4:
            return key
        known = Date(*(part * (random.random() < 0.75) for part in (key or Date())[:3]))
        return known if any(known) else random.choice([Ago(1, "quarter"), Date(2024, 2, 31), Date(9999, 0, 0)])


def _is_close(one, other):
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)
