import numpy as np
import pytest
import torch

from executors import SetAnswer, Table, interpret
from nlprog.data.business import Business
from nlprog.data.dataset import Example
from nlprog.search.deletion import empty_routes, without_named_rows
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.search.linker import link_question
from nlprog.storage.models import load_parser
from nlprog.training.optimizer import Average
from tests.spaces import small_space
from tests.training.test_resume import at_step, outcome


def test_shuffling_moves_whole_columns_and_leaves_the_question(medals):
    parser, _ = small_space()
    item = parser.prepare(Graph("who won more gold than peru?", medals, Grammar())).tokens
    other = item.shuffled(np.random.default_rng(0))
    assert (other.tags != item.tags).any()
    for pools in ("column_pools", "span_pools"):
        for before, after in zip(
            *(getattr(own, pools).reshape(-1, len(item.ids)) for own in (item, other)), strict=True
        ):
            assert item.tags[before].tolist() == other.tags[after].tolist()


def test_resampling_drops_a_program_that_is_right_by_luck():
    rows = [
        ["ABCDE"[i] * 3, str(wins), str(age)] for i, (wins, age) in enumerate([(3, 5), (1, 9), (2, 7), (4, 6), (9, 2)])
    ]
    graph = Graph("which team had the most wins, more than 4?", Table(["Team", "Wins", "Age"], rows), Grammar())
    kept, everything = (
        [str(graph.program(route)) for route in explore(graph, SetAnswer(["EEE"]), SearchConfig(resamples=n))]
        for n in (8, 0)
    )
    assert kept[0] == everything[0] == 'greater("Wins", 4) | select("Team")'
    assert set(kept) < set(everything)


def test_the_average_is_the_mean_of_the_last_steps():
    module = torch.nn.Linear(1, 1, bias=False)
    average = Average(module, steps=3)
    for steps_left, weight in zip((4, 3, 2, 1, 0), (100, 100, 1, 2, 6), strict=True):
        module.weight.data.fill_(weight)
        average.update(steps_left)
    assert module.weight.item() == pytest.approx(3)


@pytest.mark.parametrize(
    ("question", "answer", "after"), [("how much gold has peru?", "3", ()), ("how many are in the south?", "2", (0.0,))]
)
def test_a_lookup_without_its_rows_keeps_its_condition(question, answer, after, medals):
    example = Example("1", question, medals, SetAnswer([answer]))
    deletion = without_named_rows(example, Graph(question, medals, Grammar()))
    assert "Peru" not in deletion.table.columns[0].cells and deletion.answer.matches(after)
    graph = Graph(question, deletion.table, Grammar())
    (program,) = map(graph.program, empty_routes(graph, deletion))
    assert (program.steps[0].name, interpret(program, deletion.table)) == ("equals", after)


def test_the_business_data_is_the_same_every_time_and_nearly_all_solvable():
    dataset = Business()
    examples = dataset.load("dev")
    assert [e.question for e in examples] == [e.question for e in Business().load("dev")]
    assert sum(
        bool(explore(link_question(e, Grammar.of(dataset)), e.answer, SearchConfig())) for e in examples[::10]
    ) >= 0.95 * len(examples[::10])


def test_all_the_signals_together_resume_exactly_whether_or_not_questions_are_kept(run, tiny, tmp_path, monkeypatch):
    settings = [
        "train.shuffle_columns=0.5",
        "train.average_last=0.6",
        "search.resamples=2",
        "mix.deleted=1",
        "train.epochs=1",
    ]
    flags = [*tiny, *(f"--set={s}" for s in [*settings, f"mix.dataset={tmp_path / 'data'}", "mix.questions=20"])]
    assert "questions" in run("train", *flags, "--out", tmp_path / "whole").err
    with monkeypatch.context() as patch:
        at_step(patch, 13, lambda trainer: 1 / 0)
        patch.setattr("nlprog.training.questions._INDEXED_TABLES", 1)
        with pytest.raises(ZeroDivisionError):
            run("train", *flags, "--out", tmp_path / "run", "--set=train.keep_prepared=0")
    run("train", *flags, "--out", tmp_path / "run", "--resume")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


def test_an_ensemble_of_one_model_twice_is_that_model_and_8_bits_change_little(run, tiny, tmp_path):
    run("train", *tiny, "--set=policy.width=128", "--set=train.epochs=1", "--out", tmp_path / "run")
    once, twice = (run.json("evaluate", *tiny[:2], *["--model", tmp_path / "run"] * n) for n in (1, 2))
    assert once == pytest.approx(twice)
    run("quantize", tmp_path / "run", "--out", tmp_path / "small")
    whole, small = (load_parser(tmp_path / name).policy.state_dict() for name in ("run", "small"))
    assert all((whole[name] - small[name]).abs().max() <= whole[name].abs().max() / 250 for name in whole)
    assert (
        3 * (tmp_path / "small" / "model.safetensors").stat().st_size
        < (tmp_path / "run" / "model" / "model.safetensors").stat().st_size
    )
