"""The language's operators. All that nlprog knows about one, but for its SQL, is in its declaration."""

from executors.language.operators import filters, groups, outputs, selections  # noqa: F401 (importing declares them)
