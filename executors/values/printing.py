"""Values as people read them."""

from executors.values.text import MONTH_NAMES
from executors.values.types import Date, Denotation, Duration, Literal, Phrase, Value


def render(value: Value) -> str:
    if isinstance(value, Duration) and value >= 60:
        minutes, seconds = divmod(round(value, 6), 60)
        hours, minutes = divmod(int(minutes), 60)
        clock = f"{hours}:{minutes:02}" if hours else str(minutes)
        return f"{clock}:{seconds:09.6f}".rstrip("0").removesuffix(".")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "\t".join(map(render, value)) if isinstance(value, tuple) else value or ""


def spoken(literal: Literal) -> str:
    """A literal as a question would put it."""
    if isinstance(literal, Date):
        year, month, day = literal
        parts = (month and MONTH_NAMES[month - 1].title(), day and f"{day}{',' * bool(year)}", year)
        return " ".join(str(part) for part in parts if part)
    return literal.text if isinstance(literal, Phrase) else render(literal)


def answer_items(denotation: Denotation) -> list[str | list[str]]:
    """A denotation as people read it: text without empty cells or repeats, or a list per row of a grouped result."""
    distinct = {render(value): value for value in denotation if value is not None}
    return [list(map(render, value)) if isinstance(value, tuple) else text for text, value in distinct.items()]
