"""The figure that compares runs."""

import io
import math
import re
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from executors.errors import InputError
from nlprog.storage.runs import Record
from nlprog.study.groups import Group
from nlprog.study.looks import line_styles
from nlprog.support.files import write_atomically

FORMATS = (".png", ".svg", ".pdf")
_PANELS = (
    ("step", "dev/accuracy"),
    ("cpu_seconds", "dev/accuracy"),
    ("step", "memory/mass"),
    ("step", "memory/clipped"),
)
_TITLES = {
    "step": "Training step",
    "cpu_seconds": "CPU-seconds, search included",
    "dev/accuracy": "Dev accuracy (%)",
    "dev/spurious": "Spurious programs (%)",
    "memory/mass": "Memory's probability π(B) (%)",
    "memory/coverage": "Questions with a memory (%)",
    "memory/clipped": "MAPO's clipped questions (%)",
}
"""Any other metric goes by its name, and is drawn as it was logged."""
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "text.parse_math": False,
    "pdf.fonttype": 42,
}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a figure's name must end in {', '.join(FORMATS)}, not {path.name!r}")


def draw(groups: Sequence[Group], path: Path, metrics: Sequence[str] = (), against: str = "step") -> None:
    """Draw each group's mean, with a band from its lowest seed to its highest. A panel with no line is left out."""
    check_format(path)
    histories = [[run.metrics() for run in group.runs] for group in groups]
    logged = {name: None for seeds in histories for records in seeds for record in records for name in record}
    if not logged:
        raise InputError("these runs have no metrics yet")
    if unknown := [name for name in (*metrics, against) if name not in logged]:
        raise InputError(f"these runs did not log {unknown[0]!r}; they have {', '.join(logged)}")

    def is_shown(group: Group, seeds: list[list[Record]], y: str) -> bool:
        """Every objective with a memory logs the clipping, which only MAPO does."""
        is_idle = not metrics and y == "memory/clipped" and group.label.partition("+")[0] != "mapo"
        return not is_idle and any(y in record for records in seeds for record in records)

    wanted = [(against, name) for name in dict.fromkeys(metrics)] or [
        (x.replace("step", against), y) for x, y in _PANELS
    ]
    panels = [(x, y) for x, y in dict.fromkeys(wanted) if any(map(is_shown, groups, histories, repeat(y)))]
    panels = panels or [(against, "train/reward")]
    across = len(panels) if len(panels) < 4 else 2
    down = math.ceil(len(panels) / across)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(max(8, 3.4 * across), 0.4 + 2.9 * down + 0.06 * len(groups)), layout="constrained")
        styles = line_styles([group.label for group in groups])
        for number, (x, y) in enumerate(panels):
            axes = figure.add_subplot(down, across, number + 1)
            for group, seeds, style in zip(groups, histories, styles, strict=True):
                if is_shown(group, seeds, y):
                    _curve(axes, seeds, x, y, style)
            axes.set(xlabel=_TITLES.get(x, x), ylabel=_TITLES.get(y, y))
            axes.set_xlim(left=0)
            if len(panels) > 1:
                axes.set_title(f"({chr(ord('a') + number)})", loc="left", fontweight="bold")
        labels = [re.sub(r"\+(?:[a-z]+\.)?", ", ", group.label) for group in groups]
        columns = max(1, min(5, 125 // (max(map(len, labels)) + 8)))
        handles = [Line2D([], [], **style) for style in styles]
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, handlelength=3.5)
        image = io.BytesIO()
        figure.savefig(image, format=path.suffix[1:].lower(), dpi=170)
    write_atomically(path, image.getvalue())


def _curve(axes: Axes, seeds: list[list[Record]], x: str, y: str, style: dict[str, Any]) -> None:
    x_scale, y_scale = (100 if _TITLES.get(name, "").endswith("(%)") else 1 for name in (x, y))
    points = [[(x_scale * r[x], y_scale * r[y]) for r in _steady(records, y) if x in r] for records in seeds]
    if points := [found for found in points if found]:
        length = min(map(len, points))  # A seed that is still running cuts its group short.
        xs, ys = np.array([found[:length] for found in points]).transpose(2, 0, 1)
        axes.plot(xs.mean(0), ys.mean(0), markevery=max(1, length // 6), **style)
        axes.fill_between(xs.mean(0), ys.min(0), ys.max(0), color=style["color"], alpha=0.15, linewidth=0)


def _steady(records: list[Record], metric: str) -> list[Record]:
    """The records of a metric, less those that average only the few steps between a regular line and an evaluation."""
    records = [record for record in records if metric in record]
    gaps = np.diff([0, *(record["step"] for record in records)])
    return [
        record for record, gap in zip(records, gaps, strict=True) if metric.startswith("dev/") or 3 * gap > gaps.max()
    ]
