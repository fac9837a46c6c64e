"""A line's look: a hue that no other line has, and a marker and dashes that repeat what the hue says."""

import colorsys
from collections.abc import Sequence
from typing import Any

from matplotlib.colors import to_hex, to_rgb

_USUAL = {"mapo": "#0072B2", "mml": "#D55E00", "iml": "#009E73", "hard-em": "#CC5599", "rl": "#000000"}
_USUAL |= {"grpo": "#9A9A00", "augmented": "#7B4FC9"}
"""These keep their colours from figure to figure. The first five are near Okabe and Ito's."""
_MARKERS = "osD^vPX<>*h"
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))


def line_styles(labels: Sequence[str]) -> list[dict[str, Any]]:
    """Variants of one objective differ in their dashes too."""
    objectives = [label.partition("+")[0] for label in labels]
    ranks = [objectives[:i].count(objective) for i, objective in enumerate(objectives)]
    colours = {i: _USUAL[name] for i, name in enumerate(objectives) if name in _USUAL and not ranks[i]}
    styles = []
    for i, rank in enumerate(ranks):
        colour = colours[i] = colours.get(i) or _unused_colour(list(colours.values()))
        style = {"color": colour, "marker": _MARKERS[i % len(_MARKERS)], "linestyle": _DASHES[rank % len(_DASHES)]}
        styles.append(style | {"markerfacecolor": "white" if rank else colour, "markersize": 4, "linewidth": 1.3})
    return styles


def _unused_colour(used: Sequence[str]) -> str:
    """In the middle of the widest gap on the colour wheel."""
    hues = sorted(colorsys.rgb_to_hsv(*to_rgb(colour))[0] for colour in used if colour != "#000000") or [0.1]
    gap, start = max((after - before, before) for before, after in zip(hues, [*hues[1:], hues[0] + 1], strict=True))
    return to_hex(colorsys.hsv_to_rgb((start + gap / 2) % 1, 0.85, 0.78))
