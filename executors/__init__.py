"""Tables, the program language, its executors and answer matching. Nothing here needs torch."""

from executors.errors import InputError, ProgramError
from executors.interpreter import interpret
from executors.matching import SetAnswer
from executors.program import Program, Step
from executors.table import Table
from executors.values import answer_items

__all__ = ["InputError", "Program", "ProgramError", "SetAnswer", "Step", "Table", "answer_items", "interpret"]
