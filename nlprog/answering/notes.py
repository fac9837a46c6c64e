"""What a program took for granted, for its reader."""

import re
from collections.abc import Iterator, Sequence

from executors.language.operator import Gives, Role
from executors.language.operators.selections import total_row
from executors.language.program import Program
from executors.tables.column import Column
from executors.tables.database import Database
from executors.tables.parts import Part
from executors.tables.table import Table
from executors.values.printing import spoken
from executors.values.text import words
from executors.values.types import Phrase
from nlprog.answering.conditions import dropped_names, unknown_spans
from nlprog.encoding.candidates import Candidate
from nlprog.linking.links import LinkKind
from nlprog.search.graph import Graph
from nlprog.search.move import NO_COLUMN, Move

_LOOSE = (LinkKind.PHRASE, LinkKind.WORD, LinkKind.SIMILAR_WORD)
_LISTED = 3


def notes_on(candidate: Candidate, table: Table) -> Iterator[str]:
    graph, used = candidate.graph, candidate.state.used_tokens
    moves = candidate.moves
    for move in moves:
        if move.role is Role.FILTER:
            yield from _loose_matches(move, graph, table)
    for span in (*graph.unused_topic_spans(used), *dropped_names(candidate)):
        if not span.bits & (used | graph.header_tokens):
            yield f'The program does not use "{graph.question.text_of(span)}".'
    if moves[-1].column != NO_COLUMN:
        yield from _about_the_output(moves[-1], candidate, graph)


def notes_on_reading(program: Program, table: Table, columns: Sequence[Column]) -> Iterator[str]:
    """What the reader left out or took for granted, in the tables and columns that a program uses."""
    database = Database.of(table)
    if database.is_stand_in:
        (table,) = database.tables.values()
    if database.is_stand_in and table.total and not any(step.operator is total_row for step in program.steps):
        count = table.total.bit_count()
        plain = "The total row was left out." if count == 1 else f"{count:,} total rows were left out."
        yield table.totals_note or plain
    yield from (note for column in columns if column.traits for note in column.traits.notes)
    idle = [name for name, each in database.tables.items() if not any(column in columns for column in each.columns)]
    idle = [name for name in idle if name not in program.steps[0].arguments]
    yield from (
        note for note in table.notes if not any(re.search(rf"(^| ){re.escape(name)}[.:]", note) for name in idle)
    )


def _about_the_output(move: Move, candidate: Candidate, graph: Graph) -> Iterator[str]:
    column, state, gives = graph.table.columns[move.column], candidate.state, move.operator.gives
    if state.rows and all(value is None for value in candidate.denotation):
        yield "Rows match, but their cells are empty."
    if move.part is Part.MONTH and len({date.year for date in column.keys_at(state.rows)}) > 1:
        yield "The same month of different years counts as one."
    if gives is Gives.NUMBER and not graph.mentions[move.column][0]:
        for span in [span for span in unknown_spans(graph) if not span.bits & state.used_tokens][:1]:
            yield f'No header says "{graph.question.text_of(span)}"; the answer is from {column.name}.'


def _loose_matches(move: Move, graph: Graph, table: Table) -> Iterator[str]:
    for link in graph.links:
        if link.span not in move.spans or link.column != move.column or link.literal not in move.step.literals:
            continue
        said, column = graph.question.text_of(link.span), table.by_name[graph.table.columns[link.column].name]
        if link.kind is LinkKind.UNKNOWN and not column.matching(link.literal):
            yield f'No cell of {column.name} holds "{said}".'
        elif link.kind in _LOOSE:
            cells = (
                column.containing(words(link.literal.text))
                if isinstance(link.literal, Phrase)
                else [spoken(link.literal)]
            )
            listed = ", ".join(f'"{cell[:60]}…"' if len(cell) > 60 else f'"{cell}"' for cell in cells[:_LISTED])
            more = f" and {len(cells) - _LISTED:,} more" if len(cells) > _LISTED else ""
            yield f'"{said}" was matched loosely, to {listed}{more}.'
