"""What all scopes share: from an expression to its SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, cast

from sqlglot import exp

from executors.errors import ProgramError
from executors.language.expression import Call, Expression, Form, Passing, kinds_of
from executors.language.frames import Frame
from executors.language.operator import OPERATORS
from executors.sql.nodes import Node, ascending, constant, empties_last
from executors.sql.query import Query
from executors.sql.scopes.statement import Statement
from executors.sql.translations import ASPECT_TRANSLATIONS, FUNCTION_TRANSLATIONS, translation_of
from executors.tables.column import Column, Kind
from executors.tables.derived import Gathered
from executors.values.typed import Type

_KEEP_THEIR_TYPE = ("only", "per_row", "overall")


class Aspect(Enum):
    """A cell such as "12 km" is shown as one thing, ordered by another, and searched by a third."""

    VALUE = "value"
    KEY = "key"
    WORDS = "words"


class SortKey(NamedTuple):
    expression: Expression
    descends: bool = False
    aspect: Aspect = Aspect.KEY


class Operand(Gathered):
    """An expression as a translation gets it. It has a kind and traits but no cells, so no SQL can depend on those."""

    def __init__(self, scope: "Scope", expression: Expression) -> None:
        super().__init__(scope.frame.column(expression), ())
        self.scope, self.expression, self.name = scope, expression, str(expression)

    @property
    def value_sql(self) -> Node:
        return self.scope.node(self.expression, Aspect.VALUE)

    @property
    def key_sql(self) -> Node:
        return self.scope.node(self.expression, Aspect.KEY)

    @property
    def date_sql(self) -> Node:
        """The key, as the engine's date functions take it. The source may hold it as ISO text."""
        is_typed = self.traits.stored_as is not Type.TEXT if self.traits else not self.scope.frame.database.is_stand_in
        return self.key_sql if is_typed or self.scope.dialect == "sqlite" else exp.cast(self.key_sql, self.type.value)

    @property
    def type(self) -> Type:
        return self.scope.type_of(self)


class Scope:
    """The SQL of one frame."""

    is_grouping = False
    """Whether its conditions are a HAVING, so that nothing can be aggregated over it without a CTE."""

    def __init__(self, statement: Statement, frame: Frame) -> None:
        self.statement, self.frame, self.dialect = statement, frame, statement.dialect
        self._calls: dict[tuple[Call, Aspect], Node] = {}

    def select(self, expressions: Sequence[Node], conditions: Sequence[Node]) -> exp.Select:
        raise NotImplementedError

    def row_id(self) -> Node:
        raise NotImplementedError

    def type_of_name(self, name: str) -> Type:
        raise NotImplementedError

    def value(self, column: Column) -> Node:
        return self.node(_expression_of(column), Aspect.VALUE)

    def key(self, column: Column) -> Node:
        return self.node(_expression_of(column), Aspect.KEY)

    def words(self, column: Column) -> Node:
        return self.node(_expression_of(column), Aspect.WORDS)

    def type_of(self, column: Column) -> Type:
        expression: Any = _expression_of(column)
        kept = (*_KEEP_THEIR_TYPE, "min", "max") if column.kind is Kind.DATE else _KEEP_THEIR_TYPE
        while isinstance(expression, Call) and expression.name in kept:
            expression = expression.arguments[0]
        if isinstance(expression, str):
            return self.type_of_name(expression)
        return {Kind.NUMBER: Type.NUMBER, Kind.DATE: Type.DATE}.get(column.kind, Type.TEXT)

    def node(self, expression: Expression, aspect: Aspect) -> Node:
        """The key of text is the text itself."""
        if isinstance(expression, float):
            return constant(expression, self.frame.column(expression).places)
        if isinstance(expression, str):
            return self._named(expression, aspect)
        if aspect is Aspect.KEY and self.frame.column(expression).kind in (Kind.NUMBER, Kind.TEXT):
            aspect = Aspect.VALUE
        if (expression, aspect) not in self._calls:  # Or each mention of it might add CTEs of its own.
            self._calls[expression, aspect] = self._called(expression, aspect)
        return self._calls[expression, aspect].copy()

    def condition(self, condition: Call) -> Node:
        arguments = self.bind(condition)
        if condition.function in FUNCTION_TRANSLATIONS:
            return cast(Node, FUNCTION_TRANSLATIONS[condition.function](self, *arguments))
        return exp.and_(*translation_of(OPERATORS[condition.name])(self.all_rows(), *arguments).conditions)

    def bind(self, call: Call) -> list[Any]:
        """A call's arguments as its translation takes them: columns as operands, and conditions as SQL."""
        pairs: Any = zip(call.arguments, call.function.types(len(call.arguments)), strict=True)
        return [
            self.condition(argument) if type_ is Passing else Operand(self, argument) if kinds_of(type_) else argument
            for argument, type_ in pairs
        ]

    def all_rows(self) -> "FrameQuery":
        return FrameQuery(self.frame, self)

    def _called(self, call: Call, aspect: Aspect) -> Node:
        arguments = self._inside(call).bind(call)
        if call.function in ASPECT_TRANSLATIONS:
            return cast(Node, ASPECT_TRANSLATIONS[call.function](self, aspect, *arguments))
        if aspect is Aspect.WORDS:
            raise no_words(call)
        return cast(Node, FUNCTION_TRANSLATIONS[call.function](self, *arguments))

    def _named(self, name: str, aspect: Aspect) -> Node:
        raise NotImplementedError

    def _inside(self, call: Call) -> "Scope":
        """The scope of a call's arguments."""
        if call.function.form is Form.AGGREGATE:
            raise ProgramError(f"{call} needs groups")
        return self


@dataclass(frozen=True)
class FrameQuery(Query):
    """Some rows of a frame. Rows that were never sorted or grouped come in whatever order the engine likes."""

    table: Frame
    schema: Scope
    order: tuple[SortKey, ...] = ()
    limit: int | None = None
    """It applies after the conditions, and only `listing` writes it."""

    knows_cells = False

    def sort_keys(self) -> list[exp.Ordered]:
        nodes = ((self.schema.node(key.expression, key.aspect), key.descends) for key in self.order)
        firsts: dict[Node, exp.Ordered] = {}
        for node, descends in nodes:
            firsts.setdefault(node, empties_last(node, descends=descends))
        return list(firsts.values())

    def listing(self, *expressions: Node) -> exp.Select:
        select, order = self.select(*expressions), self.sort_keys()
        if self.limit is not None:
            select = select.limit(self.limit, copy=False)
            if not order and not self.statement.is_plain_scan(select):
                order = [ascending(self.schema.row_id())]
        return select.order_by(*order, copy=False) if order else select

    def group_order(self, column: Column) -> exp.Ordered:
        return super().group_order(column) if self.order else ascending(self.schema.value(column))

    @property
    def statement(self) -> Statement:
        return self.schema.statement


def no_words(expression: Expression) -> ProgramError:
    return ProgramError(f"SQL cannot look for a phrase in {expression}; use contains")


def _expression_of(column: Column) -> Expression:
    return column.expression if isinstance(column, Operand) else column.name
