"""From a program that uses a glossary's terms to one that reads only real columns."""

from collections.abc import Sequence
from typing import Any

from executors.errors import ProgramError
from executors.language import clauses
from executors.language.expression import Argument, Call, Expression, UnevaluatedCondition, call, is_condition
from executors.language.frames import Scan
from executors.language.functions import conditions, scalars
from executors.language.multiplying import terms_of
from executors.language.operator import Gives, Role
from executors.language.program import Program, Step
from executors.tables.column import Column, Kind
from executors.tables.database import Database, Key
from executors.tables.derived import all_rows
from executors.tables.rows import pick
from executors.tables.table import Table
from nlprog.answering.glossary.definitions import NO, YES, Definition, Definitions, reads_columns, seen_along
from nlprog.answering.glossary.logic import all_of, any_of, complement

_ANSWERS = (YES, NO, "")
"""The cells that a named condition can have. It is empty across a key, for a row that has no parent."""


class Expansion:
    """Of one program. A `table` is the one whose rows an expression is read on."""

    def __init__(self, database: Database, extended: Database, definitions: Definitions) -> None:
        self._database, self._extended, self._definitions = database, extended, definitions
        self.used: dict[Definition, None] = {}
        """In the order of their first use."""

    def program(self, program: Program) -> Program:
        first = program.steps[0]
        table = str(first.arguments[0]) if first.operator is clauses.start else next(iter(self._database.tables))
        return Program(tuple(self._step(step, table) for step in program.steps))

    def _step(self, step: Step, table: str) -> Step:
        if step.name in clauses.SIGNATURES:
            given = self._shown(step.arguments, table) if step.operator.gives is Gives.RELATION else step.arguments
            types = clauses.SIGNATURES[step.name].types(len(given))
            return Step.of(step.name, *self._arguments(given, types, table))
        if step.operator.role is Role.FILTER and (test := self._named_test(Call(step.name, step.arguments), table)):
            return Step.of(clauses.where.name, test)
        operands = tuple(self._expression(operand, table) for operand in step.operands)
        if step.operator.gives is Gives.WORDS and operands != step.operands:
            raise ProgramError(f"{step.name} answers with a header, and the glossary's columns have none in the table")
        return Step.of(step.name, *operands, *step.literals)

    def _shown(self, shown: Sequence[Argument], table: str) -> Sequence[Argument]:
        """A list of all a table's columns, its named conditions among them, means its whole rows: the real columns."""
        for path, term in filter(None, [self._term(each, table) for each in shown]):
            names = {self._extended.name_of(path, name) for name in self._extended.table(term.table).by_name}
            if term.is_condition and names.issubset(shown):
                shown = [each for each in shown if each not in names or not self._term(each, table)]
        return shown

    def _arguments(self, arguments: Sequence[Any], types: Sequence[Any], table: str) -> list[Argument]:
        return [
            self._expression(argument, table) if type_ is UnevaluatedCondition or reads_columns(type_) else argument
            for argument, type_ in zip(arguments, types, strict=True)
        ]

    def _expression(self, expression: Expression, table: str) -> Expression:
        if not isinstance(expression, Call):
            found = self._term(expression, table)
            return self._formula(*found) if found else expression
        arguments = expression.arguments
        if expression.function in (conditions.has, conditions.has_no):
            table = self._database.resolve_children(table, str(arguments[0]))[0].child
        elif test := self._named_test(expression, table):
            return test
        types = expression.function.types(len(arguments))
        return Call(expression.name, tuple(self._arguments(arguments, types, table)))

    def _term(self, argument: Argument, table: str) -> tuple[tuple[Key, ...], Definition] | None:
        if not isinstance(argument, str):
            return None
        path, name = self._extended.resolve(table, argument)
        term = self._definitions.get((path[-1].parent if path else table, name))
        return (path, term) if term else None

    def _formula(self, path: tuple[Key, ...], term: Definition) -> Expression:
        if term.is_condition:
            raise ProgramError(
                f'"{term.entry.name}" is a condition of the glossary: it can choose or count rows, '
                "but it cannot be shown, sorted or grouped by"
            )
        self.used[term] = None
        formula: Expression = seen_along(path, term.meaning, self._database)
        if not path and any(all(self._database.resolve(term.table, n)[0] for n in each) for each in terms_of(formula)):
            return call(scalars.per_row, formula)  # It is the row's own figure, though a parent's is added into it.
        return formula

    def _named_test(self, test: Call, table: str) -> Call | None:
        """What a test of a named condition against values stands for. None for any other call."""
        if not is_condition(test) or test.function is conditions.compare:
            return None
        found = self._term(test.arguments[0], table)
        if not found or not found[1].is_condition:
            return None
        (path, term), scan = found, Scan.of(self._database, table)
        self.used[term] = None
        yes = seen_along(path, term.meaning, self._database)
        cases = {YES: yes, NO: complement(yes, scan)}
        if path and None in scan.reached(path):
            parent = self._database.name_of(path, path[-1].parent_columns[0])
            cases = {answer: all_of(call(conditions.is_filled, parent), case) for answer, case in cases.items()}
            cases[""] = call(conditions.is_empty, parent)
        passing = [cases[answer] for answer in _passing_answers(test) if answer in cases]
        return any_of(*passing) if passing else all_of(cases[YES], cases[NO])


def _passing_answers(test: Call) -> list[str]:
    table = Table.of_columns([Column(str(test.arguments[0]), _ANSWERS, all_rows(len(_ANSWERS)), Kind.TEXT)])
    return pick(_ANSWERS, Scan(Database({"answers": table}), "answers").passing(test))
