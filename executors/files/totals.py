"""Rows that sum up other rows, and would be counted twice if they were data. A label claims it; figures prove it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product, takewhile
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.files.columns.names import Topic, is_about, names_codes, names_positions
from executors.files.looks import is_figure
from executors.files.running_sums import RunningSums, Stretch, pivot_totals
from executors.tables.cells import Cells
from executors.tables.column import NUMERIC
from executors.tables.meaning import Meaning
from executors.tables.traits import is_missing
from executors.values.numbers import as_decimal

_PLAIN = r"(?:sub|grand )?-?totals?|sum|all|overall|combined|career|gesamt\w*|insgesamt|(?:zwischen)?summe"
_PLAIN += "|totaal|totale|somme|suma|razem|итого|всего|合[计計]"
_MEAN = r"(?:.*\s)?(?:average|mean|avg)"
_QUALIFIED = r".*[\s-](?:sub)?totals?|(?:(?:sub|grand )?-?totals?|all|summe|sum of)\b.*"
"""These could be names too, as in Total Wine."""
_STATISTICS: dict[str, Callable[[NDArray[np.float64]], Any]] = {
    "median": np.median,
    "min(?:imum)?|lowest": np.min,
    "max(?:imum)?|highest": np.max,
    "count|n": len,
    r"st(?:andar)?d\.? ?dev(?:iation)?|st\.? ?dev|std|sd": lambda numbers: [numbers.std(ddof=1), numbers.std()],
}
_LABEL = rf"(?i)^[\s*]*(?:{_PLAIN}|{_MEAN}|{_QUALIFIED})[\s:.*]*$"
_STATISTIC = rf"(?i)^(?:{'|'.join(_STATISTICS)})[\s:.]*$"
_MAX_STATISTICS = 12
_MAX_LABEL = 80
_MAX_CLAIMS = 20_000
_NESTING = 40
"""How many totals back a section may begin."""


class Totals(NamedTuple):
    labels: dict[int, str]
    """Of the total rows, by their positions. A row without one has ""."""
    unproven: dict[int, str]
    """A first or last row that says "Total" and nothing else in words, but whose figures do not bear that out."""


def labelled_rows(columns: Sequence[Cells]) -> NDArray[np.bool_]:
    flagged = np.zeros(len(columns[0].codes), bool)
    for cells in columns:
        flagged |= cells.where(pc.match_substring_regex(cells.distinct, _LABEL))
        ending = cells.at(slice(-_MAX_STATISTICS, None))
        flagged[-len(ending) :] |= [bool(re.search(_STATISTIC, cell)) for cell in ending]
    return flagged


def find_totals(meanings: Sequence[Meaning], labelled: NDArray[np.bool_]) -> Totals:
    figures = {i: meaning for i, meaning in enumerate(meanings) if _holds_figures(meaning)}
    others = [meaning.cells for i, meaning in enumerate(meanings) if i not in figures]
    is_bare = np.all([cells.where(pc.equal(cells.distinct, "")) for cells in others], axis=0) if others else False
    claims, last = np.flatnonzero(labelled | is_bare)[-_MAX_CLAIMS:].tolist(), len(labelled) - 1
    if not figures:
        return Totals({}, {})
    if not claims:
        return Totals(_named_freely(list(figures.values()), others, last), {})
    rows = zip(*(meaning.cells.at(claims) for meaning in meanings), strict=True)
    labels = {position: next(filter(_is_label, row), "") for position, row in zip(claims, rows, strict=True)}
    proven = _proven(labels, RunningSums(list(figures.values()), claims), others, last + 1)

    # A label that many rows bear, and few bear out, is a category.
    uses, proofs = Counter(labels.values()), Counter(labels[position] for position in proven)
    totals = {i: labels[i] for i in proven if 2 * proofs[labels[i]] > uses[labels[i]] or (i == last and not labels[i])}
    totals |= _statistics(labels, totals, list(figures.values()), others)
    if not totals and "total" in labels.get(last, "").lower():
        totals = {
            i: next(filter(None, (c.at([i])[0] for c in others)), "")
            for i in pivot_totals(next(iter(figures.values())))
        }
    unproven = {
        i: labels[i]
        for i in {0, last} & labels.keys() - totals.keys()
        if re.search(r"(?i)total|^sum\b", labels[i])
        and (i or labels[i].lower() == "total")
        and _agrees_in_words(others, i, Stretch(0, 0))
    }
    return Totals(totals, unproven)


def _named_freely(figures: Sequence[Meaning], others: Sequence[Cells], last: int) -> dict[int, str]:
    """A last row with any label, such as "Season", if each figure is an exact sum that chance would hardly give."""
    labels = [cell for cells in others for cell in cells.at([last]) if not is_missing(cell)]
    if len(labels) != 1 or is_figure(labels[0]):
        return {}
    digits = 0
    for figure in figures:
        numbers = figure.numbers[figure.cells.codes]
        claimed = numbers[-1]
        if np.count_nonzero(np.nan_to_num(numbers[:-1])) < 3 or not math.isclose(claimed, np.nansum(numbers[:-1])):
            return {}
        digits += len(as_decimal(float(claimed)).normalize().as_tuple().digits)
    return {last: labels[0]} if digits >= 4 else {}


def _proven(labels: dict[int, str], sums: RunningSums, others: Sequence[Cells], size: int) -> list[int]:
    """A total follows its rows, back to the top or to an earlier total. One with a label may also stand above them."""
    support: dict[int, int] = {}
    for (position, label), following in zip(labels.items(), [*list(labels)[1:], size], strict=True):
        stretches = [Stretch(start, position) for start in (0, *(i + 1 for i in sums.left_out[-_NESTING:]))]
        if re.search(_STATISTIC, label):
            continue
        if label:
            stretches += [Stretch(position + 1, following), Stretch(position + 1, size)]
        for stretch in stretches:
            rows = _rows_bearing_out(label, position, stretch, sums)
            is_enough = rows > 1 or (rows == 1 and "total" in label.lower() and stretch.end in (position, following))
            is_certain = rows > 2 and re.fullmatch(r"(?i)\W*(sub|grand )?-?totals?\W*", label)
            if is_certain or (is_enough and _agrees_in_words(others, position, stretch)):
                support[position] = rows
                sums.leave_out(position)
                break
    if len(support) == 1:  # On its own, it must be more than chance would often give.
        ((position, rows),) = support.items()
        is_weak = (_is_mean(labels[position]) and rows < 3) or (not labels[position] and position < size - 1)
        return [] if is_weak or rows < 2 else [position]
    return list(support) if max(support.values(), default=0) > 1 else []


def _statistics(
    labels: dict[int, str], totals: dict[int, str], figures: Sequence[Meaning], others: Sequence[Cells]
) -> dict[int, str]:
    """Rows such as Median and Max, in a block at the table's end. Alone, Max may well be a name."""
    size = len(figures[0].cells.codes)
    block = list(takewhile(labels.__contains__, reversed(range(size))))
    body = np.setdiff1d(np.arange(size), [*block, *totals])
    found = {}
    for position, (pattern, statistic) in product(block, _STATISTICS.items()):
        if re.match(f"(?i)(?:{pattern})\\W*$", labels[position]) and _agrees_in_words(others, position, Stretch(0, 0)):
            for figure in figures:
                numbers = figure.numbers[figure.cells.codes[body]]
                numbers, claimed = numbers[~np.isnan(numbers)], figure.numbers[figure.cells.codes[position]]
                rounding = 10.0 ** -(figure.traits.places or 9) / 2
                if len(numbers) > 1 and np.isclose(statistic(numbers), claimed, rtol=0.005, atol=rounding).any():
                    found[position] = labels[position]
    return found if len(found) + len(totals.keys() & set(block)) > 1 else {}


def _rows_bearing_out(label: str, position: int, stretch: Stretch, sums: RunningSums) -> int:
    totals, counts, nonzero = sums.over(stretch)
    claimed, is_mean = sums.row(position), _is_mean(label)
    expected = totals / np.maximum(counts, 1) if is_mean else totals
    rounding = np.minimum(sums.last_places * (1 if is_mean else counts + 1) / 2, np.abs(expected) / 100)
    slack = np.abs(expected) * (0.005 if is_mean else 1e-9) + (rounding if label else 0) + sums.last_places * 1e-6
    is_close = np.abs(claimed - expected) <= slack
    proves, differs = is_close & (nonzero > 0), ~is_close & ~np.isnan(claimed)
    if not proves.any() or (differs.any() and not label):
        return 0
    if not (is_mean or re.fullmatch(rf"(?i)\W*(?:{_PLAIN})\W*", label)) and differs.any():
        lowest, highest = sums.extremes(stretch)  # A total's other figures are rates, which lie among its rows'.
        if (differs & ((claimed < np.minimum(lowest, totals)) | (claimed > np.maximum(highest, totals)))).any():
            return 0
    return int((counts if label else nonzero)[proves].max())


def _is_mean(label: str) -> bool:
    return bool(re.fullmatch(rf"(?i)\W*{_MEAN}\W*", label))


def _is_label(cell: str) -> bool:
    return len(cell) <= _MAX_LABEL and bool(re.search(f"{_LABEL}|{_STATISTIC[4:]}", cell))


def _holds_figures(meaning: Meaning) -> bool:
    """Ids, ranks and years prove nothing."""
    numbers, traits = meaning.numbers[~np.isnan(meaning.numbers)], meaning.traits
    if meaning.kind not in NUMERIC or not len(numbers) or traits.is_code or traits.has_ranges:
        return False
    are_years = not traits.places and numbers.min() >= 1900 and numbers.max() <= 2100
    is_name = names_codes(meaning.name) or names_positions(meaning.name)
    return not is_name and (not are_years or is_about(meaning.name, Topic.AMOUNT))


def _agrees_in_words(others: Sequence[Cells], position: int, stretch: Stretch) -> bool:
    """A total has no name, id or date of its own. Besides its label, it says only what all of its rows say."""
    for cells in others:
        (cell,) = cells.at([position])
        if is_missing(cell) or _is_label(cell):
            continue
        shared = set(cells.texts(np.unique(cells.codes[slice(*stretch)])[:4]))
        if {text for text in shared if text and not _is_label(text)} != {cell}:
            return False
    return True
