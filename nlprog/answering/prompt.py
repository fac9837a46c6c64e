"""The interactive prompt of `nlprog ask`."""

import sys
from collections.abc import Callable
from contextlib import suppress

from executors.errors import InputError
from executors.values.printing import for_terminal
from nlprog.answering.result import Result

HELP = """Type a question, or:
  :columns        list the tables and columns as they were read
  :alternatives   list other readings of the last question
  :1, :2, ...     take one of those
  :program        print the last program; :program TEXT runs an edited one
  :quit"""
_ALTERNATIVES = 3


class Prompt:
    def __init__(self, ask: Callable[[str, int], Result], run: Callable[[str], Result], describe: Callable[[], str]):
        """`ask` takes a question and a number of alternatives, and `run` a program."""
        self._ask, self._run, self._describe = ask, run, describe
        self._last: Result | None = None
        self._offered: list[Result] = []

    def loop(self) -> None:
        with suppress(ImportError):  # Windows has no readline, and its console keeps a history anyway.
            import readline  # noqa: F401 (importing it gives input() a history)
        print(HELP, file=sys.stderr)
        with suppress(EOFError):
            while (line := input("> ").strip()) != ":quit":
                try:
                    print(self.reply(line) if line else "", flush=True)
                except InputError as error:
                    print(f"nlprog ask: {for_terminal(str(error))}", file=sys.stderr)

    def reply(self, line: str) -> str:
        command, _, rest = line.partition(" ")
        if not command.startswith(":"):
            return self._show(self._ask(line, 0))
        if command == ":columns":
            return for_terminal(self._describe())
        if command == ":program" and rest:
            return self._show(self._run(rest))
        if command == ":program" and self._last:
            return for_terminal(self._last.program)
        if command == ":alternatives" and self._last and self._last.question:
            return self._show(self._ask(self._last.question, _ALTERNATIVES))
        if command[1:].isdecimal() and 1 <= int(command[1:]) <= len(self._offered):
            self._last = self._offered[int(command[1:]) - 1]
            return str(self._last)
        return HELP

    def _show(self, result: Result) -> str:
        self._last, self._offered = result, result.alternatives
        return str(result)
