"""The table that sums up a comparison."""

import csv
import io
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean, stdev

from executors.errors import InputError
from nlprog.study.groups import Group, unlabelled_differences
from nlprog.study.intervals import Interval, paired_difference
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


def summary(groups: Sequence[Group]) -> tuple[str, str]:
    """Markdown and CSV tables of each group's last figures: each seed, their mean, and their standard deviation."""
    finals = [[_final(run) for run in group.runs] for group in groups]
    keys = [key for key in _COLUMNS if any(key in runs[0] for runs in finals)]
    lines, rows = [], []
    for group, runs in zip(groups, finals, strict=True):
        line = {"Objective": f"`{group.label}`", "Seeds": str(len(runs))}
        row: dict[str, object] = {"objective": group.label, "seeds": len(runs)}
        gap = paired_difference(group, groups[0]) if group is not groups[0] else None
        for key in keys:
            (title, scale), values = _COLUMNS[key], [run[key] for run in runs if key in run]
            figures = dict(zip(("mean", "sd"), _mean_and_spread(values), strict=False))
            digits = 0 if key == "cpu_seconds" else 1
            line[title] = " ± ".join(f"{scale * figure:.{digits}f}" for figure in figures.values()) or "–"
            row |= {f"{key} {name}": round(figures[name], 5) if name in figures else "" for name in ("mean", "sd")}
            if key == "dev/accuracy":
                line["Each seed"] = ", ".join(f"{100 * value:.1f}" for value in values)
                line["Against the first, 95%"] = str(gap or "–")
        seeds = {
            f"dev/accuracy seed {r.config().seed}": f.get("dev/accuracy") for r, f in zip(group.runs, runs, strict=True)
        }
        lines.append(line)
        interval = {f"difference {name}": round(getattr(gap, name), 5) if gap else "" for name in Interval._fields}
        rows.append(row | interval | seeds)
    return _markdown(lines) + _other_settings(groups), _sheet(rows)


def earlier_labels(sheet: Path) -> list[str]:
    """The rows of the table that a comparison wrote last time."""
    if not sheet.exists():
        return []
    with sheet.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return [row["objective"] for row in csv.DictReader(file) if row.get("objective")]


def _mean_and_spread(values: Sequence[float]) -> list[float]:
    return [fmean(values), stdev(values)] if len(values) > 1 else list(values)


def _markdown(lines: Sequence[dict[str, str]]) -> str:
    table = [list(lines[0]), ["---"] + ["---:"] * (len(lines[0]) - 1), *(list(line.values()) for line in lines)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in table)


def _other_settings(groups: Sequence[Group]) -> str:
    changes = {group.label: unlabelled_differences(group, groups[0]) for group in groups}
    lines = [f"- `{label}`: {', '.join(settings)}\n" for label, settings in changes.items() if settings]
    return "".join(["\nSettings that also differ from the first row's:\n\n", *lines]) if lines else ""


def _sheet(rows: Sequence[dict[str, object]]) -> str:
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list({key: None for row in rows for key in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return sheet.getvalue()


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
