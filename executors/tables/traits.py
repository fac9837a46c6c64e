"""What a reader has worked out about a column, besides each cell's key."""

from typing import NamedTuple

from executors.values.typed import Type
from executors.values.units import BARE, Unit

PLACEHOLDERS = frozenset({"-", "--", "–", "—", "−", "?", "n/a", "N/A"})
"""Cells that stand for "nothing here"."""
_ERRORS = """#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! nan nat null none na n.a. <na>
    \\n . .. ... --- 0000-00-00"""
NO_VALUE = frozenset({"", *map(str.lower, PLACEHOLDERS), *_ERRORS.split()})
"""What programs write among numbers or dates where there is none, in lower case."""
REMARKS = frozenset(
    """tbd, tba, tbc, unknown, missing, pending, absent, dnf, dns, dsq, dq, nil, n/d, n/k, nd, no data, not available,
    not applicable, not known, not reported, not stated""".replace("\n   ", "").split(", ")
)
"""What people write there. These are empty cells too, but an answer shows them."""


class Traits(NamedTuple):
    places: int | None = None
    """How many decimal places its numbers have, if they add up exactly. None for floating point."""
    digits: int = 0
    """How many digits the longest of them has, those places included."""
    unit: Unit = BARE
    """What its keys count."""
    is_clock: bool = False
    counts_hours: bool = False
    """Whether 9:30 is nine and a half hours here, and not minutes."""
    is_code: bool = False
    """Whether its numbers name things, and so have an order but no sum."""
    has_times: bool = False
    """Whether its keys are moments, and not dates."""
    has_ranges: bool = False
    has_pieces: bool = False
    """Whether its cells may have sides or items, as parts."""
    may_be_days: bool = False
    """Whether its numbers could be dates: a spreadsheet's counts of days, Unix times, or such as 20240302."""
    decimal_mark: str = "."
    day_first: bool | None = None
    stored_as: Type = Type.TEXT
    doubt: str = ""
    """Why its order cannot be trusted, if it cannot."""
    notes: tuple[str, ...] = ()
    """For whoever gets an answer from it."""


def is_missing(cell: str) -> bool:
    lowered = cell.strip().lower()
    return lowered in NO_VALUE or lowered in REMARKS
