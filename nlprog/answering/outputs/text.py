"""A result's rows for a terminal or a notebook, cut to a size that can be read."""

import math
import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from executors.values.printing import for_terminal
from nlprog.answering.outputs.result_column import QUANTITIES, ResultColumn, ValueType

MAX_ROWS = 50
MAX_COLUMNS = 12
_CELL_WIDTH = 40
_LINE_WIDTH = 1000
"""Of a value that has a line to itself."""
_PREVIEW_WIDTH = 80
_PREVIEW_ROWS = 3
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Marks that reverse the rest of a line, and halves of characters, which cannot be encoded."""

Answer = Sequence[str] | Sequence[Sequence[str]]


class _Excerpt(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    sides: list[str]
    """To which side each column is aligned."""
    rest: str
    """How much was left out, if any."""


def as_text(answer: Answer, columns: Sequence[ResultColumn]) -> str:
    if not answer:
        return "no match"
    headers, rows, sides, rest = _excerpt(answer, columns)
    if len(columns) == 1:
        lines = [row[0] for row in rows] if any(row[0] for row in rows) else ["(empty)"] * len(rows)
        return "\n".join([*lines, rest] if rest else lines)
    from tabulate import tabulate

    table = tabulate(rows, headers, disable_numparse=True, colalign=sides)
    return "\n".join([*map(str.rstrip, table.split("\n")), *([rest] if rest else [])])


def as_html(answer: Answer, columns: Sequence[ResultColumn]) -> str:
    if not answer:
        return "<p>no match</p>"
    headers, rows, sides, rest = _excerpt(answer, columns)

    def line(tag: str, cells: list[str]) -> str:
        pairs = zip(cells, sides, strict=True)
        return f"<tr>{''.join(_html_cell(tag, cell, side) for cell, side in pairs)}</tr>"

    head = line("th", headers) if len(columns) > 1 else ""
    return f"<table>{head}{''.join(line('td', row) for row in rows)}</table>" + (f"<p>{rest}</p>" if rest else "")


def preview(answer: Answer) -> str:
    """The first few rows, on one line."""
    rows = [row if isinstance(row, str) else ", ".join(row) for row in answer[:_PREVIEW_ROWS]]
    text = one_line("; ".join(row or "(empty)" for row in rows), _PREVIEW_WIDTH) or "no match"
    return f"{text} ({len(answer):,} rows)" if len(answer) > _PREVIEW_ROWS else text


def one_line(text: str, width: int = _LINE_WIDTH) -> str:
    """With line breaks as spaces, and other controls spelled out."""
    text = harmless(re.sub(r"\r\n|[\t\n\u2028\u2029]", " ", text[: 2 * width]))
    return text if len(text) <= width else f"{text[: width - 1]}…"


def harmless(text: str) -> str:
    return _REORDERING.sub(lambda match: ascii(match[0])[1:-1], for_terminal(text))


def _html_cell(tag: str, text: str, side: str) -> str:
    return f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>'


def _excerpt(answer: Answer, columns: Sequence[ResultColumn]) -> _Excerpt:
    rows = [[row] if isinstance(row, str) else row for row in answer[:MAX_ROWS]]
    if len(columns) == 1:
        return _Excerpt([""], [[one_line(row[0])] for row in rows], ["left"], _rest(len(answer) - MAX_ROWS, 0))
    if len(rows) == 1 and len(columns) > MAX_COLUMNS // 2:
        pairs = [(column.name, cell) for column, cell in zip(columns, rows[0], strict=True)]
        turned = [[one_line(name, _CELL_WIDTH), one_line(cell, 2 * _CELL_WIDTH)] for name, cell in pairs[:MAX_ROWS]]
        return _Excerpt(["column", "value"], turned, ["left", "left"], _rest(0, len(columns) - MAX_ROWS))
    shown = columns[:MAX_COLUMNS]
    cells = [_cells(column, [row[i] for row in rows]) for i, column in enumerate(shown)]
    return _Excerpt(
        [one_line(column.name, 2 * _CELL_WIDTH) for column in shown],
        list(map(list, zip(*cells, strict=True))),
        ["right" if column.type in QUANTITIES else "left" for column in shown],
        _rest(len(answer) - MAX_ROWS, len(columns) - MAX_COLUMNS),
    )


def _cells(column: ResultColumn, texts: list[str]) -> list[str]:
    """A column's numbers get the same places, so that their points line up."""
    values = column.values[: len(texts)]
    if column.type is ValueType.DECIMAL:
        return ["" if value is None else f"{value:f}" for value in values]
    if column.type is ValueType.FLOAT and not any("e" in text for text in texts):
        places = max(len(text.partition(".")[2]) for text in texts)
        if not column.is_key:
            places = min(places, _places_needed(values))
        return ["" if value is None else f"{value:.{places}f}" for value in values]
    return texts if column.type in QUANTITIES else [one_line(text, _CELL_WIDTH) for text in texts]


def _places_needed(numbers: Sequence[float | None]) -> int:
    """At least two, and enough to give the smallest number four digits."""
    smallest = min((abs(number) for number in numbers if number and math.isfinite(number)), default=1.0)
    return max(2, 3 - math.floor(math.log10(smallest)))


def _rest(rows: int, columns: int) -> str:
    parts = [f"{n:,} more {noun}{'s' if n > 1 else ''}" for n, noun in ((rows, "row"), (columns, "column")) if n > 0]
    return f"and {' and '.join(parts)}" if parts else ""
