"""One line of a glossary, and errors that name it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple

from executors.errors import InputError


class Entry(NamedTuple):
    section: str
    name: str
    text: str


@contextmanager
def naming(entry: Entry) -> Iterator[None]:
    """An `InputError` inside the block says which entry is at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"the glossary's [{entry.section}] entry {shortened(entry.name)!r}: {error}") from None


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The end of a message: the nearest known name, if any is near."""
    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(wrong.casefold(), spellings, 1)
    return f"; did you mean {spellings[close[0]]!r}?" if close else ""


def shortened(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"
