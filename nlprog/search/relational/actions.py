"""The choices that make up a sketch. Each is declared with the part of the language that it stands for."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from executors.language.expression import Function, find_function
from executors.language.functions import aggregates, conditions, times
from executors.language.operator import Operator
from executors.language.operators import filters, selections
from executors.tables.column import NUMERIC, Kind

ANY, ORDERED, DATED = frozenset(Kind), NUMERIC | {Kind.DATE}, frozenset({Kind.DATE})


class Slot(IntEnum):
    """The parts of a sketch, in the order in which they are chosen. A stored model knows these names."""

    SHOW = 0
    """A column of the result."""
    SECOND = 1
    """Arithmetic on the last measure, with a second column."""
    FILTER = 2
    OR = 3
    """It joins the last filter to the one before."""
    COUNTED = 4
    """It makes the last condition the one that a share counts."""
    SCOPE = 5
    """What the filters must be true of, if not of each row: both, but not, never, has, has no; or how two compare."""
    BY = 6
    """A measure, which the next choice puts to use."""
    USE = 7
    GROUP = 8
    """A key that is not shown. Columns that are shown beside aggregates are keys without it."""
    THEN = 9
    """What becomes of the rows or groups, if they are not to be shown."""
    DISTINCT = 10
    START = 11
    """The table to start from. It comes last, when the columns that it must reach are known."""
    DECLINE = 12
    """A reason not to answer. It stands alone."""


@dataclass(frozen=True, eq=False, slots=True)
class Action:
    name: str
    slot: Slot
    cues: str = ""
    """As an operator's."""
    function: Function | None = None
    kinds: frozenset[Kind] = ANY
    """Of its column or, for a use, of the measure."""
    is_rare: bool = False
    """Whether it is offered only on cue."""
    compares: bool = False
    """Whether it is a filter by size or date, and not by likeness."""
    descends: bool | None = None
    """For a sort."""
    limited: bool = False
    """Whether a sort keeps only its first row, or as many as its number says."""
    takes_number: bool = False
    sign: str = ""
    """For a comparison of the measure with `function` of it over other rows."""
    selection: Operator | None = None
    takes_column: bool = False
    """For a use that compares the measure with a column, by `sign`."""
    needs_second: bool = False
    is_searched: bool = True
    """Whether the search proposes it. A policy may choose it either way."""

    def __repr__(self) -> str:
        return f"<action {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return find_action, (self.name,)


ACTIONS: dict[str, Action] = {}
"""A stored model knows their names: never rename one."""


def find_action(name: str) -> Action:
    return ACTIONS[name]


def declare(name: str, slot: Slot, cues: str = "", function: Any = None, **traits: Any) -> Action:
    ACTIONS[name] = Action(name, slot, cues, function and find_function(function.name), **traits)
    return ACTIONS[name]


HIGH = "most top max maximum highest largest greatest biggest best latest last recent recently newest peak -est"
LOW = "least bottom min minimum lowest smallest fewest worst earliest first oldest -est"
MORE = "more over above after greater higher larger bigger longer older later heavier taller exceed exceeds exceeding"
LESS = "less under below before fewer lower smaller shorter younger earlier lighter cheaper prior"
NOT = """not no t never without except other besides excluding non neither nor
    none outside but exclude aside apart minus ignoring ignore else anything isnt dont excl leaving skip omit"""
_COUNTING = """many number numbers count counts most least fewest common frequent frequently frequency popular often
    times total once twice more fewer multiple two amount majority -est"""
_SPREAD = "deviation deviations dev sd stdev stddev std spread variability vary volatility volatile consistent"
_SORTING = "order ordered orders sort sorted sorting alphabetical alphabetically lexicographical rank ranked arranged"
_MEASURES: list[tuple[Function, str, dict[str, Any]]] = [
    (aggregates.count_distinct, "different distinct unique types kinds distinctive", {}),
    (aggregates.sum_, "total sum combined altogether together overall many much cumulative", {"kinds": NUMERIC}),
    (aggregates.average, "average mean avg averages", {"kinds": NUMERIC}),
    (aggregates.max_, HIGH, {"kinds": ORDERED}),
    (aggregates.min_, LOW, {"kinds": ORDERED}),
    (aggregates.median, "median medians middle typical", {"kinds": NUMERIC, "is_rare": True}),
    (
        aggregates.deviation,
        _SPREAD,
        {"kinds": NUMERIC, "is_rare": True},
    ),
    (times.year, "year years yearly annual annually yr yoy trend time", {"kinds": DATED, "is_rare": True}),
    (times.year_quarter, "quarter quarters quarterly", {"kinds": DATED, "is_rare": True}),
    (times.year_month, "month months monthly mom trend time", {"kinds": DATED, "is_rare": True}),
    (times.weekday, "weekday weekdays week dow day days", {"kinds": DATED, "is_rare": True}),
    (times.hour, "hour hours hourly time", {"kinds": DATED, "is_rare": True}),
]
_COMPARISONS = [
    (filters.greater, MORE),
    (filters.less, LESS),
    (filters.at_least, "least minimum since more above after from once twice"),
    (filters.at_most, "most maximum less fewer below before until younger up"),
]

for _slot in (Slot.SHOW, Slot.BY):
    declare(_slot.name.lower(), _slot)
    declare(f"{_slot.name.lower()} count", _slot, _COUNTING, aggregates.count, kinds=frozenset())
    for _function, _cues, _traits in _MEASURES:
        declare(f"{_slot.name.lower()} {_function.name}", _slot, _cues, _function, **_traits)
SHOW_ALL = declare("show all", Slot.SHOW, "all information info everything details detail data", kinds=frozenset())

EQUALS = declare("where equals", Slot.FILTER, "", filters.equals)
DIFFERS = declare("where differs", Slot.FILTER, NOT, filters.differs)
BOUNDS = [
    declare(f"where {operator.name}", Slot.FILTER, cues, operator, compares=True) for operator, cues in _COMPARISONS
]
BETWEEN = declare(
    "where between", Slot.FILTER, "between from range through thru to until - –", filters.between, compares=True
)
PIECES = [
    declare("where contains", Slot.FILTER, "", conditions.contains),
    declare(
        "where starts with", Slot.FILTER, "start starts starting begin begins beginning prefix", conditions.starts_with
    ),
    declare("where ends with", Slot.FILTER, "end ends ending suffix", conditions.ends_with),
]
BLANKS = [
    declare("where empty", Slot.FILTER, f"{NOT} null missing blank empty", conditions.is_empty, is_rare=True),
    declare("where filled", Slot.FILTER, "null missing blank empty", conditions.is_filled, is_rare=True),
]
OR = declare("or", Slot.OR, "or either")

BOTH = declare("both", Slot.SCOPE, "both and also well")
BUT_NOT = declare("but not", Slot.SCOPE, NOT)
NEVER = declare("never", Slot.SCOPE, NOT)
HAS = declare("has", Slot.SCOPE)
HAS_NO = declare("has no", Slot.SCOPE, NOT)

declare("sort up", Slot.USE, f"{_SORTING} ascending increasing ascendingly", descends=False)
declare("sort down", Slot.USE, "descending decreasing reverse reversed desc descendingly down", descends=True)
declare("first", Slot.USE, LOW, descends=False, limited=True)
declare("last", Slot.USE, HIGH, descends=True, limited=True)
declare("first few", Slot.USE, LOW, descends=False, limited=True, takes_number=True)
declare("last few", Slot.USE, HIGH, descends=True, limited=True, takes_number=True)
declare("highest", Slot.USE, HIGH, kinds=ORDERED, selection=selections.argmax)
declare("lowest", Slot.USE, LOW, kinds=ORDERED, selection=selections.argmin)
declare(
    "above average",
    Slot.USE,
    "average mean avg usual norm typical",
    aggregates.average,
    kinds=NUMERIC,
    sign=">",
    is_rare=True,
)
declare(
    "below average",
    Slot.USE,
    "average mean avg usual norm typical",
    aggregates.average,
    kinds=NUMERIC,
    sign="<",
    is_rare=True,
)
_RELATIVE = "than after before above below"
declare("above all", Slot.USE, _RELATIVE, aggregates.max_, kinds=ORDERED, sign=">", is_rare=True)
declare("above any", Slot.USE, _RELATIVE, aggregates.min_, kinds=ORDERED, sign=">", is_rare=True)
declare("below all", Slot.USE, _RELATIVE, aggregates.min_, kinds=ORDERED, sign="<", is_rare=True)
declare("below any", Slot.USE, _RELATIVE, aggregates.max_, kinds=ORDERED, sign="<", is_rare=True)
declare("same as", Slot.USE, "same", aggregates.max_, sign="=", is_rare=True)
for _operator, _cues in [*_COMPARISONS, (filters.equals, "exactly only")]:
    declare(f"having {_operator.name}", Slot.USE, _cues, _operator, kinds=NUMERIC, takes_number=True)

GROUP = declare("group", Slot.GROUP, "each per by every different")
DISTINCT = declare("distinct", Slot.DISTINCT, "different distinct unique distinctive")
START = declare("start", Slot.START)

CORE = tuple(ACTIONS.values())
"""Enough for Spider. `analysis.py` declares the rest."""
