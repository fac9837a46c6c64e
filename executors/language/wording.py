"""Programs in plain words."""

from collections.abc import Sequence

from executors.language.clauses import SIGNATURES, start
from executors.language.expression import Argument, Call, Function, Unevaluated, kinds_of, walk
from executors.language.functions.conditions import COMPARISONS
from executors.language.program import Program, Step
from executors.tables.database import LONE_TABLE
from executors.values.printing import spoken
from executors.values.relative import Ago, today
from executors.values.types import Literal, Phrase

_FOR_DATES = {"above": "after", "below": "before", "more": "later", "less": "earlier"}


class _SpokenValue:
    """A value, with the verb or comparison that suits its type."""

    def __init__(self, literal: Literal) -> None:
        self._literal = literal

    def __format__(self, word: str) -> str:
        literal = self._literal
        if word == "rows":
            return "row" if literal == 1 else f"{spoken(literal)} rows"
        if word in ("name", "sign"):
            return str(literal) if word == "name" else COMPARISONS.get(str(literal), (None, str(literal)))[1]
        text = f'"{spoken(literal)}"' if isinstance(literal, str | Phrase) else spoken(literal)
        if isinstance(literal, Ago):
            text = literal.in_words
        if isinstance(literal, tuple):
            word = _FOR_DATES.get(word, "is in" if word == "is" and not literal.day else word)
        elif isinstance(literal, Phrase) and word:
            word = "contains"
        return word if word in ("more", "less", "later", "earlier") else f"{word} {text}".lstrip()


class _SpokenList:
    """A function's further arguments. Its format is LEAD|SEPARATOR/IF NONE."""

    def __init__(self, items: Sequence[object]) -> None:
        self._items = items

    def __format__(self, form: str) -> str:
        form, _, if_none = form.partition("/")
        lead, _, separator = form.partition("|")
        return lead + separator.join(map(format, self._items)) if self._items else if_none


def in_words(program: Program) -> str:
    steps = (step for step in program.steps if step != Step.of(start.name, LONE_TABLE))
    text = ", then ".join(map(_step_in_words, steps))
    return f"{text[0].upper()}{text[1:]}."


def expression_in_words(expression: Argument) -> str:
    if isinstance(expression, Call):
        return _call_in_words(expression.function, expression.arguments)
    return spoken(expression)


def relative_dates(program: Program) -> list[str]:
    """A note for each date that depends on today's."""
    found = (inner for step in program.steps for argument in step.arguments for inner in walk(argument))
    notes = (f"Today is {today()}, so {date.in_words} is {spoken(date)}." for date in found if isinstance(date, Ago))
    return list(dict.fromkeys(notes))


def _step_in_words(step: Step) -> str:
    if step.name in SIGNATURES:
        return _call_in_words(SIGNATURES[step.name], step.arguments)
    return _filled(step.operator.words, *map(expression_in_words, step.operands), *map(_SpokenValue, step.literals))


def _call_in_words(function: Function, arguments: Sequence[Argument]) -> str:
    said = [
        expression_in_words(argument)
        if isinstance(argument, Call) or type_ is Unevaluated or kinds_of(type_)
        else _SpokenValue(argument)
        for argument, type_ in zip(arguments, function.types(len(arguments)), strict=True)
    ]
    count = len(function.parameters)
    return _filled(function.words, *said[:count], more=_SpokenList(said[count:]))


def _filled(words: str, *said: object, **more: object) -> str:
    """With no second article, as there would be in "the highest the number of rows"."""
    if said and isinstance(said[0], str) and ("highest {0}" in words or "lowest {0}" in words):
        said = (said[0].removeprefix("the "), *said[1:])
    return words.format(*said, **more)
