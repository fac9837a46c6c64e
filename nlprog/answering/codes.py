"""Codes such as AB100 or 1.10. The parser may look one up by its number alone, which would find CD100 or 1.1 too."""

import re
from dataclasses import replace

from executors.language.interpreter import interpret
from executors.language.program import Program, Step
from executors.values.prose.numbers import first_number
from executors.values.types import Literal, Phrase
from nlprog.encoding.candidates import Candidate
from nlprog.search.graph import Graph

_CODE = re.compile(r"\b[A-Za-z]+[-_]?[0-9]+[A-Za-z]*\b")


def with_whole_codes(candidate: Candidate) -> Candidate:
    graph = candidate.graph
    codes = _CODE.findall(graph.question.text)
    program = Program(tuple(_whole(step, codes, graph) for step in candidate.program.steps))
    if program == candidate.program:
        return candidate
    return candidate._replace(program=program, denotation=interpret(program, graph.table))


def _whole(step: Step, codes: list[str], graph: Graph) -> Step:
    if Literal not in step.operator.literals:
        return step
    column = graph.table.column(step.columns[0])

    def whole(literal: Literal) -> Literal:
        if not isinstance(literal, float):
            return literal
        cells = column.cells_at(column.matching(literal))
        numbered = [code for code in codes if first_number(code) == literal]
        typed = {cell for cell in cells if re.search(rf"(?<![\w.]){re.escape(cell)}(?!\.?\w)", graph.question.text)}
        if (
            column.traits
            and column.traits.is_code
            and len(meant := typed or set(cells)) == 1
            and (typed or not numbered)
        ):
            return meant.pop()
        are_codes = all(map(_CODE.fullmatch, cells)) or (column.traits and column.traits.is_code)
        return Phrase(numbered[0]) if numbered and cells and are_codes else literal

    return replace(step, literals=tuple(map(whole, step.literals)))
