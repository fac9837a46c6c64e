"""New questions about a table, with their programs and answers."""

from collections.abc import Sequence
from random import Random

from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.matching import SetAnswer
from executors.tables.table import Table
from executors.values.printing import answer_items
from nlprog.decoding.parser import Parser
from nlprog.decoding.prediction import predict
from nlprog.dual.models import Pair, QuestionModels
from nlprog.encoding.expressing import express
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph


def invent(models: QuestionModels, tables: Sequence[Table], grammar: Grammar, random: Random) -> list[Pair]:
    """A program from the prior for each table that has one, and the generator's likeliest question for it."""
    programs = [(program, table) for table in tables if (program := models.prior.draw(table, random))]
    written = zip(models.write(programs, temperature=0), programs, strict=True)
    return [(Graph(question, table, grammar), program) for question, (program, table) in written]


def round_trips(parser: Parser, pairs: Sequence[Pair]) -> list[bool]:
    """Whether the parser, given each question, gets its program's answer."""
    predictions = predict(parser, [parser.prepare(graph) for graph, _ in pairs])
    return [
        answer_of(program, graph.table).matches(interpret(prediction.program, graph.table))
        for (graph, program), prediction in zip(pairs, predictions, strict=True)
    ]


def survivors(parser: Parser, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs whose question can express its program, and leads the parser to the same answer."""
    pairs = [(graph, program) for graph, program in pairs if express(program, parser.prepare(graph)).programs]
    return [pair for pair, survives in zip(pairs, round_trips(parser, pairs), strict=True) if survives]


def answer_of(program: Program, table: Table) -> SetAnswer:
    return SetAnswer.of(answer_items(interpret(program, table)))
