"""P(program | table), counted from the programs that the parser settles on. It scores programs, and draws new ones.

An operator depends on the one before it and on how many rows are left. A column depends on its operator, its type and
shape, and whether the program has used it. A value is any of its column's.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log
from random import Random
from typing import Any

from executors.errors import ProgramError
from executors.language.declaration import RANKS
from executors.language.interpreter import advance
from executors.language.operator import Operator, Role
from executors.language.operators.filters import equals
from executors.language.operators.shared import has_repeats
from executors.language.program import MAX_STEPS, Program, Step
from executors.tables.column import Column, Kind
from executors.tables.parts import Part
from executors.tables.rows import Rows, pick
from executors.tables.table import Table
from executors.tables.traits import PLACEHOLDERS
from executors.values.printing import answer_items, spoken
from executors.values.text import TOKEN
from executors.values.types import Bound, Date, Literal, Phrase
from nlprog.search.grammar import Grammar
from nlprog.support.caches import table_cache

_SMOOTHING = 2.0
_UNSEEN_WORD = 10.0
_PART_OF_CELL = 2.0
_TRIES = 20
_MAX_ITEMS = 4
_MAX_VALUE_WORDS = 6


class Prior:
    def __init__(self, grammar: Grammar, counts: dict[str, int] | None = None) -> None:
        self.grammar, self.counts = grammar, Counter(counts or {})

    def count(self, program: Program, table: Table) -> None:
        for context, step, used in _contexts(program, table):
            events = [context, f"{context} {step.name}", "", step.name]
            for place, name in enumerate(step.columns):
                events.append(f"{step.name} {place} took {_describe(table)[name]} {name in used}")
                events += (
                    f"{step.name} {place} had {_describe(table)[n]} {n in used}"
                    for n in _fit(table, step.operator, place, self.grammar.parts)
                )
            for event in events:
                self.counts[event] += 1

    def log_prob(self, program: Program, table: Table) -> float:
        total = 0.0
        for context, step, used in _contexts(program, table):
            total += log(self._chance(context, step.operator))
            for place, name in enumerate(step.columns):
                weights = self._columns(table, step.operator, place, used)
                total += log(weights[name] / sum(weights.values()))
            if step.operator.role is Role.FILTER:
                total -= sum(_surprise(literal, table.column(step.columns[0])) for literal in step.literals)
            else:
                total -= len(step.literals)
        return total

    def draw(self, table: Table, random: Random) -> Program | None:
        """A program with no idle step and a short answer, or None if several tries give none."""
        operators = [operator for operator in self.grammar.operators if self.counts[operator.name]]
        for _ in range(_TRIES if operators and table.body else 0):
            try:
                if program := self._try(table, operators, random):
                    return program
            except ProgramError:
                continue
        return None

    def _try(self, table: Table, operators: list[Operator], random: Random) -> Program | None:
        rows, steps = table.body, list[Step]()
        while len(steps) < MAX_STEPS:
            context, used = _context(steps, rows, table), {name for step in steps for name in step.columns}
            (operator,) = random.choices(operators, [self._chance(context, operator) for operator in operators])
            columns = []
            for place in range(len(operator.columns)):
                weights = self._columns(table, operator, place, used)
                columns += random.choices(list(weights), list(weights.values())) if weights else []
            steps.append(
                Step(operator.name, tuple(dict.fromkeys(columns)), _literals(operator, columns, rows, table, random))
            )
            result = advance(steps[-1], rows, table)
            if steps[-1].operator.role is Role.OUTPUT:
                items = answer_items(result)
                is_short = len(items) <= _MAX_ITEMS and not PLACEHOLDERS.intersection(map(str, items))
                is_echo = any(item in step.literals for item in items for step in steps if step.operator is equals)
                return Program(tuple(steps)) if items and is_short and not is_echo else None
            if result in (0, rows):
                return None
            rows = result
        return None

    def _chance(self, context: str, operator: Operator) -> float:
        name = operator.name
        anywhere = (self.counts[name] + 0.1) / (self.counts[""] + 0.1 * len(self.grammar.operators))
        return (self.counts[f"{context} {name}"] + _SMOOTHING * anywhere) / (self.counts[context] + _SMOOTHING)

    def _columns(self, table: Table, operator: Operator, place: int, used: set[str]) -> dict[str, float]:
        """For each column that fits, how often one like it was taken when it could have been."""
        weights, described, counts = {}, _describe(table), self.counts
        for name in _fit(table, operator, place, self.grammar.parts):
            like = f"{described[name]} {name in used}"
            usual = 0.3 if name in table.by_name else 0.02
            weights[name] = (counts[f"{operator.name} {place} took {like}"] + usual) / (
                counts[f"{operator.name} {place} had {like}"] + _SMOOTHING
            )
        return weights


def _surprise(literal: Literal, column: Column) -> float:
    """The negative log-probability of a filter's value.

    Words that no cell holds cost as much as writing them. Otherwise a program could rebuild any question by quoting it.
    """
    if isinstance(literal, str | Phrase) and not column.matching(literal):
        return _UNSEEN_WORD * len(TOKEN.findall(spoken(literal)))
    return log(len(column.by_value.ascending) + 1) + _PART_OF_CELL * isinstance(literal, Phrase)


def _contexts(program: Program, table: Table) -> Iterator[tuple[str, Step, set[str]]]:
    rows: Any = table.body
    for i, step in enumerate(program.steps):
        before = program.steps[:i]
        yield _context(before, rows, table), step, {name for earlier in before for name in earlier.columns}
        if step.operator.role is not Role.OUTPUT:
            rows = advance(step, rows, table)


def _context(steps: Sequence[Step], rows: Rows, table: Table) -> str:
    size = "all" if rows == table.body else min(rows.bit_count(), 3)
    return f"{min(len(steps), 2)} {steps[-1].name if steps else ''} {size}"


@table_cache(1 << 12)
def _describe(table: Table) -> dict[str, str]:
    whole = {c.name: f"{c.kind.name} {c is table.label} {has_repeats(c)}" for c in table.columns}
    return whole | {derived.name: part.name for parts in table.parts for part, derived in parts.items()}


@table_cache(1 << 15)
def _fit(table: Table, operator: Operator, place: int, parts: tuple[Part, ...]) -> list[str]:
    derived = [column for found in table.parts for part, column in found.items() if part in parts]
    return [column.name for column in (*table.columns, *derived) if column.kind in operator.columns[place]]


def _literals(operator: Operator, columns: list[str], rows: Rows, table: Table, random: Random) -> tuple[Literal, ...]:
    """Values for an operator. Too few make the step refuse to be built."""
    wanted = operator.literals
    if wanted and wanted[0] in RANKS:
        return (float(random.choice((2, 2, 3, 3, 4, 5))),)
    if wanted == (str, str):
        return "yes", "no"
    if not (wanted and columns):
        return ()
    column = table.column(columns[0])
    values = _values(column, rows, random, whole=Literal in wanted)
    chosen = random.sample(values, min(len(wanted), len(values)))
    return tuple(sorted(chosen) if wanted == (Bound, Bound) else chosen)  # type: ignore[type-var]


def _values(column: Column, rows: Rows, random: Random, *, whole: bool) -> list[Literal]:
    """What a question might say of these rows: their cells, their numbers, or their dates or years."""
    if column.kind is Kind.TEXT or (whole and column.kind is Kind.MEASURE):
        cells = dict.fromkeys(pick(column.cells, rows & ~column.blanks))
        return [cell for cell in cells if len(TOKEN.findall(cell[:200])) <= _MAX_VALUE_WORDS]
    keys = [Date(*key[:3]) if column.kind is Kind.DATE else key for key in column.keys_at(rows)]
    if column.kind is Kind.DATE and random.random() < 0.5:
        keys = [Date(date.year) if date.year else Date(0, date.month) for date in keys]
    return list(dict.fromkeys(keys))
