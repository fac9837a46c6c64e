"""Rewards: functions from what a program did to a number. To add one, write such a function."""

import math
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple, TypeAlias

from executors.errors import InputError
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.matching import Answer, Overlap
from executors.matching.relations import RelationAnswer
from executors.tables.table import Table
from executors.values.printing import answer_items
from executors.values.types import Denotation


class Outcome(NamedTuple):
    """A program or a query that ran. One that fails earns 0, and no reward function sees it."""

    program: Program | str
    table: Table
    denotation: Denotation
    answer: Answer

    @property
    def is_right(self) -> bool:
        if not self.answer.matches(self.denotation):
            return False
        if not isinstance(self.answer, RelationAnswer) or isinstance(self.program, str):
            return True
        return all(answer.matches(interpret(self.program, copy)) for copy, answer in self.answer.copies)

    @property
    def overlap(self) -> Overlap:
        return self.answer.overlap(self.denotation)

    @property
    def result(self) -> list[str | list[str]]:
        return answer_items(self.denotation)

    @property
    def expected(self) -> list[str | list[str]]:
        return self.answer.written


Reward: TypeAlias = Callable[[Outcome], float]


def exact(outcome: Outcome) -> float:
    """1 for the right answer, and otherwise 0."""
    return float(outcome.is_right)


def f1(outcome: Outcome) -> float:
    """The harmonic mean of precision and recall, over the answer's items or rows."""
    shared, predicted, expected = outcome.overlap
    return 2 * shared / (predicted + expected) if predicted + expected else 1.0


REWARDS: dict[str, Reward] = {"exact": exact, "f1": f1}


def earned(reward: Reward, outcome: Outcome) -> float:
    amount = reward(outcome)
    if not (isinstance(amount, float | Real) and math.isfinite(amount)):
        raise InputError(f"a reward must be a finite number, but {outcome.program} earned {amount!r}")
    return float(amount)
