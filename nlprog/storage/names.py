"""Stored things have names. This finds what a stored grammar and stored rows are in today's code."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta
from torch import Tensor

from executors.errors import InputError
from executors.language.operator import OPERATORS
from executors.language.program import MAX_STEPS
from executors.tables.parts import Part
from nlprog.encoding.batch import RowNames
from nlprog.search.grammar import Grammar
from nlprog.search.relational.actions import ACTIONS


class StoredGrammar(msgspec.Struct):
    operators: list[str]
    parts: list[str]
    max_row_steps: Annotated[int, Meta(ge=0, lt=MAX_STEPS)]
    actions: list[str] = []
    modules: dict[str, str] = {}
    """Where each of a user's operators was declared. It is for messages: loading imports nothing."""

    @classmethod
    def of(cls, grammar: Grammar) -> "StoredGrammar":
        return cls(
            operators=[operator.name for operator in grammar.operators],
            actions=[action.name for action in grammar.actions],
            parts=[part.name for part in grammar.parts],
            max_row_steps=grammar.max_row_steps,
            modules={
                operator.name: operator.function.__module__
                for operator in grammar.operators
                if not operator.is_built_in
            },
        )

    def resolve(self) -> Grammar:
        for name in self.operators:
            if name not in OPERATORS and name in self.modules:
                module = self.modules[name]
                raise InputError(f"it needs the operator {name!r}: pass --operators {module}, or import {module} first")
        require("operator", self.operators, OPERATORS)
        require("action", self.actions, ACTIONS)
        require("part of a cell", self.parts, Part.__members__)
        return Grammar(
            operators=tuple(OPERATORS[name] for name in self.operators),
            actions=tuple(ACTIONS[name] for name in self.actions),
            parts=tuple(Part[name] for name in self.parts),
            max_row_steps=self.max_row_steps,
        )


def require(noun: str, stored: Iterable[str], known: Collection[str]) -> None:
    for name in stored:
        if name not in known:
            raise InputError(f"it needs the {noun} {name!r}, which this nlprog lacks; upgrade nlprog")


class Renaming:
    """Moves the rows of stored weights to where the same names stand now. A new name gets zeros, which say nothing."""

    def __init__(
        self, named_weights: Mapping[str, str], stored: RowNames, current: RowNames, *, may_drop: bool = False
    ) -> None:
        """`named_weights` gives, for each weight whose rows have names, the list that names them."""
        require("table", stored, current)
        for table, names in () if may_drop else stored.items():
            require(f"row of {table}", names, set(current[table]))
        self._named_weights, self._stored, self._current = named_weights, stored, current

    def __call__(self, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {name: self.rows(name, weight) for name, weight in weights.items()}

    def rows(self, name: str, weight: Tensor) -> Tensor:
        """`weight` may be anything of that weight's shape, such as an optimiser's moment."""
        table = self._named_weights.get(name)
        if table is None or self._stored[table] == self._current[table]:
            return weight
        blocks = weight.unflatten(0, (len(self._stored[table]), -1))  # A name may stand for several rows.
        places = {row: place for place, row in enumerate(self._current[table])}
        moved: Tensor = blocks.new_zeros(len(places), *blocks.shape[1:])
        kept = {places[row]: place for place, row in enumerate(self._stored[table]) if row in places}
        moved[list(kept)] = blocks[list(kept.values())]
        return moved.flatten(0, 1)
