"""The figure that compares runs."""

import io
import re
from collections.abc import Sequence
from itertools import cycle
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
from nlprog.support.files import write_atomically

FORMATS = (".png", ".svg", ".pdf")
# Okabe and Ito's palette, less its yellow. Markers and dashes repeat what the colours say.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_MARKERS = "osD^vPX"
_USUAL_ORDER = ("mapo", "mml", "iml", "hard-em", "rl", "augmented")
"""These keep their colours from figure to figure."""
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_PANELS = (
    ("step", "dev/accuracy", "Training step", "Dev accuracy (%)"),
    ("cpu_seconds", "dev/accuracy", "CPU-seconds, search included", "Dev accuracy (%)"),
    ("step", "memory/mass", "Training step", "Memory's probability π(B) (%)"),
    ("step", "memory/clipped", "Training step", "MAPO's clipped questions (%)"),
)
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


def draw(groups: Sequence[Group], path: Path) -> None:
    """Draw each group's mean, with a band from its lowest seed to its highest. An objective keeps one colour."""
    check_format(path)
    histories = [[run.metrics() for run in group.runs] for group in groups]
    if not any(map(any, histories)):
        raise InputError("these runs have no metrics yet")
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(8, 6.2 + 0.06 * len(groups)), layout="constrained")
        styles = _styles(groups)
        for letter, axes, (x, y, x_label, y_label) in zip("abcd", figure.subplots(2, 2).flat, _PANELS, strict=True):
            for group, seeds, style in zip(groups, histories, styles, strict=True):
                if y != "memory/clipped" or group.label.partition("+")[0] == "mapo":
                    _curve(axes, seeds, x, y, style)
            axes.set(xlabel=x_label, ylabel=y_label)
            axes.set_xlim(left=0)
            axes.set_title(f"({letter})", loc="left", fontweight="bold")
        labels = [re.sub(r"\+(?:[a-z]+\.)?", ", ", group.label) for group in groups]
        columns = max(1, min(5, 125 // (max(map(len, labels)) + 8)))
        handles = [Line2D([], [], **style) for style in styles]
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, handlelength=3.5)
        image = io.BytesIO()
        figure.savefig(image, format=path.suffix[1:].lower(), dpi=170)
    write_atomically(path, image.getvalue())


def _styles(groups: Sequence[Group]) -> list[dict[str, Any]]:
    objectives = [group.label.partition("+")[0] for group in groups]
    looks = dict(zip(dict.fromkeys([*_USUAL_ORDER, *objectives]), cycle(zip(_COLOURS, _MARKERS, strict=True))))
    styles = []
    for i, objective in enumerate(objectives):
        (colour, marker), rank = looks[objective], objectives[:i].count(objective)
        marker = _MARKERS[(_MARKERS.index(marker) + max(rank - 1, 0)) % len(_MARKERS)]
        style = {"color": colour, "marker": marker, "linestyle": _DASHES[rank % len(_DASHES)]}
        styles.append(style | {"markerfacecolor": "white" if rank else colour, "markersize": 4, "linewidth": 1.3})
    return styles


def _curve(axes: Axes, seeds: list[list[Record]], x: str, y: str, style: dict[str, Any]) -> None:
    points = [[(record[x], 100 * record[y]) for record in _steady(records, y)] for records in seeds]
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
