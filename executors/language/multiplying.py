"""What it takes to notice that a join would multiply a sum."""

from itertools import product

from executors.language.expression import Argument, Call, kinds_of, print_argument

WEIGHTED = ("sum", "average", "median", "percentile", "deviation", "correlation")
"""The aggregates that a repeated row would change."""
_ADDING = ("plus", "minus")
_SCALING = ("times", "divide", "percent_of", "only")


def multiplied(expression: Argument) -> str:
    text = print_argument(expression)
    return (
        f"the join repeats {text}, so it would count more than once: "
        f"start from its own table, or write per_row({text}) if that is meant"
    )


def terms_of(expression: Argument) -> set[frozenset[str]]:
    """The columns of each term, once the expression is multiplied out: (a + b) * c has {a, c} and {b, c}.

    Numbers make no term, and nor does anything inside `per_row` or `overall`.
    """
    if not isinstance(expression, Call):
        return {frozenset({expression})} if isinstance(expression, str) else set()
    pairs = zip(expression.arguments, expression.function.types(len(expression.arguments)), strict=True)
    sides = [terms for argument, type_ in pairs if kinds_of(type_) and (terms := terms_of(argument))]
    every_term = {term for terms in sides for term in terms}
    if not sides or expression.name in _ADDING:
        return every_term
    if expression.name in _SCALING:
        return {frozenset[str]().union(*factors) for factors in product(*sides)}
    return {frozenset[str]().union(*every_term)}
