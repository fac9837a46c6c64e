"""Tables that look like a given one, on which a program that was right by luck goes wrong."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def resample(rows: Sequence[Sequence[T]], random: Random) -> list[list[T]]:
    """Twice as many rows, drawn with replacement, with each cell redrawn from its column with probability one half.

    So rows that a program names still turn up, but columns no longer imply each other.
    """
    return [
        [cell if random.random() < 0.5 else random.choice(rows)[i] for i, cell in enumerate(row)]
        for row in random.choices(rows, k=2 * len(rows))
    ]
