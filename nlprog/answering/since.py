"""What "since" means: the day or the year that it names is included."""

from collections.abc import Sequence
from dataclasses import replace

from executors.language.operators.filters import at_least, equals, greater
from executors.language.operators.selections import above, below, less_than, more_than, next_, previous, same_as
from executors.language.program import Program, Step
from executors.values.text import MONTHS
from executors.values.types import Date, Moment
from nlprog.encoding.candidates import Candidate
from nlprog.search.move import Move

_FILLERS = frozenset("the start beginning of year month day season".split())
_GOING_ON = (next_, previous, above, below, same_as, more_than, less_than)
_YEARS = range(1000, 3000)


def including_since(program: Program, candidate: Candidate) -> Program:
    """`program` is the candidate's, perhaps with other literals. The policy may read "since" as "after" or "on"."""
    tokens = [token.lower() for token in candidate.graph.question.tokens]
    steps: list[Step] = []
    is_waiting = False
    for place, (step, move) in enumerate(zip(program.steps, candidate.moves, strict=True), 1):
        may_misread = step.operator is greater or _keeps_one_period(step, program.steps[place:])
        if is_waiting and step.operator is more_than and step.columns == steps[-1].columns:
            steps[-1] = replace(steps[-1], name=at_least.name)
        elif may_misread and _follows_since(move, tokens):
            steps.append(replace(step, name=at_least.name))
        else:
            steps.append(step)
        is_bound = step.operator is equals and isinstance(step.literals[0], float | tuple)
        is_waiting = is_bound and _follows_since(move, tokens)
    return Program(tuple(steps))


def _keeps_one_period(step: Step, later: Sequence[Step]) -> bool:
    """Whether it matches a year, month or day, and no later step goes on from there to other rows."""
    if step.operator is not equals or any(other.operator in _GOING_ON for other in later):
        return False
    (literal,) = step.literals
    return bool(literal.year) if isinstance(literal, Date | Moment) else literal in _YEARS


def _follows_since(move: Move, tokens: list[str]) -> bool:
    """As in "since the start of 2020" or "since March 2020", where the move may read only the year."""
    before = tokens[: move.spans[0].start] if move.spans else []
    while before and (before[-1] in _FILLERS or before[-1] in MONTHS or before[-1] == "," or before[-1].isdigit()):
        before.pop()
    return before[-1:] == ["since"]
