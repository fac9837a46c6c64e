"""A chart as a matplotlib figure. It never goes through pyplot, so it opens no window and joins no global list."""

import datetime
import io
import math
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from executors.errors import InputError
from nlprog.answering.outputs.chart import Chart, Panel
from nlprog.answering.outputs.text import one_line
from nlprog.support.files import write_atomically

FORMATS = (".png", ".svg", ".pdf")
_WIDTH = 8.0
"""In inches, as are all sizes here."""
_LABEL_WIDTH = 36
_CHARACTERS_ACROSS = 70
"""About how many characters of labels fit side by side under a chart."""
_MAX_UPRIGHT = 12
_MAX_MARKED = 60
"""A line of more points than this has no markers."""


def draw(chart: Chart, title: str) -> Figure:
    count, bars = len(chart.panels), len(chart.labels) * len(chart.panels[0].series)
    longest = max(map(len, chart.labels))
    is_crowded = len(chart.labels) > _MAX_UPRIGHT or (longest + 2) * len(chart.labels) > _CHARACTERS_ACROSS
    is_horizontal = chart.positions is None and is_crowded
    if is_horizontal:
        size = (_WIDTH + 2.5 * (count - 1), max(3.5, 1.5 + 0.16 * len(chart.labels) + 0.09 * bars))
    else:
        size = (_WIDTH, 2.5 + 2.0 * count)
    figure = Figure(figsize=size, layout="constrained")
    shape = (1, count) if is_horizontal else (count, 1)
    grid = figure.subplots(*shape, sharex=not is_horizontal, sharey=is_horizontal, squeeze=False)
    for axes, panel in zip(np.ravel(grid), chart.panels, strict=True):
        handles = _lines(axes, chart, panel) if chart.positions else _bars(axes, chart, panel, is_horizontal)
        along, across = (axes.yaxis, axes.xaxis) if is_horizontal else (axes.xaxis, axes.yaxis)
        along.set_label_text(_wrapped(chart.axis), parse_math=False)
        _style_figures(across, panel)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.label_outer()
    if chart.legend:
        _add_legend(np.ravel(grid)[-1 if is_horizontal else 0], handles, chart)
    figure.suptitle(textwrap.fill(one_line(title, 210), 72), parse_math=False)
    if chart.omissions:
        note = textwrap.fill(one_line(f"Shown: {'; '.join(chart.omissions)}."), 110)
        figure.supxlabel(note, fontsize="small", color="0.35", parse_math=False)
    return figure


def check_chart_path(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot save a chart as {path.name!r}: end the name with .png, .svg or .pdf")


def save_figure(figure: Figure, path: Path) -> None:
    check_chart_path(path)
    file = io.BytesIO()
    figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, file.getbuffer())


def _lines(axes: Axes, chart: Chart, panel: Panel) -> list[Any]:
    """A missing figure leaves a gap, unless the series have their points at different places, and would be all gaps."""
    positions, handles = np.array(chart.positions), []
    for _, figures in panel.series:
        heights = np.array(figures, float)
        kept = np.isfinite(heights) if 2 * figures.count(None) >= len(figures) else np.full(len(figures), True)
        marker = "o" if kept.sum() <= _MAX_MARKED else ""
        handles += axes.plot(positions[kept], heights[kept], marker=marker, markersize=4)
    is_dated = isinstance(positions[0], datetime.date)
    step = math.ceil(len(positions) * (max(map(len, chart.labels)) + 2) / _CHARACTERS_ACROSS)
    gaps = np.diff(positions)
    if gaps.max() <= 1.2 * gaps.min() and (len(positions) <= _MAX_MARKED or _are_periods(chart)):
        axes.set_xticks(positions[::step], chart.labels[::step], parse_math=False)
    elif is_dated:
        locator = AutoDateLocator(minticks=3, maxticks=9)
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=all(map(float.is_integer, positions))))
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    return handles


def _are_periods(chart: Chart) -> bool:
    """Such as 2024-Q1, which a tick at its first day would misname."""
    first = chart.positions[0] if chart.positions else None
    return type(first) is datetime.date and str(first) != chart.labels[0]


def _bars(axes: Axes, chart: Chart, panel: Panel, is_horizontal: bool) -> list[Any]:
    centres, thickness = np.arange(len(chart.labels)), 0.8 / len(panel.series)
    add = axes.barh if is_horizontal else axes.bar
    handles = [
        add(centres - 0.4 + (i + 0.5) * thickness, np.array(figures, float), thickness)
        for i, (_, figures) in enumerate(panel.series)
    ]
    labels = [one_line(label, _LABEL_WIDTH) for label in chart.labels]
    if is_horizontal:
        axes.set_yticks(centres, labels, parse_math=False)
        axes.set_ylim(len(labels) - 0.4, -0.6)
    else:
        axes.set_xticks(centres, labels, parse_math=False)
    return handles


def _style_figures(axis: Axis, panel: Panel) -> None:
    are_whole = all(figure is None or figure.is_integer() for _, figures in panel.series for figure in figures)
    axis.set_label_text(_wrapped(panel.name), parse_math=False)
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=are_whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value + 0.0:,.12g}"))
    axis.grid(color="0.9")


def _add_legend(axes: Axes, handles: list[Any], chart: Chart) -> None:
    """The texts are set afterwards, since matplotlib may drop a label that starts with an underscore."""
    legend = axes.legend(handles, ["series"] * len(handles), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    legend.set_title(one_line(chart.legend, 24))
    legend.get_title().set_parse_math(False)
    for text, (label, _) in zip(legend.get_texts(), chart.panels[0].series, strict=True):
        text.set(text=one_line(label, 24), parse_math=False)


def _wrapped(name: str) -> str:
    return textwrap.fill(one_line(name, 100), _LABEL_WIDTH)
