"""An answer, as data, as text for a terminal, and as HTML for a notebook."""

from dataclasses import dataclass
from html import escape

from executors.values.printing import for_terminal

_SHOWN = 50


@dataclass(frozen=True)
class Result:
    question: str
    answer: list[str] | list[list[str]]
    """Empty for no match. A grouped result has a list per row."""
    headers: list[str]
    """Of a grouped result's columns; otherwise empty."""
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

    def __str__(self) -> str:
        if self.headers and self.answer:
            rows = [self.headers, *self.answer]
            left, right = (max(len(row[i]) for row in rows) for i in (0, 1))
            answer = "\n".join(f"{name:<{left}}  {figure:>{right}}" for name, figure in rows)
        else:
            answer = "\n".join(map(str, self.answer)) or "no match"
        lines = [answer, *(f"  {label + ':':<12}{text}" for label, text in self._details())]
        return for_terminal("\n".join(lines))

    def _repr_html_(self) -> str:
        rows = [[item] if isinstance(item, str) else item for item in self.answer[:_SHOWN]] or [["no match"]]
        if len(self.answer) > _SHOWN:
            rows.append([f"and {len(self.answer) - _SHOWN:,} more"])
        head = "".join(f"<th>{escape(name)}</th>" for name in self.headers)
        body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
        details = "".join(f"<dt>{label}</dt><dd><code>{escape(text)}</code></dd>" for label, text in self._details())
        # The classes keep MathJax from reading "$5 and $6" as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.question)}</b></p>'
            f"<table><tr>{head}</tr>{body}</table><dl>{details}</dl></div>"
        )

    def _details(self) -> list[tuple[str, str]]:
        details = [
            ("program", self.explanation),
            ("SQL", self.sql),
            ("confidence", f"{min(self.confidence, 0.99):.0%}"),
        ]
        return details + [("note", note) for note in self.notes]
