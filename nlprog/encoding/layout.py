"""The layout: which row of a policy's tables each named feature has. Nothing else turns names into numbers."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from executors.language.operator import Operator, Role
from executors.language.program import MAX_STEPS
from executors.tables.column import Kind
from executors.tables.parts import Part
from nlprog.encoding.batch import RowNames
from nlprog.encoding.features import (
    UP_TO_TWO,
    Family,
    Nearness,
    Overlap,
    Recency,
    ResultOutcome,
    RowOutcome,
    ValueUse,
    family_of,
)
from nlprog.encoding.named_rows import NamedRows, flag
from nlprog.encoding.relational.layout import Reading, SketchRows, SketchTags, reading_of
from nlprog.encoding.token_tags import PLACES, Order, Repeats, Segment
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Mention
from nlprog.search.relational.actions import Action

MAGNITUDES = (0, 1, 2, 3, 6, 11, 21, 101, 1000, 2100)
"""Where the reranker's bands of numbers start."""
SHARES = (0.05, 0.2, 0.5)
"""Where its bands of probability start."""


class MoveLayout(NamedRows):
    """A move has a row of each of eight features. Those from `outcome` on depend on the state."""

    def __init__(self, operators: Sequence[Operator]) -> None:
        super().__init__()
        self.operator = self.add("operator", operators, flag("cued"))
        self.mention = self.add("mention", Family, Mention)
        # One feature: how a filter's value is linked or, for other moves, how well a second column is named.
        self.link = self.add("link", ValueUse, LinkKind)
        self.no_link = self.add("no link")
        self.second_mention = self.add("second mention", Mention)
        self.nearness = self.add("nearness", Family, Nearness)
        # One feature: the part of a cell that it reads.
        self.no_part = self.add("no part")
        self.part = dict(zip(Part, self.add("part", Part, Role, flag("cued")), strict=True))
        self.outcome = np.stack([self.add(f"outcome/{family.name}", _outcomes(family)) for family in Family])
        self.reuse = self.add("reuse", Family, Recency, Overlap)
        """Whether its column has been used, and how many of the current rows the question quotes in that column."""
        self.leftovers = self.add("leftovers", Role, UP_TO_TWO, UP_TO_TWO)
        """The named columns, and then the linked spans, that would still be unused after it."""


class TagLayout(NamedRows):
    """A token has four tags: its link, its header's mention, its column's place and kind, and its column's shape."""

    def __init__(self) -> None:
        super().__init__()
        self.link = self.add("link", Segment, LinkKind)
        self.mention = self.add("mention", Segment, Mention, flag("marked"))
        """A question's token is marked if a value starts there, and a header's if the question has that word."""
        self.no_column = self.add("no column")
        self.column = self.add("column", PLACES, Kind, flag("label"))
        self.no_shape = self.add("no shape")
        self.shape = self.add("shape", flag("blanks"), Repeats, Order)


class CandidateLayout(NamedRows):
    """What the reranker is told about a finished program."""

    def __init__(self) -> None:
        super().__init__()
        self.outcome = self.add("outcome", ResultOutcome)
        self.no_magnitude = self.add("no magnitude")
        self.magnitude = self.add("magnitude", ("negative", *MAGNITUDES))
        self.echo = self.add("echo", Overlap)
        """How many of its result's words the question has."""
        self.rows = self.add("rows", range(5))
        """How many rows its output reads, up to three, plus one if that is all of them."""
        self.links = self.add("links", UP_TO_TWO, UP_TO_TWO)
        """The unused linked spans that its rows meet anyway, and then those that they don't."""
        self.steps = self.add("steps", range(MAX_STEPS))
        self.support = self.add("support", UP_TO_TWO, (0, *SHARES))
        """How many other candidates give its result, and the probability that they all have."""


class Layout:
    """A model without actions has none of the rows of sketches."""

    def __init__(self, operators: Sequence[Operator], actions: Sequence[Action] = ()) -> None:
        known: list[Operator | Action] = [*operators, *actions]
        self.operator_ids = {operator: position for position, operator in enumerate(known)}
        self.first_action = len(operators)
        self.families: dict[Operator | Action, int] = {operator: family_of(operator) for operator in operators}
        self.families |= {action: len(Family) + reading_of(action) for action in actions}
        self.moves, self.tags, self.candidates = MoveLayout(operators), TagLayout(), CandidateLayout()
        self.sketches = SketchRows(self.moves, actions) if actions else None
        self.sketch_tags = SketchTags(self.tags) if actions else None

    @property
    def names(self) -> RowNames:
        families = [*Family, *(Reading if self.sketches else ())]
        return {
            "operators": [f"action/{o.name}" if isinstance(o, Action) else o.name for o in self.operator_ids],
            "families": [*(family.name for family in families), "SECOND_COLUMN"],
            "features": self.moves.names,
            "tags": self.tags.names,
            "reranker": self.candidates.names,
        }


def _outcomes(family: Family) -> type[IntEnum]:
    is_output = family in (Family.OUTPUT, Family.ORDERED_OUTPUT, Family.CELLS)
    return ResultOutcome if is_output else RowOutcome
