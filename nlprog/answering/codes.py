"""Cells that are typed exactly. The parser may look AB100 up by its number, and so find CD100, or take A+ for A-."""

import re
from dataclasses import replace

from executors.language.interpreter import interpret
from executors.language.program import Program, Step
from executors.tables.column import Column
from executors.values.prose.numbers import first_number
from executors.values.text import words
from executors.values.types import Literal, Phrase
from nlprog.encoding.candidates import Candidate
from nlprog.search.graph import Graph

_CODE = re.compile(r"\b[A-Za-z]+[-_]?[0-9]+[A-Za-z]*\b")


def with_whole_codes(candidate: Candidate) -> Candidate:
    graph = candidate.graph
    program = Program(tuple(_whole(step, graph) for step in candidate.program.steps))
    if program == candidate.program:
        return candidate
    return candidate._replace(program=program, denotation=interpret(program, graph.table))


def _whole(step: Step, graph: Graph) -> Step:
    if Literal not in step.operator.literals:
        return step
    column, question = graph.table.column(step.columns[0]), graph.question.text
    return replace(step, literals=tuple(_meant(literal, column, question) for literal in step.literals))


def _meant(literal: Literal, column: Column, question: str) -> Literal:
    if isinstance(literal, str) and words(literal) and not _is_typed(literal, question):
        alike = (cell for cell in column.containing(words(literal)) if words(cell) == words(literal))
        return next((cell for cell in alike if _is_typed(cell, question)), literal)
    if not isinstance(literal, float):
        return literal
    cells = set(column.cells_at(column.matching(literal)))
    if not (cells and (all(map(_CODE.fullmatch, cells)) or (column.traits and column.traits.is_code))):
        return literal
    if len(typed := [cell for cell in cells if _is_typed(cell, question)]) == 1:
        return typed[0]
    if numbered := [code for code in _CODE.findall(question) if first_number(code) == literal]:
        return Phrase(numbered[0])
    return cells.pop() if len(cells) == 1 else literal


def _is_typed(cell: str, question: str) -> bool:
    return cell in question and bool(re.search(rf"(?<![\w.]){re.escape(cell)}(?![-+#]|\.?\w)", question))
