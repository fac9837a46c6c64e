"""Generated relational programs whose result SQL defines.

SQL leaves open which of two tied rows comes first, and the last digits of floating point. So no step counts places
among tied rows, and none tells apart two numbers that may differ by noise.
"""

from executors import Program, ProgramError, Step, interpret
from executors.language.expression import (
    Call,
    walk,
)
from executors.language.frames import Grouped, Sorted
from executors.language.interpreter import advance_place, first_place, needs_frames
from executors.language.operator import OPERATORS, Role
from tests.generated_expressions import ExpressionWriter, require, retried

_ROLES = {role: [name for name, operator in OPERATORS.items() if operator.role is role] for role in Role}
_BY_POSITION = set("first last next previous above below head tail nth longest_run".split())


def random_relational_program(random, table, dialect="duckdb"):
    """One that the interpreter runs."""
    while True:
        try:
            program = _Writer(random, table, dialect).program()
            interpret(program, table)
        except ProgramError:
            continue
        if needs_frames(program, table):
            return program


def has_ties(frame):
    """Whether it is sorted, and SQL may give some of its rows in another order."""
    return isinstance(frame, Sorted) and not frame.depth and len(set(frame.ranks)) < frame.size


def names_in(program):
    calls = (part for step in program.steps for argument in step.arguments for part in walk(argument))
    return {step.name for step in program.steps} | {call.name for call in calls if isinstance(call, Call)}


class _Writer(ExpressionWriter):
    def __init__(self, random, table, dialect):
        self.place, self.steps = first_place(table), []
        super().__init__(random, self.place.frame.database, dialect)

    def program(self):
        random = self.random
        if not self.database.is_stand_in and random.random() < 0.9:
            self.take(Step.of("start", random.choice(list(self.database.tables))))
        for _ in range(random.choice([0, 1, 1, 2, 2, 3, 3, 4, 6])):
            self.take(self.fruitful_step())
        frame, rows = self.place
        if isinstance(frame, Sorted) and rows == frame.body and random.random() < 0.5:
            shown = [self.expression(frame) for _ in range(random.randint(1, 2))]
            return Program((*self.steps, Step.of("head", float(random.randint(1, 3))), Step.of("show", *shown)))
        return Program((*self.steps, self.output()))

    def take(self, step):
        self.place = advance_place(step, self.place)
        self.steps.append(step)

    @retried
    def fruitful_step(self):
        """It seldom leaves no rows, since most queries agree on those."""
        step = self.row_step()
        require(advance_place(step, self.place).rows or not self.place.rows or self.random.random() < 0.1)
        return step

    def row_step(self):
        random, frame = self.random, self.place.frame
        name = random.choice(["where", "where", "group", "group", "sort", "sort", "per", "filter", *["selection"] * 3])
        keys = [self.steady(frame) for _ in range(random.choice([1, 1, 2]) if name in ("group", "sort", "per") else 0)]
        if name == "where":
            return Step.of(name, self.condition(frame))
        if name == "group":
            return Step.of(name, *keys[random.random() < 0.1 :])
        if name == "sort":
            return Step.of(name, *(random.choice([key, Call("down", (key,))]) for key in keys))
        if name == "per":
            return Step.of(random.choice(["top_per", "bottom_per"]), keys[0], float(random.randint(1, 2)), *keys[1:])
        return self.operator(random.choice(_ROLES[Role[name.upper()]]))

    @retried
    def output(self):
        random, frame = self.random, self.place.frame
        if random.random() < 0.35:
            return self.operator(random.choice([*_ROLES[Role.OUTPUT], *["select"] * 4]))
        source = Grouped(*self.place, ()) if random.random() < 0.25 else frame
        name = random.choice(["show", "show", "show_distinct"])
        draw = self.expression if name == "show" else self.steady
        return Step.of(name, *(draw(source) for _ in range(random.choice([0, 1, 1, 2, 3]))))

    def operator(self, name):
        frame, operator = self.place.frame, OPERATORS[name]
        require(not (name in _BY_POSITION and has_ties(frame)))
        columns = [self.steady(frame, kinds) for kinds in operator.columns]
        require(name not in ("ratio", "share") or not self.is_noisy(frame, columns[0]))
        step = Step.of(name, *columns, *(self.literal(type_, frame, *columns[:1]) for type_ in operator.literals))
        advance_place(step, self.place)
        return step
