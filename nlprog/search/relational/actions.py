"""The choices that make up a sketch. Each is declared here, with the part of the language that it stands for."""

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
    FILTER = 1
    OR = 2
    """It joins the last filter to the one before."""
    SCOPE = 3
    """What the filters must be true of, if not of each row: both, but not, never, has, has no."""
    BY = 4
    """A measure, which the next choice puts to use."""
    USE = 5
    GROUP = 6
    """A key that is not shown. Columns that are shown beside aggregates are keys without it."""
    DISTINCT = 7
    START = 8
    """The table to start from. It comes last, when the columns that it must reach are known."""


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

    def __repr__(self) -> str:
        return f"<action {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return find_action, (self.name,)


ACTIONS: dict[str, Action] = {}
"""A stored model knows their names: never rename one."""


def find_action(name: str) -> Action:
    return ACTIONS[name]


def _declare(name: str, slot: Slot, cues: str = "", function: Any = None, **traits: Any) -> Action:
    ACTIONS[name] = Action(name, slot, cues, function and find_function(function.name), **traits)
    return ACTIONS[name]


_HIGH = "most top max maximum highest largest greatest biggest best latest last recent recently newest peak -est"
_LOW = "least bottom min minimum lowest smallest fewest worst earliest first oldest -est"
_MORE = "more over above after greater higher larger bigger longer older later heavier taller exceed exceeds exceeding"
_LESS = "less under below before fewer lower smaller shorter younger earlier lighter cheaper prior"
_NOT = "not no t never without except other besides excluding non neither nor none outside but"
_COUNTING = """many number numbers count counts most least fewest common frequent frequently frequency popular often
    times total once twice more fewer multiple two amount majority -est"""
_SORTING = "order ordered orders sort sorted sorting alphabetical alphabetically lexicographical rank ranked arranged"
_MEASURES: list[tuple[Function, str, dict[str, Any]]] = [
    (aggregates.count_distinct, "different distinct unique types kinds distinctive", {}),
    (aggregates.sum_, "total sum combined altogether together overall many much cumulative", {"kinds": NUMERIC}),
    (aggregates.average, "average mean avg averages", {"kinds": NUMERIC}),
    (aggregates.max_, _HIGH, {"kinds": ORDERED}),
    (aggregates.min_, _LOW, {"kinds": ORDERED}),
    (aggregates.median, "median", {"kinds": NUMERIC, "is_rare": True}),
    (aggregates.deviation, "deviation stdev stddev std", {"kinds": NUMERIC, "is_rare": True}),
    (times.year, "year years yearly annual", {"kinds": DATED, "is_rare": True}),
    (times.year_quarter, "quarter quarters quarterly", {"kinds": DATED, "is_rare": True}),
    (times.year_month, "month months monthly", {"kinds": DATED, "is_rare": True}),
    (times.weekday, "weekday weekdays week", {"kinds": DATED, "is_rare": True}),
    (times.hour, "hour hours hourly", {"kinds": DATED, "is_rare": True}),
]
_COMPARISONS = [
    (filters.greater, _MORE),
    (filters.less, _LESS),
    (filters.at_least, "least minimum since more above after from once twice"),
    (filters.at_most, "most maximum less fewer below before until younger up"),
]

for _slot in (Slot.SHOW, Slot.BY):
    _declare(_slot.name.lower(), _slot)
    _declare(f"{_slot.name.lower()} count", _slot, _COUNTING, aggregates.count, kinds=frozenset())
    for _function, _cues, _traits in _MEASURES:
        _declare(f"{_slot.name.lower()} {_function.name}", _slot, _cues, _function, **_traits)
SHOW_ALL = _declare("show all", Slot.SHOW, "all information info everything details detail data", kinds=frozenset())

EQUALS = _declare("where equals", Slot.FILTER, "", filters.equals)
DIFFERS = _declare("where differs", Slot.FILTER, _NOT, filters.differs)
BOUNDS = [
    _declare(f"where {operator.name}", Slot.FILTER, cues, operator, compares=True) for operator, cues in _COMPARISONS
]
BETWEEN = _declare("where between", Slot.FILTER, "between from range through", filters.between, compares=True)
PIECES = [
    _declare("where contains", Slot.FILTER, "", conditions.contains),
    _declare(
        "where starts with", Slot.FILTER, "start starts starting begin begins beginning prefix", conditions.starts_with
    ),
    _declare("where ends with", Slot.FILTER, "end ends ending suffix", conditions.ends_with),
]
BLANKS = [
    _declare("where empty", Slot.FILTER, f"{_NOT} null missing blank empty", conditions.is_empty, is_rare=True),
    _declare("where filled", Slot.FILTER, "null missing blank empty", conditions.is_filled, is_rare=True),
]
OR = _declare("or", Slot.OR, "or either")

BOTH = _declare("both", Slot.SCOPE, "both and also well")
BUT_NOT = _declare("but not", Slot.SCOPE, _NOT)
NEVER = _declare("never", Slot.SCOPE, _NOT)
HAS = _declare("has", Slot.SCOPE)
HAS_NO = _declare("has no", Slot.SCOPE, _NOT)

_declare("sort up", Slot.USE, f"{_SORTING} ascending increasing ascendingly", descends=False)
_declare("sort down", Slot.USE, "descending decreasing reverse reversed desc descendingly down", descends=True)
_declare("first", Slot.USE, _LOW, descends=False, limited=True)
_declare("last", Slot.USE, _HIGH, descends=True, limited=True)
_declare("first few", Slot.USE, _LOW, descends=False, limited=True, takes_number=True)
_declare("last few", Slot.USE, _HIGH, descends=True, limited=True, takes_number=True)
_declare("highest", Slot.USE, _HIGH, kinds=ORDERED, selection=selections.argmax)
_declare("lowest", Slot.USE, _LOW, kinds=ORDERED, selection=selections.argmin)
_declare("above average", Slot.USE, "average mean", aggregates.average, kinds=NUMERIC, sign=">", is_rare=True)
_declare("below average", Slot.USE, "average mean", aggregates.average, kinds=NUMERIC, sign="<", is_rare=True)
_RELATIVE = "than after before above below"
_declare("above all", Slot.USE, _RELATIVE, aggregates.max_, kinds=ORDERED, sign=">", is_rare=True)
_declare("above any", Slot.USE, _RELATIVE, aggregates.min_, kinds=ORDERED, sign=">", is_rare=True)
_declare("below all", Slot.USE, _RELATIVE, aggregates.min_, kinds=ORDERED, sign="<", is_rare=True)
_declare("below any", Slot.USE, _RELATIVE, aggregates.max_, kinds=ORDERED, sign="<", is_rare=True)
_declare("same as", Slot.USE, "same", aggregates.max_, sign="=", is_rare=True)
for _operator, _cues in [*_COMPARISONS, (filters.equals, "exactly only")]:
    _declare(f"having {_operator.name}", Slot.USE, _cues, _operator, kinds=NUMERIC, takes_number=True)

GROUP = _declare("group", Slot.GROUP, "each per by every different")
DISTINCT = _declare("distinct", Slot.DISTINCT, "different distinct unique distinctive")
START = _declare("start", Slot.START)
