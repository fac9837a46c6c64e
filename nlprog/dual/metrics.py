"""How good a generator is on some questions and their tables."""

import math
from collections.abc import Sequence
from random import Random
from statistics import fmean

import torch

from nlprog.data.dataset import Dataset, Example
from nlprog.decoding.parser import Parser
from nlprog.decoding.prediction import predict
from nlprog.dual.inventing import invent, round_trips, survivors
from nlprog.dual.models import QuestionModels
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question, table_graph


@torch.no_grad()
def measure_generator(
    models: QuestionModels, parser: Parser, dataset: Dataset, examples: Sequence[Example], judge: Parser | None = None
) -> dict[str, float]:
    """Perplexity and BLEU need programs, so they are taken on the questions that `parser` answers rightly.

    The round trip is taken on new questions, one per example's table, and by `judge` if there is one. Its `kept` form
    counts only those that `parser` lets through, as `nlprog generate` does.
    """
    from sacrebleu import corpus_bleu

    grammar = Grammar.of(dataset).within(parser.grammar)
    if judge:
        grammar = grammar.within(judge.grammar)
    graphs = [table_graph(link_question(example, grammar)) for example in examples]
    predictions = predict(parser, list(map(parser.prepare, graphs)))
    real = [
        (graph, program)
        for example, graph, (program, _) in zip(examples, graphs, predictions, strict=True)
        if example.is_answered_by(program)
    ]
    scores = {}
    if real:
        words = sum(len(graph.question.tokens) + 1 for graph, _ in real)
        scores["perplexity"] = math.exp(-math.fsum(models.rebuild(real)) / words)
        written = models.write([(program, graph.table) for graph, program in real], temperature=0)
        scores["bleu"] = corpus_bleu(written, [[graph.question.text for graph, _ in real]], lowercase=True).score
    if new := invent(models, [example.table for example in examples], grammar, Random(0)):
        scores["round_trip"] = fmean(round_trips(judge or parser, new))
    if judge and (kept := survivors(parser, new)):
        scores |= {"kept": len(kept) / len(new), "kept_round_trip": fmean(round_trips(judge, kept))}
    return scores
