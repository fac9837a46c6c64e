import json

import pytest

from executors import Program, interpret
from nlprog.data.catalog import open_dataset
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question

TABLE = {
    "id": "t",
    "header": ["Team", "City", "Crowd", "Wins"],
    "types": ["text", "text", "real", "real"],
    "rows": [
        ["Ajax", "Delft", "12,500", 3],
        ["Brugge", "Gent", "900", 1],
        ["Celtic", "Delft", 40, "3"],
        ["Total", "Oss", 7, 9],
    ],
    "caption": "ignored",
}
QUESTIONS = [
    ("Which city has 3 wins?", 1, 0, [[3, 0, 3]], ("delft", "delft")),
    ("Which team has more than 9 wins?", 0, 0, [[3, 1, "9"]], ()),
    ("How many teams have more than 9 wins?", 0, 3, [[3, 1, 9]], (0.0,)),
    ("What is the highest crowd with more than 9 wins?", 2, 1, [[3, 1, 9]], (None,)),
    ("What is the total crowd in DELFT?", 2, 4, [[1, 0, "Delft"]], (52.0,)),
    ("What is the highest crowd?", 2, 1, [], (1e20,)),
    ("How many wins has Total?", 3, 0, [[0, 0, "Total"]], (9.0,)),
]


@pytest.fixture
def dataset(tmp_path):
    lines = [
        {"table_id": "t", "question": question, "sql": {"sel": sel, "agg": agg, "conds": conds}}
        for question, sel, agg, conds, _ in QUESTIONS
    ]
    (tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "dev.tables.jsonl").write_text(json.dumps(TABLE))
    return open_dataset("wikisql", tmp_path)


def query(sel, agg, conds):
    return json.dumps({"query": {"sel": sel, "agg": agg, "conds": conds}})


def test_answers_keep_duplicates_and_the_engines_quirks(dataset):
    assert [example.answer.values for example in dataset.load("dev")] == [answer for *_, answer in QUESTIONS]


def test_every_program_that_the_search_finds_is_right_by_the_official_engine(dataset):
    examples = dataset.load("dev")
    for position, example in enumerate(examples):
        graph = link_question(example, Grammar.of(dataset))
        programs = [graph.program(route) for route in explore(graph, example.answer, SearchConfig())]
        assert programs
        for program in programs:
            assert example.answer.matches(interpret(program, example.table))
            lines = ['{"error": "skipped"}'] * position + [dataset.prediction_line(example, program)]
            assert dataset.score_lines("dev", examples, lines)["correct"] == 1


def test_predictions_are_in_the_official_format(dataset):
    program = Program.parse('equals("City", "delft") | greater("Wins", 2) | sum("Crowd")')
    line = dataset.prediction_line(dataset.load("dev")[0], program)
    assert json.loads(line) == json.loads(query(2, 4, [[1, 0, "delft"], [3, 1, 2]]))


@pytest.mark.parametrize(
    ("line", "correct", "spurious"),
    [
        (query(1, 0, [[3, 0, "3 wins"]]), 1, 0),
        (query(1, 0, [[3, 0, 1], [3, 0, 3]]), 1, 0),
        (query(1, 0, [[1, 0, "DELFT"]]), 1, 1),
        (query(1, 0, [[0, 0, "ajax"]]), 0, 0),
        (query(99, 0, []), 0, 0),
        (query("0) FROM t --", 0, []), 0, 0),
    ],
)
def test_right_answers_by_luck_are_spurious(line, correct, spurious, dataset):
    scores = dataset.score_lines("dev", dataset.load("dev"), [line])
    assert (scores["correct"], scores["total"], scores["spurious"]) == (correct, len(QUESTIONS), spurious)


def test_the_example_predictions_score_as_with_the_official_evaluator(benchmark_file, run):
    data, predictions = map(benchmark_file, ["wikisql-data.tar.bz2", "checks/wikisql-dev-example.pred.jsonl.bz2"])
    scores = run.json("evaluate", "--dataset", "wikisql", "--data", data, "--split", "dev", "--score", predictions)
    assert (scores["correct"], scores["logical_form"], scores["total"]) == (4531, 2979, 8421)
