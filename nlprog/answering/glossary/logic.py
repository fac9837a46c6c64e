"""AND, OR and exact complements of conditions. The language has no NOT."""

from executors.language.expression import Call, Function, call
from executors.language.frames import Frame
from executors.language.functions import conditions, scalars
from executors.language.operators import filters
from executors.tables.column import Kind

OPPOSITE_SIGNS = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_COMPLEMENTS = {"equals": "differs", "one_of": "none_of", "is_empty": "is_filled"}
_COMPLEMENTS |= {other: one for one, other in _COMPLEMENTS.items()}
_OPPOSITES = {"greater": filters.at_most.name, "less": filters.at_least.name, "between": "outside"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
"""A cell without a number or a date passes neither."""


def all_of(*tests: Call) -> Call:
    return _joined(conditions.all_of, tests)


def any_of(*tests: Call) -> Call:
    return _joined(conditions.any_of, tests)


def complement(test: Call, frame: Frame) -> Call:
    """The condition that passes just the rows which `test` does not, empty cells included."""
    if test.function in (conditions.all_of, conditions.any_of):
        join = any_of if test.function is conditions.all_of else all_of
        return join(*(complement(part, frame) for part in test.arguments if isinstance(part, Call)))
    if test.name in _COMPLEMENTS:
        return Call(_COMPLEMENTS[test.name], test.arguments)
    if test.name in _OPPOSITES and frame.bind(test)[0].kind is Kind.NUMBER:
        return any_of(Call(_OPPOSITES[test.name], test.arguments), call(conditions.is_empty, test.arguments[0]))
    # A cell such as "TBA" is neither empty, nor before a date, nor after it. This form misses no row.
    return call(conditions.is_empty, call(scalars.only, 1.0, test))


def _joined(function: Function, tests: tuple[Call, ...]) -> Call:
    parts = dict.fromkeys(part for test in tests for part in (test.arguments if test.function is function else (test,)))
    return call(function, *parts) if len(parts) > 1 else tests[0]
