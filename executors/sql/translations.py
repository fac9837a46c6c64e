"""Each operator's SQL. It is written apart from the operator's function, so that each checks the other."""

from collections.abc import Callable
from typing import Any, TypeVar

from executors.errors import ProgramError
from executors.language.expression import Function
from executors.language.operator import Operator

F = TypeVar("F", bound=Callable[..., Any])

TRANSLATIONS: dict[Operator, Callable[..., Any]] = {}
"""From a `Query` and the step's arguments to the next `Query` or, for an output, to a sqlglot SELECT."""
CLAUSE_TRANSLATIONS: dict[Operator, Callable[..., Any]] = {}
"""The same, but each is also given the steps that follow it."""
FUNCTION_TRANSLATIONS: dict[Function, Callable[..., Any]] = {}
"""From a `Scope` and a call's arguments to a sqlglot expression."""
ASPECT_TRANSLATIONS: dict[Function, Callable[..., Any]] = {}
"""The same for a function whose value, key and words may differ. It is told which of them is wanted."""


def translates(operator: Operator) -> Callable[[F], F]:
    """Declare a function as an operator's SQL."""

    def declare(function: F) -> F:
        TRANSLATIONS[operator] = function
        return function

    return declare


def translation_of(operator: Operator) -> Callable[..., Any]:
    if operator not in TRANSLATIONS:
        raise ProgramError(f"the operator {operator.name} has no SQL; declare it with @translates({operator.name})")
    return TRANSLATIONS[operator]
