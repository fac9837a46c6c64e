"""Tables, the program language, its executors and answer matching. Nothing here needs torch."""

from executors.errors import InputError, ProgramError
from executors.language.interpreter import interpret
from executors.language.program import Program, Step
from executors.matching import SetAnswer
from executors.tables.table import Table
from executors.values.printing import answer_items

__all__ = ["InputError", "Program", "ProgramError", "SetAnswer", "Step", "Table", "answer_items", "interpret"]
