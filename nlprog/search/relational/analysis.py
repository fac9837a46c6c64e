"""The further choices that an analyst's questions need: arithmetic, shares, comparisons, and reasons to decline."""

from typing import Any

from executors.language.functions import aggregates, conditions, scalars, times
from executors.language.operators import filters, selections
from executors.tables.column import NUMERIC
from nlprog.search.relational.actions import ACTIONS, DATED, HIGH, LESS, LOW, MORE, NOT, ORDERED, Action, Slot, declare

_SHARE = """share shares percent percentage percentages pct % proportion proportions fraction portion rate rates ratio
    mix likely often split breakdown contribution contribute contributes much part chance odds slice"""
_PERCENTILE = "percentile percentiles pctl pctile quantile p5 p10 p20 p25 p50 p75 p80 p90 p95 p99"
_CORRELATION = """correlation correlate correlated correlates corr related relate relationship linked link associated go
    goes track tracks agree affect affects influence depend depends predict predicts tend move"""
_CHANGE = """growth grow grew grown growing change changed increase increased decrease decreased rise rose fall fell
    drop dropped decline percent percentage pct % yoy"""
_RATIO = "ratio times factor multiple per divided / relative"
_GAP = "difference differ diff gap apart"
_NOT_SEARCHED: dict[str, Any] = {"is_searched": False}
_PAIRED: dict[str, Any] = _NOT_SEARCHED | {"needs_second": True}

SHARES: list[Action] = []
for _slot in (Slot.SHOW, Slot.BY):
    _name = _slot.name.lower()
    declare(f"{_name} date_of", _slot, "day days daily date dates", times.date_of, kinds=DATED, is_rare=True)
    for _function in (aggregates.average, aggregates.median, aggregates.sum_):
        declare(f"{_name} {_function.name} span", _slot, "", _function, kinds=DATED, **_PAIRED)
    declare(f"{_name} correlation", _slot, _CORRELATION, aggregates.correlation, kinds=NUMERIC, is_rare=True, **_PAIRED)
    declare(
        f"{_name} percentile", _slot, _PERCENTILE, aggregates.percentile, kinds=NUMERIC, is_rare=True, takes_number=True
    )
    for _suffix, _kinds in (("share", frozenset()), ("share of", NUMERIC)):
        SHARES.append(
            declare(f"{_name} {_suffix}", _slot, _SHARE, aggregates.share, kinds=_kinds, is_rare=True, **_NOT_SEARCHED)
        )

declare("times", Slot.SECOND, "times multiplied * x revenue value worth", scalars.times, kinds=NUMERIC)
declare("minus", Slot.SECOND, f"minus less net profit margin range {_GAP}", scalars.minus, kinds=NUMERIC)
declare("plus", Slot.SECOND, "plus + combined both including together", scalars.plus, kinds=NUMERIC)
PER = declare("per", Slot.SECOND, f"{_RATIO} rate", scalars.divide, kinds=NUMERIC)
declare("grown to", Slot.SECOND, _CHANGE, scalars.percent_change, kinds=NUMERIC)
declare("days until", Slot.SECOND, "days long longest duration time", times.days_between, kinds=DATED)
declare("hours until", Slot.SECOND, "hours hour hrs", times.hours_between, kinds=DATED)
AGAINST = declare("against", Slot.SECOND, _CORRELATION, kinds=NUMERIC, is_rare=True)

IS = declare("where is", Slot.FILTER, "", filters.equals)
"""Its value is chosen from the column's few, and need not stand in the question."""
IS_NOT = declare("where is not", Slot.FILTER, NOT, filters.differs, is_rare=True)
SIGNS = [
    declare("where zero", Slot.FILTER, f"{NOT} zero out free", filters.equals, kinds=NUMERIC, compares=True),
    declare("where positive", Slot.FILTER, "positive any", filters.greater, kinds=NUMERIC, compares=True),
    declare("where negative", Slot.FILTER, "negative loss losses", filters.less, kinds=NUMERIC, compares=True),
]
TENSES = [
    declare("where past", Slot.FILTER, "past overdue expired already", filters.less, kinds=DATED, compares=True),
    declare("where future", Slot.FILTER, "future upcoming still", filters.greater, kinds=DATED, compares=True),
]
OUTSIDE = declare("where outside", Slot.FILTER, NOT, conditions.outside, compares=True, is_rare=True)
COUNTED = declare("counted", Slot.COUNTED, _SHARE, is_rare=True)

COMPARISONS: dict[Action, bool] = {}
"""Between the figures under two filters on one column, each with whether it takes the second filter first."""
for _name, _cues, _arithmetic, _sign in [
    ("difference", f"{MORE} {LESS} {_GAP} {_CHANGE} than vs versus compared", scalars.minus, ""),
    ("change", _CHANGE, scalars.percent_change, ""),
    ("ratio", _RATIO, scalars.divide, ""),
    ("is more", "than", None, ">"),
]:
    for _is_reversed in (False, True):
        _full = f"{_name}, reversed" if _is_reversed else _name
        COMPARISONS[declare(_full, Slot.SCOPE, _cues, _arithmetic, sign=_sign, **_NOT_SEARCHED)] = _is_reversed
GAP = declare("gap", Slot.SCOPE, _GAP, scalars.minus, **_NOT_SEARCHED)
COMPARISONS[GAP] = False

declare("nth highest", Slot.USE, HIGH, kinds=ORDERED, selection=selections.nth_largest, takes_number=True)
declare("nth lowest", Slot.USE, LOW, kinds=ORDERED, selection=selections.nth_smallest, takes_number=True)
for _sign, _cues in {">": MORE, "<": LESS, ">=": "least", "<=": "most", "=": "same equal equals", "!=": NOT}.items():
    declare(f"{_sign} column", Slot.USE, _cues, sign=_sign, takes_column=True, **_NOT_SEARCHED)

for _function, _cues in [
    (times.year, "year yearly annual"),
    (times.year_quarter, "quarter quarterly"),
    (times.year_month, "month months monthly"),
    (times.date_of, "day days daily"),
]:
    declare(f"group {_function.name}", Slot.GROUP, _cues, _function, kinds=DATED, is_rare=True)
WITHIN = declare("within", Slot.GROUP, "each per by every within", is_rare=True, **_NOT_SEARCHED)

THEN_COUNT = declare("then count", Slot.THEN, "many number count")
THEN_ANY = declare("then any", Slot.THEN, "any ever anyone anything ^is ^are ^was ^were ^do ^does ^did ^has ^have")
for _function, _cues in [
    (aggregates.average, "average mean avg typical"),
    (aggregates.sum_, "total combined"),
    (aggregates.max_, HIGH),
    (aggregates.min_, LOW),
]:
    declare(f"then {_function.name}", Slot.THEN, _cues, _function)

MISSING = declare("missing", Slot.DECLINE)
"""It points to a word, as does the next."""
UNSUPPORTED = declare("unsupported", Slot.DECLINE)
CHAT = declare("chat", Slot.DECLINE)
FOLLOW_UP = declare("followup", Slot.DECLINE)
FOREIGN = declare("foreign", Slot.DECLINE)

ALL = tuple(ACTIONS.values())
