"""sqlglot's trees as expressions of the language. NULL behaves as in SQL: it fails a comparison, and its NOT too."""

import re
from collections.abc import Mapping, Sequence

from sqlglot import exp

from executors.errors import InputError
from executors.language.expression import Call, Expression, Function, call, is_condition
from executors.language.frames import Frame
from executors.language.functions import conditions, scalars
from executors.language.operators import filters
from executors.tables.column import Kind
from executors.values.types import Literal
from nlprog.answering.glossary.entries import shortened
from nlprog.answering.glossary.literals import cells_spelled, flags, is_constant, literals_of, number_in
from nlprog.answering.glossary.logic import OPPOSITE_SIGNS, all_of, any_of, complement

_ARITHMETIC: dict[type, Function] = {
    exp.Add: scalars.plus,
    exp.Sub: scalars.minus,
    exp.Mul: scalars.times,
    exp.Div: scalars.divide,
}
_SIGNS: dict[type, str] = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_FILTERS = {"<": "less", "<=": filters.at_most.name, ">": "greater", ">=": filters.at_least.name}
_PATTERN = re.compile(r"(%*)([^%_]+)(%*)")


class Translator:
    def __init__(self, frame: Frame, meanings: Mapping[str, Expression]) -> None:
        """`meanings` has each column of the tree, by its `written_name`."""
        self._frame, self._meanings = frame, meanings

    def value(self, node: exp.Expr) -> Expression:
        node = node.unnest()
        if (number := number_in(node)) is not None:
            return number
        if type(node) in _ARITHMETIC:
            return call(_ARITHMETIC[type(node)], self.value(node.this), self.value(node.expression))
        if isinstance(node, exp.Neg):
            return call(scalars.minus, 0.0, self.value(node.this))
        if isinstance(node, exp.Abs):
            return call(scalars.absolute, self.value(node.this))
        if isinstance(node, exp.Column) and not is_condition(meaning := self._meanings[written_name(node)]):
            return meaning
        if isinstance(node, exp.Column | exp.Predicate | exp.Connector | exp.Not):
            raise InputError(f"{shortened(node.sql())} is a condition, and a number or a column is needed there")
        raise unsupported(node)

    def condition(self, node: exp.Expr, holds: bool = True) -> Call:
        """The rows where it is true or, without `holds`, those where it is false."""
        node = node.unnest()
        if node.args.get("negate"):
            holds = not holds
        match node:
            case exp.Not():
                return self.condition(node.this, not holds)
            case exp.And() | exp.Or():
                join = all_of if isinstance(node, exp.And) == holds else any_of
                return join(*(self.condition(part, holds) for part in node.flatten()))
            case exp.Is() if isinstance(node.expression, exp.Null):
                return call(conditions.is_empty if holds else conditions.is_filled, self.value(node.this))
            case exp.In() if node.expressions:
                return self._listed(self.value(node.this), node.expressions, holds)
            case exp.Between() if not node.args.get("symmetric"):
                return self._between(node, holds)
            case exp.Like() | exp.ILike() if node.expression.is_string:
                return self._like(self.value(node.this), node.expression.name, holds)
            case exp.Column():
                return self._flag(self._meanings[written_name(node)], holds)
        if type(node) in _SIGNS:
            sign = _SIGNS[type(node)]
            return self._comparison(node.this, sign if holds else OPPOSITE_SIGNS[sign], node.expression)
        if type(node) in _ARITHMETIC:
            raise InputError(f"{shortened(node.sql())} is a number; compare it with something, or put it in [columns]")
        raise unsupported(node)

    def _comparison(self, left: exp.Expr, sign: str, right: exp.Expr) -> Call:
        if is_constant(left):
            left, sign, right = right, _MIRRORED.get(sign, sign), left
        operand = self.value(left)
        if not is_constant(right):
            return call(conditions.compare, operand, sign, self.value(right))
        if sign in _FILTERS:
            return Call(_FILTERS[sign], (operand, self._bound(operand, right)))
        return self._listed(operand, [right], sign == "=")

    def _between(self, node: exp.Between, holds: bool) -> Call:
        low, high = node.args["low"], node.args["high"]
        if is_constant(low) and is_constant(high):
            operand = self.value(node.this)
            bounds = self._bound(operand, low), self._bound(operand, high)
            return Call("between" if holds else "outside", (operand, *bounds))
        if holds:
            return all_of(self._comparison(node.this, ">=", low), self._comparison(node.this, "<=", high))
        return any_of(self._comparison(node.this, "<", low), self._comparison(node.this, ">", high))

    def _bound(self, operand: Expression, node: exp.Expr) -> Literal:
        bound = literals_of(node, self._frame.column(operand))[0]
        if isinstance(bound, str):
            raise InputError(f"only numbers and dates have an order, and {bound!r} is text")
        return bound

    def _listed(self, operand: Expression, nodes: Sequence[exp.Expr], holds: bool) -> Call:
        column = self._frame.column(operand)
        return self._among(operand, [value for node in nodes for value in literals_of(node, column)], holds)

    def _among(self, operand: Expression, values: Sequence[Literal], holds: bool) -> Call:
        test = Call("one_of" if values[1:] else "equals", (operand, *values))
        if holds:
            return test
        if self._frame.column(operand).kind is Kind.NUMBER or any(isinstance(value, str) for value in values):
            return self._fails(test)
        return all_of(*(call(conditions.outside, operand, value, value) for value in values))

    def _like(self, operand: Expression, pattern: str, holds: bool) -> Call:
        if not (match := _PATTERN.fullmatch(pattern)):
            raise InputError(f"LIKE takes 'text%', '%text' or '%text%', with no other % or _, and not {pattern!r}")
        before, text, after = match.groups()
        if not before and not after:
            return self._among(operand, cells_spelled(text, self._frame.column(operand)) or [text], holds)
        open_ended = conditions.contains if before else conditions.starts_with
        test = call(open_ended if after else conditions.ends_with, operand, text)
        return test if holds else self._fails(test)

    def _flag(self, meaning: Expression, holds: bool) -> Call:
        """An earlier named condition, or a column of true and false."""
        if isinstance(meaning, Call) and is_condition(meaning):
            return meaning if holds else complement(meaning, self._frame)
        return self._among(meaning, flags(self._frame.column(meaning), holds), True)

    def _fails(self, test: Call) -> Call:
        return all_of(complement(test, self._frame), call(conditions.is_filled, test.arguments[0]))


def written_name(column: exp.Column) -> str:
    return ".".join(part.name for part in column.parts)


def unsupported(node: exp.Expr) -> InputError:
    return InputError(
        f"{shortened(node.sql())} is not supported here; use + - * / ABS, "
        "and in a condition also comparisons, AND, OR, NOT, IN, BETWEEN, LIKE and IS NULL"
    )
