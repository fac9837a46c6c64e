"""The functions of expressions. All that nlprog knows about one, but for its SQL, is in its declaration."""

from executors.language.functions import aggregates, conditions, scalars, times  # noqa: F401 (importing declares them)
