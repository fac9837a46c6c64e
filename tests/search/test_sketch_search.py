import sqlite3
from contextlib import closing
from random import Random

import pytest
from hypothesis import example as also
from hypothesis import given
from hypothesis import strategies as st

from executors import interpret
from executors.matching.relations import RelationAnswer
from executors.rewards import Outcome
from executors.sql import to_sql
from executors.tables.database import Database
from nlprog.data.spider import Spider
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import EVERYDAY, RELATIONAL
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.routes import Remembered, find_route
from tests.generated_databases import random_database
from tests.school import QUESTIONS, SCRIPT, write_spider


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    spider = Spider(write_spider(tmp_path_factory.mktemp("spider")), copies=6)
    return {example.question: example for example in spider.load("fit")}


def random_route(graph, random):
    """At each step, it also checks that the decoder's mask says what the search's test does."""
    sketch, route = graph.root, []
    while not route or not graph.is_last(route[-1]):
        mask = graph.legal(sketch)
        assert all(mask[choice.id] == graph.may_choose(sketch, choice) for choice in random.choices(graph.moves, k=30))
        legal = [index for index in mask.nonzero()[0].tolist() if not graph.declines(index)]
        action = random.choice(list(dict.fromkeys(graph.moves[index].action for index in legal)))
        route.append(random.choice([index for index in legal if graph.moves[index].action is action]))
        sketch = graph.after(sketch, route[-1])
    return tuple(route)


@pytest.mark.parametrize("question", QUESTIONS)
def test_one_answer_finds_a_program_that_is_right_on_other_data_too(question, examples):
    example = examples[question]
    graph, given = SketchGraph(question, example.table, RELATIONAL), example.answer
    routes = explore(graph, RelationAnswer(given.rows, given.ordered, given.width), SearchConfig())
    programs = list(map(graph.program, routes))
    right = [p for p in programs if Outcome(p, example.table, interpret(p, example.table), given).is_right]
    assert len(given.copies) == 6 and right
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SCRIPT)
        rows = connection.execute(to_sql(right[0], example.table, "sqlite")).fetchall()
    assert given.matches(rows)


def test_answers_on_copies_keep_out_a_program_that_is_right_by_luck(examples):
    example = examples["Name the teacher with the most courses."]
    graph, given = SketchGraph(example.question, example.table, RELATIONAL), example.answer
    alone = explore(graph, RelationAnswer(given.rows, given.ordered), SearchConfig())
    strict = explore(graph, given, SearchConfig())
    assert strict and set(alone) - set(strict)
    assert all("by count()" in Remembered.of(graph, route).program for route in strict)


@given(st.integers(0, 2**32))
@also(54884)
@also(1019)
def test_any_legal_choices_end_in_a_program_that_runs_and_can_be_recalled(seed):
    random = Random(seed)
    database = Database.of(random_database(random))
    question = (
        "Which different people or orders of Ada and 'North' have no count over 2 but both the same median weight,"
        " above the average price each month since 2024-03-03, with the 3 most between 0.2 and 7, starting with 'Z',"
        " on Mondays in Q1 after 9:30, by share, correlation and 90th percentile?"
    )
    graph = SketchGraph(question, database, EVERYDAY)
    for _ in range(10):
        route = random_route(graph, random)
        assert graph.allows(route)
        interpret(graph.program(route), database)
        recalled = find_route(graph, Remembered.of(graph, route)._replace(route=()))
        assert graph.program(recalled) == graph.program(route)
