"""The language's operators, each declared once, as a function.

The parser, the type checker, the search and the decoder all read an operator's arguments off its annotations.
"""

from executors.operators import filters, groups, outputs, selections  # noqa: F401 (importing declares them)
from executors.operators.declaration import OPERATORS, Gives, Operator, Rank, Role

__all__ = ["OPERATORS", "Gives", "Operator", "Rank", "Role"]
