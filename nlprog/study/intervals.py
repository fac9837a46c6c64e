"""How far apart two methods are, and how sure that is."""

from typing import NamedTuple

import numpy as np

from nlprog.study.groups import Group

_DRAWS = 2000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.mean:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


def paired_difference(group: Group, other: Group) -> Interval | None:
    """In dev accuracy, with a 95% bootstrap interval. None unless all the runs have verdicts on the same questions.

    Each question's verdicts are averaged over seeds. Tables are resampled whole, since their questions rise and fall
    together. So it says what other tables might have shown, and the spread over seeds says what other seeds might.
    """
    ours, theirs = ([run.verdicts() for run in side.runs] for side in (group, other))
    questions = {tuple((verdict.id, verdict.table) for verdict in verdicts) for verdicts in (*ours, *theirs)}
    if len(questions) > 1 or not ours[0]:
        return None
    first, second = (np.mean([[verdict.right for verdict in run] for run in side], axis=0) for side in (ours, theirs))
    tables = [verdict.table for verdict in ours[0]]
    gains, sizes = np.bincount(tables, first - second), np.bincount(tables)
    if len(sizes) < 2:
        return None
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(_DRAWS))
    low, high = np.quantile([gains[drawn].sum() / sizes[drawn].sum() for drawn in draws], [0.025, 0.975])
    return Interval(float(gains.sum() / sizes.sum()), float(low), float(high))
