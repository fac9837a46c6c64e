"""The functions of expressions in SQL. Each takes its scope, then its arguments as `Scope.bind` gives them."""

from executors.sql.functions import aggregates, conditions, scalars, times  # noqa: F401 (importing declares them)
