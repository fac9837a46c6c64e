"""One reading of a question, before it is run."""

from typing import NamedTuple

from executors.language.program import Program


class Guess(NamedTuple):
    program: Program
    confidence: float
    notes: list[str]
    doubt: str = ""
    """Why it should not be given as the answer, if it should not."""
