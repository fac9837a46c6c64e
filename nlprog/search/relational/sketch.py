"""A sketch: the choices made so far about a query."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

from executors.language.expression import Form
from executors.language.functions import aggregates
from executors.language.literals import print_literal
from executors.tables.rows import Rows
from executors.values.types import Literal
from nlprog.linking.catalog import Item, Join
from nlprog.linking.links import Aspect, LinkKind
from nlprog.linking.question import Span
from nlprog.search.relational.actions import BOTH, BUT_NOT, HAS, HAS_NO, NEVER, Action, Slot

NO_ITEM = -1


class Choice(NamedTuple):
    """An action with its arguments: one move of a `SketchGraph`."""

    id: int
    """Its position among the graph's moves."""
    action: Action
    position: int = NO_ITEM
    """Of its column or table, among the graph's items."""
    item: Item | None = None
    literals: tuple[Literal, ...] = ()
    spans: tuple[Span, ...] = ()
    span_bits: int = 0
    link_kind: LinkKind | None = None
    passing: Rows | None = None
    """The rows of its own table that a filter lets through."""
    join: Join | None = None
    aspect: Aspect | None = None
    second: "Choice | None" = None
    """In a sketch, the arithmetic that was chosen for this measure."""

    @property
    def table_bit(self) -> int:
        return 1 << self.item.table if self.item else 0

    @property
    def aggregates(self) -> bool:
        function, is_measure = self.action.function, self.action.slot in (Slot.SHOW, Slot.BY)
        return is_measure and bool(function and function.form is Form.AGGREGATE)

    def text(self, tables: list[str]) -> str:
        """What a checkpoint knows it by."""
        names = [tables[self.item.table]] if self.item else []
        names += [self.item.column.name] if self.item and self.item.column else []
        names += [str(self.join.via)] if self.join and self.join.via else []
        names += [self.aspect.name.lower()] if self.aspect else []
        return f"{self.action.name}({', '.join(map(print_literal, (*names, *self.literals)))})"


Choices: TypeAlias = tuple[Choice, ...]


class Sketch(NamedTuple):
    slot: Slot = Slot.SHOW
    """Of the last choice, second columns apart."""
    shown: tuple[Choice, ...] = ()
    conditions: tuple[tuple[Choice, ...], ...] = ()
    """All must hold, and each does if any of its filters passes."""
    scope: Choice | None = None
    uses: tuple[tuple[Choice, Choice], ...] = ()
    """Each a measure and its use."""
    measure: Choice | None = None
    """One that awaits its use."""
    key: Choice | None = None
    distinct: bool = False
    tables: int = 0
    """Those that it reads, as bits."""
    used_tokens: int = 0
    counted: tuple[int, ...] = ()
    """The positions of the conditions that a share counts."""
    outcome: Choice | None = None
    """Its choice in the slot THEN."""

    def then(self, choice: Choice) -> "Sketch":
        """Any choice but the last."""
        slot, shown, conditions, scope, uses, measure, key, distinct, tables, used_tokens, counted, outcome = self
        match choice.action.slot:
            case Slot.SHOW:
                shown = (*shown, choice)
            case Slot.SECOND if measure:
                measure = measure._replace(second=choice)
            case Slot.SECOND:
                shown = (*shown[:-1], shown[-1]._replace(second=choice))
            case Slot.FILTER:
                conditions = (*conditions, (choice,))
            case Slot.OR:
                conditions = (*conditions[:-2], conditions[-2] + conditions[-1])
            case Slot.COUNTED:
                counted = (*counted, len(conditions) - 1)
            case Slot.SCOPE:
                scope = choice
            case Slot.BY:
                measure = choice
            case Slot.USE if measure:
                uses, measure = (*uses, (measure, choice)), None
            case Slot.GROUP:
                key = choice
            case Slot.THEN:
                outcome = choice
            case Slot.DISTINCT:
                distinct = True
        slot = slot if choice.action.slot is Slot.SECOND else choice.action.slot
        tables, used_tokens = tables | choice.table_bit, used_tokens | choice.span_bits
        return Sketch(
            slot, shown, conditions, scope, uses, measure, key, distinct, tables, used_tokens, counted, outcome
        )

    @property
    def latest(self) -> Choice | None:
        """The measure that was just chosen, if a second column may yet be added to it."""
        latest = self.measure or (self.shown[-1] if self.shown and self.slot is Slot.SHOW else None)
        return latest if latest and latest.item and latest.item.column and not latest.second else None

    @property
    def pair(self) -> tuple[int, int] | None:
        """The positions of the last two filters on one column, which a comparison is between."""
        lone = [(i, first.position) for i, (first, *others) in enumerate(self.conditions) if not others]
        return max(((i, j) for (i, one), (j, other) in combinations(lone, 2) if one == other), default=None)

    @property
    def filters(self) -> list[Choice]:
        return [choice for condition in self.conditions for choice in condition]

    @property
    def measures(self) -> list[Choice]:
        """What is shown, and what is put to use."""
        return [*self.shown, *(measure for measure, _ in self.uses), *filter(None, [self.measure])]

    @property
    def aggregates(self) -> bool:
        return any(choice.aggregates for choice in self.measures)

    @property
    def owner(self) -> int | None:
        """The table whose rows have, or have no, rows that pass the filters."""
        scope = self.scope
        return scope.item.table if scope and scope.item and scope.action in (HAS, HAS_NO) else None

    @property
    def is_about_values(self) -> bool:
        """Whether the filters are about all the rows that have each shown value, as in INTERSECT and EXCEPT."""
        return bool(self.scope and self.scope.action in (BOTH, BUT_NOT, NEVER))

    @property
    def compares_with_filtered_rows(self) -> bool:
        """Whether the filters pick out the rows to compare with, as in "older than Ann"."""
        return any(reads_filters(use.action) for _, use in self.uses)

    def every_choice(self) -> Iterator[Choice]:
        """But for `or`, `counted` and `distinct`, which are not kept."""
        seconds, uses = (measure.second for measure in self.measures), (use for _, use in self.uses)
        return filter(None, (*self.measures, *seconds, *self.filters, self.scope, *uses, self.key, self.outcome))

    def choices(self) -> Iterator[Choice]:
        """Those that have a column or a table."""
        return (choice for choice in self.every_choice() if choice.item)


def reads_filters(use: Action) -> bool:
    return bool(use.sign) and use.function in (aggregates.max_, aggregates.min_)
