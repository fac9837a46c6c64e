"""What it takes to notice that a join would multiply a sum."""

from executors.language.expression import Argument, Call, kinds_of, print_argument

WEIGHTED = ("sum", "average", "median", "percentile", "deviation", "correlation")
"""The aggregates that a repeated row would change."""


def multiplied(expression: Argument) -> str:
    text = print_argument(expression)
    return (
        f"the join repeats {text}, so it would count more than once: "
        f"start from its own table, or write per_row({text}) if that is meant"
    )


def summed_columns(expression: Argument) -> list[str]:
    """Those whose numbers make up an expression's. Those inside `per_row` or `overall` are left out."""
    if not isinstance(expression, Call):
        return [expression] if isinstance(expression, str) else []
    types = expression.function.types(len(expression.arguments))
    inner = (argument for argument, type_ in zip(expression.arguments, types, strict=True) if kinds_of(type_))
    return [name for argument in inner for name in summed_columns(argument)]
