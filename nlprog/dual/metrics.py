"""How good a generator is on some questions and their tables."""

import math
from collections.abc import Sequence
from random import Random
from statistics import fmean

import torch

from nlprog.data.dataset import Dataset, Example
from nlprog.dual.inventing import invent, round_trips, survivors
from nlprog.dual.models import Partners
from nlprog.policy.beam import predict
from nlprog.policy.network import Policy


@torch.no_grad()
def measure_generator(
    partners: Partners, policy: Policy, dataset: Dataset, examples: Sequence[Example], judge: Policy | None = None
) -> dict[str, float]:
    """Perplexity and BLEU need programs, so they are taken on the questions that `policy` answers rightly.

    The round trip is taken on new questions, one per example's table, and by `judge` if there is one. Its `kept` form
    counts only those that `policy` lets through, as `nlprog generate` does.
    """
    from sacrebleu import corpus_bleu

    graphs = list(map(dataset.graph, examples))
    predictions = predict(policy, list(map(policy.prepare, graphs)))
    real = [
        (graph, program)
        for example, graph, (program, _) in zip(examples, graphs, predictions, strict=True)
        if example.is_answered_by(program)
    ]
    scores = {}
    if real:
        words = sum(len(graph.question.tokens) + 1 for graph, _ in real)
        scores["perplexity"] = math.exp(-math.fsum(partners.rebuild(real)) / words)
        written = partners.write([(program, graph.table) for graph, program in real], temperature=0)
        scores["bleu"] = corpus_bleu(written, [[graph.question.text for graph, _ in real]], lowercase=True).score
    if new := invent(partners, [example.table for example in examples], dataset.grammar, Random(0)):
        scores["round_trip"] = fmean(round_trips(judge or policy, new))
    if judge and (kept := survivors(policy, new)):
        scores |= {"kept": len(kept) / len(new), "kept_round_trip": fmean(round_trips(judge, kept))}
    return scores
