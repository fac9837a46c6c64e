"""A model's wrong answers on WikiTableQuestions dev, by kind. NLPROG_TEST_MODEL names the model. Run with -s."""

import os
from collections import Counter
from pathlib import Path

import torch

from executors.language.operator import Role
from nlprog.api import load_ensemble
from nlprog.data.wtq import WikiTableQuestions
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question


def difference(chosen, right):
    def steps(program, role):
        return {step for step in program.steps if step.operator.role is role}

    if steps(chosen, Role.FILTER) != steps(right, Role.FILTER):
        return "a filter differs"
    if steps(chosen, Role.SELECTION) != steps(right, Role.SELECTION):
        return "an ordering or a move between rows differs"
    return "the output's column differs" if chosen.steps[-1].name == right.steps[-1].name else "the output differs"


def test_errors_by_kind(benchmark_file):
    dataset = WikiTableQuestions(benchmark_file("WikiTableQuestions.zip"))
    ensemble = load_ensemble([Path(os.environ.get("NLPROG_TEST_MODEL", "packaged"))], torch.device("cpu"))
    examples, kinds = dataset.load("dev"), Counter()
    for example, beam in zip(examples, ensemble.weigh(examples, link_question, Grammar.of(dataset)), strict=True):
        chosen, graph = ensemble.choose(beam).program, beam[0][0].graph
        right = [(chance, c.program) for c, chance in beam if example.answer.matches(c.denotation)]
        if example.is_answered_by(chosen):
            kinds["right"] += 1
        elif right:
            kinds[f"in the beam; {difference(chosen, max(right, key=lambda pair: pair[0])[1])}"] += 1
        else:
            kinds["outside the beam" if explore(graph, example.answer, SearchConfig()) else "no program found"] += 1
    print("", *(f"{count:5} {kind}" for kind, count in kinds.most_common()), sep="\n")
    assert kinds["right"] > 0.6 * len(examples)
