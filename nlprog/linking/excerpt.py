"""The part of a large table that a question is about. The parser reads the excerpt; its program runs on the whole."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from executors.tables.cells import pack, unpack
from executors.tables.column import Column, Kind, kinds_taking
from executors.tables.rows import Rows, bitset
from executors.tables.table import Table
from executors.values.text import words
from executors.values.types import Bound, Date, Phrase
from nlprog.linking.cues import Cues
from nlprog.linking.links import LinkKind, aliases_in, quantities, text_matches
from nlprog.linking.question import STOP_WORDS, Mention, Question, Span

MAX_ROWS = 300
MAX_COLUMNS = 24
_KEPT_COLUMNS = 12
_SPREAD = 20
_PER_MATCH = 4
_MAX_MATCHES = 24

_Match = tuple[LinkKind, Span, int, list[str], Rows]
"""How well a span matches a column, that column's position, a few of the matching cells, and their rows."""


def excerpt(
    table: Table, question: str, cues: Cues, *, max_rows: int = MAX_ROWS, max_columns: int = MAX_COLUMNS, also: Rows = 0
) -> Table:
    """The table itself, unless it is too long or too wide. A long one keeps the rows of `also`."""
    if table.size <= max_rows and len(table.columns) <= max_columns:
        return table
    asked = Question(question, cues)
    mentions = [asked.mention(column.name)[0] for column in table.columns]
    matches = sorted(_matches(table, asked), key=lambda match: (match[0], match[1].start - match[1].end))[:_MAX_MATCHES]
    positions: Sequence[int] = range(len(table.columns))
    if len(positions) > max_columns:
        positions = _relevant_columns(table, asked, mentions, matches)
    columns, rows = [table.columns[i] for i in positions], table.body | table.total
    if table.size > max_rows:
        named = [table.columns[i] for i in positions if mentions[i]]
        rows = _relevant_rows(table, columns, named, asked, matches) | also
    return table.subset(rows, columns)


def _matches(table: Table, question: Question) -> Iterator[_Match]:
    names = list(aliases_in(question))
    for position, column in enumerate(table.columns):
        if column.kind is not Kind.NUMBER:
            near = column.near(question.text, STOP_WORDS)
            for kind, span, literal in text_matches(question, near, names):
                cells = near.containing(words(literal.text)) if isinstance(literal, Phrase) else [str(literal)]
                if kind is not LinkKind.STOP_WORD:
                    yield kind, span, position, cells[:_PER_MATCH], column.by_value.any_of(cells)


def _relevant_columns(table: Table, question: Question, mentions: list[Mention], matches: list[_Match]) -> list[int]:
    """Those that the question names most fully, those whose cells it quotes, and those that identify the rows."""
    scores = []
    for position, (column, mention) in enumerate(zip(table.columns, mentions, strict=True)):
        header, spoken = " ".join(words(column.name)), " ".join(filter(None, question.words))
        shared = len(set(header.split()) & set(question.words)) / max(len(header.split()), 1)
        quoted = max((4.5 - kind / 2 for kind, _, matched, _, _ in matches if matched == position), default=0)
        identifies = 4 * (column is table.label or not position) + 2 * (column.kind is Kind.DATE)
        scores.append(max(mention + shared + (f" {header} " in f" {spoken} "), quoted, identifies))
    best = sorted(range(len(scores)), key=lambda position: -scores[position])[:_KEPT_COLUMNS]
    # Headers such as "metric 1" to "metric 300" all match in part. One that matches whole makes the others noise.
    if sum(mention is Mention.PART for mention in mentions) > _KEPT_COLUMNS and Mention.WHOLE in mentions:
        best = [position for position in best if mentions[position] is not Mention.PART or scores[position] >= 4]
    return sorted(best)


def _relevant_rows(
    table: Table, columns: list[Column], named: list[Column], question: Question, matches: list[_Match]
) -> Rows:
    """Rows that let each filter, and several together, pass something if they do on the whole table."""
    by_span: dict[Span, Rows] = {}
    wanted = [table.total]
    for _, span, position, cells, rows in matches:
        by_span[span] = by_span.get(span, 0) | rows
        wanted += [rows, *(table.columns[position].by_value[cell] for cell in cells[1:])]
    sides = []
    for span, value, _, _ in quantities(question):
        for column in columns:
            if (bound := _bound(value, column)) is not None and _is_quantity(column, named):
                index, key = column.ordering(bound)
                wanted.append(equal := index[key])
                if column in named or column.kind is Kind.DATE:
                    by_span[span] = by_span.get(span, 0) | equal
                    sides += [index.above(key), index.below(key)]
    met = sum((unpack(rows, table.size) for rows in by_span.values()), np.zeros(table.size, np.int16))
    best, nearly = pack(met == met.max()), pack(met >= met.max() - 1)
    wanted += [best, *(side & rows for side in sides for rows in (best, nearly, table.body))]
    for column in columns:
        if column.kind is Kind.TEXT or column in named:
            wanted.append(column.blanks)
            wanted.append(column.commonest)  # So that a column with repeats shows some, and can be grouped by.
    spread = np.linspace(0, table.body.bit_length() - 1, _SPREAD, dtype=int).tolist()
    return bitset(
        [*spread, *(position for rows in wanted for position in islice(_positions(rows), _PER_MATCH))], table.size
    )


def _is_quantity(column: Column, named: list[Column]) -> bool:
    """Cells such as "ann7@example.com" have a number too, but reading a million of them is slow and idle."""
    return column.kind is not Kind.MEASURE or (column in named and not column.cells_at(1)[0][:1].isalpha())


def _bound(value: Bound, column: Column) -> Bound | None:
    if column.kind is Kind.DATE and isinstance(value, float) and value in range(1000, 3000):
        return Date(int(value))
    return value if column.kind in kinds_taking(value) else None


def _positions(rows: Rows) -> Iterator[int]:
    while rows:
        position = rows.bit_length() - 1
        yield position
        rows ^= 1 << position
