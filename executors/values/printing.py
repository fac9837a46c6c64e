"""Values as people read them."""

import re
from collections.abc import Sequence

from executors.values.text import MONTH_NAMES
from executors.values.types import Date, Denotation, Duration, Literal, Moment, Phrase, Relation, Value

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def render(value: Value) -> str:
    if isinstance(value, Duration) and value <= -60:
        return f"-{render(Duration(-value))}"
    if isinstance(value, Duration) and value >= 60:
        minutes, seconds = divmod(round(value, 6), 60)
        hours, minutes = divmod(int(minutes), 60)
        clock = f"{hours}:{minutes:02}" if hours else str(minutes)
        return f"{clock}:{seconds:09.6f}".rstrip("0").removesuffix(".")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, tuple):
        return "\t".join(map(render, value))
    return "" if value is None else str(value)


def spoken(literal: Literal) -> str:
    """A literal as a question would put it."""
    if isinstance(literal, Moment):
        return f"{spoken(Date(*literal[:3]))} {str(literal).partition(' ')[2]}"
    if isinstance(literal, Date):
        year, month, day = literal
        parts = (month and MONTH_NAMES[month - 1].title(), f"{day}," if day and year else day, year)
        return " ".join(str(part) for part in parts if part)
    return literal.text if isinstance(literal, Phrase) else render(literal)


def answer_items(denotation: Denotation) -> list[str | list[str]]:
    """A denotation as people read it: text without empty cells or repeats, or a list per row of a grouped result."""
    if isinstance(denotation, Relation):
        return [list(map(render, row)) if len(row) > 1 else render(row[0]) for row in denotation]
    distinct = {render(value): value for value in denotation if value is not None}
    return [list(map(render, value)) if isinstance(value, tuple) else text for text, value in distinct.items()]


def on_one_line(items: Sequence[str | Sequence[str]]) -> str:
    return ", ".join(item if isinstance(item, str) else ": ".join(item) for item in items) or "no match"


def for_terminal(text: str) -> str:
    """A cell must not be able to move the cursor or recolour the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
