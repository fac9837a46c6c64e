"""Which choices make sense after which, whatever the tables."""

from executors.language.functions import aggregates, times
from executors.tables.column import NUMERIC, Kind
from nlprog.search.relational import actions, analysis
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.sketch import Choice, Sketch, reads_filters

MAX_SHOWN, MAX_FILTERS, MAX_USES = 8, 4, 3
_COMPARED_AS = {kind: Kind.NUMBER if kind in NUMERIC else kind for kind in Kind}


def open_slots(sketch: Sketch) -> list[bool]:
    slot, latest, is_open = sketch.slot, sketch.latest, [False] * len(Slot)
    is_open[Slot.SECOND] = bool(latest)
    if latest and latest.action.needs_second:
        return is_open
    if sketch.measure:
        is_open[Slot.USE] = True
        return is_open
    is_whole = bool(sketch.shown) and sketch.shown[0].action is actions.SHOW_ALL
    is_open[Slot.SHOW] = slot is Slot.SHOW and len(sketch.shown) < MAX_SHOWN and not is_whole
    is_open[Slot.DECLINE] = not sketch.shown
    if sketch.shown:
        is_open[Slot.START] = True
        is_cut = any(use.action.limited for _, use in sketch.uses)
        is_open[Slot.FILTER] = slot <= Slot.COUNTED and len(sketch.filters) < MAX_FILTERS
        may_join = len(sketch.conditions) > 1 and len(sketch.conditions) - 2 not in sketch.counted
        is_open[Slot.OR] = slot is Slot.FILTER and may_join and not _negates_the_same_column(sketch)
        is_open[Slot.COUNTED] = slot in (Slot.FILTER, Slot.OR)
        is_open[Slot.SCOPE] = slot <= Slot.COUNTED
        is_open[Slot.BY] = slot <= Slot.USE and len(sketch.uses) < MAX_USES and not is_cut
        is_open[Slot.GROUP] = slot < Slot.GROUP and (sketch.aggregates or is_cut)
        is_open[Slot.THEN] = slot < Slot.THEN
        has_cells = not all(choice.aggregates for choice in sketch.shown)
        is_open[Slot.DISTINCT] = slot < Slot.THEN and has_cells and not sketch.is_about_values
    return is_open


def may_use(sketch: Sketch, measure: Choice, use: Choice) -> bool:
    action = use.action
    if use.span_bits & sketch.used_tokens or kind_of(measure) not in action.kinds:
        return False
    if action.descends is not None:
        return True
    if any(earlier.action.descends is not None for _, earlier in sketch.uses):
        return False
    if action.takes_column:
        is_plain = not measure.action.function and use.position != measure.position
        return is_plain and _COMPARED_AS[kind_of(measure)] is _COMPARED_AS[kind_of(use)]
    if reads_filters(action):
        return bool(sketch.conditions) and not sketch.scope and not measure.aggregates
    return measure.aggregates or bool(measure.second or action.selection) or not action.takes_number


def kind_of(measure: Choice) -> Kind:
    """Of a measure's values."""
    function = measure.action.function
    if measure.second:
        return Kind.NUMBER
    if function is times.date_of:
        return Kind.DATE
    if measure.item and measure.item.column and (not function or measure.action.kinds == actions.ORDERED):
        return measure.item.column.kind
    return Kind.TEXT if function and function.name.startswith("year_") else Kind.NUMBER


def is_figure(measure: Choice) -> bool:
    """Whether it is an aggregate that arithmetic can be done on, as the latest date is not."""
    return measure.aggregates and kind_of(measure) in NUMERIC


def may_filter(sketch: Sketch, choice: Choice) -> bool:
    """Values that stand in the question are taken in its order. Others may come anywhere, once."""
    if not choice.spans:
        return all(choice.id != other.id for other in sketch.filters)
    return all(choice.spans[0].start >= other.spans[-1].end for other in sketch.filters if other.spans)


def may_follow(measure: Choice, second: Choice) -> bool:
    """Whether a second column can be added to a measure."""
    assert measure.item and measure.item.column
    function, kind = measure.action.function, measure.item.column.kind
    if second.position == measure.position or kind not in second.action.kinds:
        return False
    if (function is aggregates.correlation) != (second.action is analysis.AGAINST):
        return False
    return not function or (measure.aggregates and function is not aggregates.count_distinct)


def may_group(sketch: Sketch, key: Choice) -> bool:
    if key.action is analysis.WITHIN:
        return any(use.action.limited for _, use in sketch.uses)
    shown = [(choice.position, choice.action.function) for choice in sketch.shown]
    return sketch.aggregates and (key.position, key.action.function) not in shown


def may_end(sketch: Sketch, outcome: Choice) -> bool:
    has_keys = bool(sketch.key) or not all(choice.aggregates for choice in sketch.shown)
    if outcome.action is analysis.THEN_ANY:
        return True
    figures = [choice for choice in sketch.shown if choice.aggregates]
    return has_keys and (outcome.action is analysis.THEN_COUNT or [*map(kind_of, figures)] == [Kind.NUMBER])


def _negates_the_same_column(sketch: Sketch) -> bool:
    """In "not A or B", neither is meant. Joined by OR, the two filters would pass B."""
    earlier, last = sketch.conditions[-2][-1], sketch.conditions[-1][-1]
    return earlier.position == last.position and earlier.action in (actions.DIFFERS, analysis.IS_NOT)
