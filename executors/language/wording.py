"""Programs in plain words."""

from executors.language.program import Program, Step
from executors.values.printing import spoken
from executors.values.types import Literal, Phrase

_FOR_DATES = {"above": "after", "below": "before", "more": "later", "less": "earlier"}


class _SpokenValue:
    """A value, with the verb or comparison that suits its type."""

    def __init__(self, literal: Literal) -> None:
        self._literal = literal

    def __format__(self, word: str) -> str:
        literal = self._literal
        text = f'"{spoken(literal)}"' if isinstance(literal, str | Phrase) else spoken(literal)
        if isinstance(literal, tuple):
            word = _FOR_DATES.get(word, "is in" if word == "is" and not literal.day else word)
        elif isinstance(literal, Phrase) and word:
            word = "contains"
        return word if word in ("more", "less", "later", "earlier") else f"{word} {text}".lstrip()


def in_words(program: Program) -> str:
    text = ", then ".join(map(_step_in_words, program.steps))
    return f"{text[0].upper()}{text[1:]}."


def _step_in_words(step: Step) -> str:
    return step.operator.words.format(*step.columns, *map(_SpokenValue, step.literals))
