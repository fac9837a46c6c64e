"""The words that a finished sketch owes an account of. One that ignores any of them answers another question."""

from functools import reduce
from operator import or_

from executors.tables.column import NUMERIC, Kind
from executors.values.text import words
from nlprog.linking.aliases import abbreviates
from nlprog.linking.catalog import Item, Purpose, is_affirmative
from nlprog.linking.links import LinkKind
from nlprog.linking.look_alikes import capitalised_names
from nlprog.linking.names import Strength
from nlprog.search.relational import actions, analysis
from nlprog.search.relational.actions import Action
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.rules import is_figure
from nlprog.search.relational.sketch import Choice, Sketch

_BINDING = frozenset(
    "average avg mean median percentile correlation positive negative percent percentage columns".split()
)
"""Cue words that mean their action, unless they are part of a name."""
_EXTREMES = (actions.ACTIONS["last"], actions.ACTIONS["first"])
_NEGATIONS = frozenset(words("not t never without except excluding neither"))
_NEGATING_PREFIXES = ("un", "in", "non", "dis")
_NEGATING = {actions.DIFFERS, actions.NEVER, actions.BUT_NOT, actions.HAS_NO, *actions.BLANKS, *actions.BOUNDS}
_NEGATING |= {analysis.IS_NOT, analysis.OUTSIDE, *analysis.SIGNS, *analysis.TENSES}


def ignored_words(graph: SketchGraph, sketch: Sketch) -> int:
    """As bits: numbers, dates, names, negations, ranks, and words such as "median"."""
    free = ~graph.claimed(sketch)
    values = sum(topic for topic in graph.value_topics if topic & free == topic and _is_explicit(graph, topic))
    cues = (_ignored_cues(graph, sketch) | _ignored_negations(graph, sketch)) & free
    return (
        values
        | _ignored_names(graph, sketch)
        | cues
        | _ignored_figures(graph, sketch)
        | (_ranks(graph) & free)
        | _unmet_how_many(graph, sketch)
    )


def is_senseless(sketch: Sketch) -> bool:
    """Whether it compares no figures, ranks a single group, sorts a single figure, or seeks a name among dates."""
    if sketch.scope and sketch.scope.action in analysis.COMPARISONS and not any(map(is_figure, sketch.measures)):
        return True
    has_keys = bool(sketch.key) or not all(choice.aggregates for choice in sketch.shown)
    is_idle = (
        measure.aggregates or (use.action.descends is not None and not use.action.limited)
        for measure, use in sketch.uses
    )
    unknown = (choice.item.column for choice in sketch.filters if choice.item and choice.link_kind is LinkKind.UNKNOWN)
    return (not has_keys and not sketch.outcome and any(is_idle)) or any(c and c.kind is Kind.DATE for c in unknown)


def named_words(graph: SketchGraph) -> int:
    """Those that name any table or column, as bits."""
    return reduce(or_, (naming.tokens for naming in graph.namings))


def _is_explicit(graph: SketchGraph, topic: int) -> bool:
    """A cell's word in lower case may be an ordinary word of the question, as "open" or "may" may."""
    tokens = [token for i, token in enumerate(graph.question.tokens) if topic >> i & 1]
    is_date = any(link.span.bits == topic and not isinstance(link.literal, str | float) for link in graph.links)
    is_name = not topic & 1 and tokens[0][0].isupper()
    return is_name or any(token[0].isdigit() for token in tokens) or (is_date and tokens[0] not in ("may", "now"))


def _ignored_names(graph: SketchGraph, sketch: Sketch) -> int:
    ignored, unknown = 0, graph.unexplained(sketch) & ~named_words(graph)
    for span in capitalised_names(graph.question):
        said = "".join(graph.question.tokens[i].lower() for i in range(*span) if unknown >> i & 1)
        if said and not any(_stands_for(choice, said) for choice in sketch.filters if not choice.spans):
            ignored |= span.bits & unknown
    return ignored


def _ignored_figures(graph: SketchGraph, sketch: Sketch) -> int:
    """Columns of numbers that are named right after a word such as "highest"."""
    after_a_cue = sum({2 << i for action in _EXTREMES for i in graph.question.cues.get(action, ())})
    claimed = reduce(or_, (graph.namings[choice.position].tokens for choice in sketch.choices()), 0)
    pairs = zip(graph.items, graph.namings, strict=True)
    names = (naming.tokens for item, naming in pairs if naming.strength is Strength.PHRASE and _holds_figures(item))
    return reduce(or_, (name for name in names if name & after_a_cue and not name & claimed), 0)


def _unmet_how_many(graph: SketchGraph, sketch: Sketch) -> int:
    """A question that opens so wants a figure."""
    shows_one = any(choice.second or (choice.item and _holds_figures(choice.item)) for choice in sketch.shown)
    is_met = shows_one or sketch.aggregates or sketch.outcome
    return 0b11 if graph.question.words[:2] == ["how", "many"] and not is_met else 0


def _holds_figures(item: Item) -> bool:
    column = item.column
    is_code = (
        item.is_serial or item.purpose is not Purpose.PLAIN or (column and column.traits and column.traits.is_code)
    )
    return bool(column and column.kind in NUMERIC and not is_code)


def _ranks(graph: SketchGraph) -> int:
    """The "second" of "second highest"."""
    before_a_cue = {i - 1 for action in _EXTREMES for i in graph.question.cues.get(action, ()) if i}
    return sum(1 << i for i in before_a_cue if graph.question.words[i] in ("2", "3", "4", "5"))


def _stands_for(choice: Choice, said: str) -> bool:
    """Whether a chosen value is a flag, or is short for these words, as Sun is for Sunday and NW for North West."""
    value = "".join(filter(str.isalpha, str(choice.literals[0]).lower())) if choice.literals else ""
    is_short_for_them = 0 < len(value) < 5 and abbreviates(value, said)
    return not value or bool(choice.item and choice.item.is_flag) or is_short_for_them


def _ignored_cues(graph: SketchGraph, sketch: Sketch) -> int:
    taken = _actions(sketch)
    if any(choice.item and (choice.item.is_flag or choice.second) for choice in sketch.measures):
        taken += analysis.SHARES  # The average of a flag is a share, and so is a ratio.
    met = {word for action in taken for word in f"{action.cues} {action.name}".split()}
    met |= {"avg", "mean"} if "average" in met else set()
    chosen = any(choice.action is analysis.IS for choice in sketch.filters)
    owed = _BINDING - met - ({"positive", "negative"} if chosen else set())
    return sum(1 << i for i, token in enumerate(graph.question.tokens) if token.lower() in owed) & ~named_words(graph)


def _ignored_negations(graph: SketchGraph, sketch: Sketch) -> int:
    """A chosen value may hold the negation itself, unless it is a flag's yes."""
    chosen = [choice for choice in sketch.filters if choice.action is analysis.IS and choice.item]
    yeses = [c.item for c in chosen if c.item and c.item.is_flag and is_affirmative(c.literals[0])]
    if len(chosen) > len(yeses) or any(a in _NEGATING or a.sign for a in _actions(sketch)):
        return 0
    opposites = {prefix + word for item in yeses for word in item.words for prefix in _NEGATING_PREFIXES}
    return sum(1 << i for i, word in enumerate(graph.question.words) if word in _NEGATIONS or word in opposites)


def _actions(sketch: Sketch) -> list[Action]:
    return [choice.action for choice in sketch.every_choice()]
