"""An answer: as data, as text for a terminal, as HTML for a notebook, and as a frame, a file or a chart."""

import os
from dataclasses import InitVar, asdict, dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from executors.errors import InputError
from nlprog.answering.outputs.result_column import ResultColumn, ValueType
from nlprog.answering.outputs.text import as_html, as_text, harmless, one_line, preview

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Result:
    question: str
    answer: list[str] | list[list[str]]
    """Empty for no match. A result of several columns has a list per row."""
    headers: list[str]
    """Of a result of several columns; otherwise empty."""
    program: str
    explanation: str
    """The program in plain words."""
    sql: str
    confidence: float
    """The chance that the answer is right."""
    notes: list[str]
    """What a reader should know before trusting it."""
    source_sql: str | None = None
    """Defines `data` over the user's file in DuckDB, so that `sql` runs after it. Empty for a database, on which `sql`
    runs as it is. None if there is no such statement, and only a saved copy of the table will do."""
    declined: str = ""
    """Why there is no answer, if there is none. The confidence is then that of the best guess."""
    alternatives: list["Result"] = field(default_factory=list)
    """Other readings of the question or, if it was declined, the best guesses."""
    # `columns` is an attribute but not a field, so that `asdict` gives only what JSON can hold.
    if TYPE_CHECKING:
        columns: list[ResultColumn] = field(default_factory=list)
        """The answer's columns, with names and typed values. If none are given, they hold its text."""
    else:
        columns: InitVar[list[ResultColumn]] = ()

    def __post_init__(self, *given: list[ResultColumn]) -> None:
        columns = list(given[0]) or self._text_columns()
        object.__setattr__(self, "columns", columns)
        if len(columns) > 1 and not self.headers:
            object.__setattr__(self, "headers", [column.name for column in columns])

    def to_json(self) -> dict[str, Any]:
        """What `ask --json` prints: all but `columns`."""
        return asdict(self)

    def to_arrow(self) -> "pyarrow.Table":
        from nlprog.answering.outputs.frames import arrow_table

        return arrow_table(self._answered_columns())

    def to_pandas(self) -> "pandas.DataFrame":
        from nlprog.answering.outputs.frames import pandas_frame

        return pandas_frame(self._answered_columns())

    def to_polars(self) -> "polars.DataFrame":
        table = self.to_arrow()
        import polars

        return polars.DataFrame(table)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all the rows to a .csv, .parquet or .xlsx file."""
        from nlprog.answering.outputs.saving import save

        save(self._answered_columns(), Path(path).expanduser())

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """A line or bar chart, which is also written to `path` if one is given: a .png, .svg or .pdf file."""
        from nlprog.answering.outputs.chart import chart_of
        from nlprog.answering.outputs.drawing import draw, save_figure

        figure = draw(chart_of(self._answered_columns()), self.question)
        if path is not None:
            save_figure(figure, Path(path).expanduser())
        return figure

    def __str__(self) -> str:
        lines = [f"declined: {one_line(self.declined)}" if self.declined else as_text(self.answer, self.columns)]
        lines += [f"  {label + ':':<12}{text}" for label, text in self._details()]
        if self.alternatives:
            lines.append(f"  {self._alternatives_heading()}:")
        for number, other in enumerate(self.alternatives, 1):
            lines += [f"  {number:>3}. {one_line(other.explanation)}", f"       gives {preview(other.answer)}"]
        return harmless("\n".join(lines))

    def _repr_html_(self) -> str:
        body = f"<p>declined: {escape(self.declined)}</p>" if self.declined else as_html(self.answer, self.columns)
        details = "".join(f"<dt>{label}</dt><dd><code>{escape(text)}</code></dd>" for label, text in self._details())
        items = "".join(
            f"<li>{escape(other.explanation)}<br>gives <code>{escape(preview(other.answer))}</code></li>"
            for other in self.alternatives
        )
        alternatives = f"<p>{self._alternatives_heading()}:</p><ol>{items}</ol>" if items else ""
        # The classes keep MathJax from reading "$5 and $6" as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.question)}</b></p>'
            f"{body}<dl>{details}</dl>{alternatives}</div>"
        )

    def _details(self) -> list[tuple[str, str]]:
        details = [
            ("program", self.explanation),
            ("SQL", self.sql),
            ("confidence", f"{min(self.confidence, 0.99):.0%}"),
        ]
        return ([] if self.declined else details) + [("note", note) for note in self.notes]

    def _alternatives_heading(self) -> str:
        return "best guesses" if self.declined else "other readings"

    def _answered_columns(self) -> list[ResultColumn]:
        if self.declined:
            raise InputError(f"there is no result, since the question was declined: {self.declined}")
        return self.columns

    def _text_columns(self) -> list[ResultColumn]:
        if self.declined:
            return []
        rows = [[row] if isinstance(row, str) else row for row in self.answer]
        width = len(rows[0]) if rows else 1
        names = self.headers or (["answer"] if width == 1 else [f"column {i + 1}" for i in range(width)])
        return [ResultColumn(name, ValueType.TEXT, [row[i] or None for row in rows]) for i, name in enumerate(names)]
