"""Runs grouped by their settings, seeds apart, and the table that sums each group up."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, stdev
from typing import NamedTuple

from executors.errors import InputError
from executors.values.printing import render
from nlprog.study.variants import ABLATIONS
from nlprog.training.config import Config, significant
from nlprog.training.run import Run

_LAST_LINES = 3
_COLUMNS = {
    "dev/accuracy": ("Dev accuracy, %", 100),
    "dev/spurious": ("Spurious, %", 100),
    "dev/perplexity": ("Perplexity", 1),
    "dev/bleu": ("BLEU", 1),
    "dev/round_trip": ("Round trip, %", 100),
    "memory/coverage": ("In memory, %", 100),
    "memory/mass": ("π(B), %", 100),
    "cpu_seconds": ("CPU-seconds", 1),
}


class Group(NamedTuple):
    label: str
    runs: list[Run]


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """Runs that differ only in their seed form a group.

    A label is the objective, and each setting that varies among its groups, unless most groups have this value.
    """
    members: dict[tuple[tuple[str, object], ...], list[Run]] = {}
    for run in runs:
        members.setdefault(tuple(_settings(run.config()).items()), []).append(run)
    counts = Counter(setting for settings in members for setting in settings)
    names = {assignment: name for name, assignment in ABLATIONS.items()}
    groups = []
    for settings, group in members.items():
        objective = dict(settings)["objective.name"]
        siblings = [other for other in members if ("objective.name", objective) in other]
        changes = [
            f"{key}={_spell(value)}"
            for key, value in settings
            if 2 * counts[key, value] <= len(members) and not all((key, value) in other for other in siblings)
        ]
        groups.append(Group("+".join([str(objective), *(names.get(change, change) for change in changes)]), group))
    return sorted(groups, key=lambda group: group.label.count("+"))


def summary(groups: Sequence[Group]) -> tuple[str, str]:
    """Markdown and CSV tables of each group's last figures: the mean over seeds, and the standard deviation."""
    finals = [[_final(run) for run in group.runs] for group in groups]
    keys = [key for key in _COLUMNS if any(key in runs[0] for runs in finals)]
    lines = [["Objective", "Seeds", *(_COLUMNS[key][0] for key in keys)], ["---"] + ["---:"] * (len(keys) + 1)]
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(["objective", "seeds", *(f"{key} {figure}" for key in keys for figure in ("mean", "sd"))])
    for group, runs in zip(groups, finals, strict=True):
        line = [f"`{group.label}`", str(len(runs))]
        row: list[object] = [group.label, len(runs)]
        for key in keys:
            values, scale = [run[key] for run in runs if key in run], _COLUMNS[key][1]
            figures = ([fmean(values)] if values else []) + ([stdev(values)] if len(values) > 1 else [])
            line.append(" ± ".join(f"{scale * figure:.{int(key != 'cpu_seconds')}f}" for figure in figures) or "–")
            row += [*(round(figure, 5) for figure in figures), "", ""][:2]
        lines.append(line)
        writer.writerow(row)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines), sheet.getvalue()


def _spell(value: object) -> str:
    return render(value) if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def _settings(config: Config) -> dict[str, object]:
    return {key: value for key, value in significant(config).items() if key != "seed"}


def _final(run: Run) -> dict[str, float]:
    """Each metric's last value. The last evaluation is used, because picking the best would flatter noisy runs."""
    records = run.metrics()
    if not records:
        raise InputError(f"{run.folder} has no metrics yet")
    final = {key: value for record in records for key, value in record.items()}
    if trained := [record for record in records if "memory/mass" in record]:
        # The last line alone may cover only a few batches.
        weights = [after["step"] - before["step"] for before, after in pairwise([{"step": 0.0}, *trained])][
            -_LAST_LINES:
        ]
        for key in ("memory/coverage", "memory/mass"):
            final[key] = fmean([record[key] for record in trained[-_LAST_LINES:]], weights)
    return final
