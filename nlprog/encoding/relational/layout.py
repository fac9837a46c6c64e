"""What a sketch's choices look like, as named rows. A stored model knows these names: add, but never rename one."""

from collections.abc import Sequence
from enum import IntEnum

from executors.tables.column import Kind
from nlprog.encoding.features import UP_TO_TWO, Nearness
from nlprog.encoding.named_rows import NamedRows, flag
from nlprog.linking.catalog import Purpose
from nlprog.linking.links import LinkKind
from nlprog.linking.names import Strength
from nlprog.search.relational.actions import Action, Slot
from nlprog.search.relational.analysis import IS, IS_NOT, SIGNS, TENSES

FIXED, CHANGING = 8, 9
"""How many features a choice has in every sketch, and how many depend on the sketch."""


class Reading(IntEnum):
    """The families of actions: those of one read a column or a table in the same way."""

    SHOWN = 0
    SHOWN_FIGURE = 1
    MATCHED = 2
    COMPARED = 3
    SCOPED = 4
    MEASURED = 5
    MEASURED_FIGURE = 6
    GROUPED = 7
    STARTED = 8
    WITHOUT_COLUMN = 9
    CHOSEN = 10
    """A filter whose value is not in the question."""
    SECOND = 11


def reading_of(action: Action) -> Reading:
    match action.slot:
        case Slot.SHOW:
            return Reading.SHOWN_FIGURE if action.function else Reading.SHOWN
        case Slot.BY:
            return Reading.MEASURED_FIGURE if action.function else Reading.MEASURED
        case Slot.USE if action.takes_column:
            return Reading.SECOND
        case Slot.FILTER if action in (IS, IS_NOT, *SIGNS, *TENSES):
            return Reading.CHOSEN
        case Slot.FILTER:
            return Reading.COMPARED if action.compares else Reading.MATCHED
    others = {
        Slot.SCOPE: Reading.SCOPED,
        Slot.GROUP: Reading.GROUPED,
        Slot.START: Reading.STARTED,
        Slot.SECOND: Reading.SECOND,
    }
    return others.get(action.slot, Reading.WITHOUT_COLUMN)


class Passed(IntEnum):
    """The rows of its own table that a filter lets through."""

    NONE = 0
    ONE = 1
    SOME = 2
    MOST = 3
    ALL = 4
    YES = 5
    """Those whose flag says yes."""
    NO = 6


class Usage(IntEnum):
    """How a sketch has used a column."""

    UNUSED = 0
    SHOWN = 1
    SHOWN_FIGURE = 2
    FILTERED = 3
    MEASURED = 4


class Kinship(IntEnum):
    """How a table stands to those that a sketch reads."""

    NO_TABLE = 0
    FIRST = 1
    SHOWN = 2
    USED = 3
    NEIGHBOUR = 4
    FAR = 5


class Claim(IntEnum):
    """Whether a sketch has explained the words that name a choice's column, give its value or cue its action."""

    NO_WORDS = 0
    CLAIMED = 1
    PARTLY_CLAIMED = 2
    NEXT = 3
    """They hold the first such words of the question that nothing explains yet."""
    UNCLAIMED = 4


class Situation(IntEnum):
    """What a sketch holds that bears on the next choice."""

    NOTHING = 0
    COUNT_AWAITS = 1
    FIGURE_AWAITS = 2
    NUMBER_AWAITS = 3
    DATE_AWAITS = 4
    TEXT_AWAITS = 5
    NO_FILTER = 6
    ONE_FILTER = 7
    FILTERS_ON_ONE_COLUMN = 8
    FILTERS_THAT_EXCLUDE_EACH_OTHER = 9
    FILTERS_ON_TWO_COLUMNS = 10
    AFTER_FILTERS = 11


class Shape(IntEnum):
    """What a sketch's result is made of so far."""

    NOTHING = 0
    UNIQUE_CELLS = 1
    REPEATED_CELLS = 2
    FIGURES = 3
    CELLS_AND_FIGURES = 4
    CELLS_BY_A_FIGURE = 5


class SketchRows:
    """Rows that are added to a `MoveLayout`."""

    def __init__(self, rows: NamedRows, actions: Sequence[Action]) -> None:
        self.actions = actions
        self.blank = rows.add("blank").item()
        """It stands for a feature that a move lacks."""
        self.action = rows.add("action", actions, ("not cued", "cued", "cued nearby"))
        self.naming = rows.add("naming", Reading, Strength)
        self.table_naming = rows.add("table naming", Reading, Strength)
        self.link = rows.add("value", Reading, LinkKind)
        self.nearness = rows.add("nearness to value", Reading, Nearness)
        self.table_nearness = rows.add("nearness to table", Reading, Nearness)
        self.purpose = rows.add("purpose", Reading, Purpose, Kind, flag("repeats"))
        self.passed = rows.add("passed", Reading, Passed)
        self.usage = rows.add("usage", Reading, Usage)
        self.kinship = rows.add("kinship", Reading, Kinship)
        self.claim = rows.add("claim", Reading, Claim)
        self.leftovers = rows.add("left", Slot, UP_TO_TWO, UP_TO_TWO)
        """The names, and then the values, that would still be unexplained after it."""
        self.cue = rows.add("cue", actions, Claim)
        self.cues_left = rows.add("cues left", Slot, UP_TO_TWO)
        self.words_left = rows.add("words left", Slot, UP_TO_TWO)
        """Those that carry meaning, and that the sketch does not yet claim."""
        self.situation = rows.add("situation", Situation, actions)
        self.shape = rows.add("shape", Slot, Shape)
        self.start = rows.add("start", UP_TO_TWO, flag("lowest"), flag("usual"), flag("lone rows"))
        """The tables that it joins and the sketch does not read; whether no parent of it would do; its join; and
        whether each group would be a single row."""


class SketchTags:
    """Rows that are added to a `TagLayout`."""

    def __init__(self, rows: NamedRows) -> None:
        self.word = rows.add("word names", Strength, Strength)
        """How well a word of the question names a column, and a table."""
        self.caption = rows.add("caption", flag("table"), Strength, flag("asked"))
        self.item = rows.add("item", Purpose, Kind, flag("first"))
        """`first` marks the first token of a caption."""
        self.value = rows.add("value", flag("first"), flag("linked"))
        """A token of a value that may be chosen."""
        self.table = rows.add("its table", Strength, flag("repeats"))
