"""Which of a question's cue words a sketch has yet to explain."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nlprog.encoding.relational.layout import Claim
from nlprog.search.relational.actions import DISTINCT, GROUP, OR, Action
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Sketch


class CueAccount:
    """Each choice explains the first free word that cues its action. Words are sets of bits."""

    def __init__(self, graph: SketchGraph, actions: Sequence[Action]) -> None:
        taken = sum(graph.name_topics)  # The "first" of "first name" cues nothing.
        self._words = {
            action: sum(1 << i for i in set(graph.question.cues.get(action, ()))) & ~taken for action in actions
        }
        self._all = 0
        for words in self._words.values():
            self._all |= words

    def after(self, sketch: Sketch) -> NDArray[np.int8]:
        """[actions, 2]: the `Claim` on its cues, and how many cues it would leave unexplained."""
        free = self._all
        for action in _actions_in(sketch):
            free &= ~_first(self._words.get(action, 0) & free)
        count, first = free.bit_count(), _first(free)

        def describe(words: int) -> tuple[int, int]:
            if not words & free:
                return Claim.CLAIMED if words else Claim.NO_WORDS, min(count, 2)
            return Claim.NEXT if words & first else Claim.UNCLAIMED, min(count - 1, 2)

        return np.array(list(map(describe, self._words.values())), np.int8)


def _actions_in(sketch: Sketch) -> list[Action]:
    choices = [choice for choice in sketch.every_choice() if choice is not sketch.key]
    is_grouped = sketch.key or (sketch.aggregates and not all(choice.aggregates for choice in sketch.shown))
    implied = {OR: len(sketch.filters) > len(sketch.conditions), GROUP: is_grouped, DISTINCT: sketch.distinct}
    return [choice.action for choice in choices] + [action for action, holds in implied.items() if holds]


def _first(words: int) -> int:
    return words & -words
