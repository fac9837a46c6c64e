"""Runs grouped by their settings, seeds apart, and the table that sums each group up."""

import csv
import io
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from executors.errors import InputError
from nlprog.training.config import Config, flatten
from nlprog.training.run import Run

_COLUMNS = {
    "dev/accuracy": ("Dev accuracy, %", 100),
    "dev/spurious": ("Spurious, %", 100),
    "memory/coverage": ("In memory, %", 100),
    "memory/mass": ("π(B), %", 100),
    "cpu_seconds": ("CPU-seconds", 1),
}


class Group(NamedTuple):
    label: str
    runs: list[Run]


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """Runs that differ only in their seed form a group, labelled by its objective and what sets it apart."""
    groups: dict[str, tuple[Config, list[Run]]] = {}
    for run in runs:
        config = run.config()
        groups.setdefault(repr(_settings(config)), (config, []))[1].append(run)
    labelled = []
    for config, members in groups.values():
        name = config.objective.name
        first = next(_settings(other) for other, _ in groups.values() if other.objective.name == name)
        changes = [f"{key}={value}" for key, value in _settings(config).items() if value != first[key]]
        labelled.append(Group("+".join([name, *changes]), members))
    return labelled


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
            line.append(" ± ".join(f"{scale * figure:.{int(scale > 1)}f}" for figure in figures) or "–")
            row += [*(round(figure, 5) for figure in figures), "", ""][:2]
        lines.append(line)
        writer.writerow(row)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines), sheet.getvalue()


def _settings(config: Config) -> dict[str, object]:
    return {key: value for key, value in flatten(config).items() if key not in ("seed", "data")}


def _final(run: Run) -> dict[str, float]:
    """Each metric's last value. The last evaluation is used, because picking the best would flatter noisy runs."""
    records = run.metrics()
    if not records:
        raise InputError(f"{run.folder} has no metrics yet")
    return {key: value for record in records for key, value in record.items()}
