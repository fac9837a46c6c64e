from collections import Counter
from random import Random

import numpy as np
import pytest
import torch

from executors import Program, Table, interpret
from nlprog.dual.losses import DualLosses
from nlprog.dual.models import QuestionModels
from nlprog.dual.prior import Prior
from nlprog.dual.words import END, SILENT, UNKNOWN, Lexicon
from nlprog.dual.writer import Writer
from nlprog.encoding.expressing import express
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.training.config import ObjectiveConfig
from nlprog.training.dual_config import DualConfig
from nlprog.training.objectives import OBJECTIVES, Rollout
from tests.spaces import TABLE, problem, small_space

LEXICON = Lexicon(["what", "is", "the", "of", "?"], Grammar())


def lookup(name, value, column):
    return Program.parse(f'equals("{name}", "{value}") | select("{column}")')


def test_the_probabilities_of_all_first_words_sum_to_one():
    torch.manual_seed(0)
    writer, source = (
        Writer(LEXICON.size, len(LEXICON.tags.names), 8).eval(),
        LEXICON.prompt(lookup("Team", "Ajax", "Wins"), TABLE),
    )
    copyable = set(source.fields[:, :2].ravel().tolist()) - set(range(LEXICON.size))

    def chance(word):
        return writer([source], [np.array([word])], spell_unknown=False).exp().item()

    # Each copyable word is also given the unknown word's probability, which must count once.
    total = sum(map(chance, range(LEXICON.size))) + sum(chance(word) - chance(UNKNOWN) for word in copyable)
    assert total == pytest.approx(1, abs=1e-5)
    assert {END, UNKNOWN, SILENT}.isdisjoint(copyable)


def test_a_generator_learns_to_copy_names_that_it_has_never_seen():
    torch.manual_seed(0)
    random, models = Random(0), QuestionModels(DualConfig(width=32), LEXICON, Prior(Grammar()))

    def example():
        key, column, first, last = ("".join(random.choices("bcdfg", k=6)) for _ in range(4))
        table = Table([key, column], [[f"{first} {last}", "1"]])
        return Graph(f"what is the {column} of {first} {last}?", table, Grammar()), lookup(
            key, f"{first} {last}", column
        )

    optimizer = torch.optim.Adam(models.parameters(), 0.01)
    for _ in range(60):
        optimizer.zero_grad()
        (-models.reconstruction([example() for _ in range(4)]).mean()).backward()
        optimizer.step()
    table = Table(["Port", "Depth"], [["Le-Havre Nord", "9"]])
    written = models.write([(lookup("Port", "Le-Havre Nord", "Depth"), table)], temperature=0)
    assert written == ["What is the depth of Le-Havre Nord?"]


def test_the_prior_draws_what_it_has_counted_on_another_table(medals):
    prior = Prior(Grammar())
    for _ in range(50):
        prior.count(lookup("Team", "Ajax", "Wins"), TABLE)
        prior.count(Program.parse('argmax("Wins") | select("Team")'), TABLE)
    random = Random(0)
    programs = [prior.draw(medals, random) for _ in range(100)]
    shapes = Counter(tuple(step.name for step in program.steps) for program in programs)
    assert shapes["equals", "select"] + shapes["argmax", "select"] > 85
    assert min(shapes["equals", "select"], shapes["argmax", "select"]) > 20
    assert all(interpret(program, medals) for program in programs)


def test_quoting_the_question_costs_the_prior_more_than_naming_a_cell():
    quoting = Program.parse('equals("Team", phrase("won more")) | select("Wins")')
    assert (
        Prior(Grammar()).log_prob(quoting, TABLE)
        < Prior(Grammar()).log_prob(lookup("Team", "Ajax", "Wins"), TABLE) - 15
    )


def test_a_question_expresses_a_program_whatever_the_order_of_its_filters(medals):
    parser, _ = small_space()
    item = parser.prepare(Graph("which nation has 5 gold in the south?", medals, Grammar()))
    (route,) = express(Program.parse('equals("Region", "South") | equals("Gold", 5) | select("Nation")'), item).programs
    assert str(item.graph.program(route)) == 'equals("Gold", 5) | equals("Region", "South") | select("Nation")'
    assert express(lookup("Region", "North", "Nation"), item).programs == []


@pytest.mark.parametrize("name", ["mapo", "mml", "iml", "hard-em"])
def test_the_auxiliary_reward_moves_each_objective_to_the_program_that_explains_the_question(name):
    parser, item = small_space()
    routes = [
        express(Program.parse(f'{step} | select("Team")'), item).programs[0]
        for step in ('argmax("Wins")', 'equals("Team", "Ajax") | next()')
    ]
    models = QuestionModels(DualConfig(), LEXICON, Prior(Grammar()))
    models.judge = lambda pairs: [-5.0 * (program.steps[0].name == "argmax") for _, program in pairs]
    memory = torch.tensor([[0.21, 0.2]]).log().requires_grad_()
    rollout = Rollout(memory, torch.zeros(1, 1), torch.zeros(1, 1), memory.detach().softmax(1))
    learner = DualLosses(DualConfig(reconstruction=1.0), parser, models)
    loss = OBJECTIVES[name].loss(learner.reward_reconstruction(rollout, [problem(item, routes)]), ObjectiveConfig())
    ((spurious, meant),) = torch.autograd.grad(-loss.sum(), memory)[0].tolist()
    assert meant > 100 * spurious >= 0
