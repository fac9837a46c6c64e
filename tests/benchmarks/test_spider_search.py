"""On demand: python -m pytest -s tests/benchmarks/test_spider_search.py"""

from statistics import fmean

from executors import interpret
from executors.matching.relations import RelationAnswer
from executors.rewards import Outcome
from nlprog.data.spider import COPIES, Spider
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import RELATIONAL
from nlprog.search.linker import link_question
from nlprog.support.process import long_lived


def agreements(example):
    """For each program that one answer finds, whether it also gives the gold query's answers on the copies."""
    graph, answer = link_question(example, RELATIONAL), example.answer
    routes = explore(graph, RelationAnswer(answer.rows, answer.ordered, answer.width), SearchConfig())
    programs = map(graph.program, routes)
    return [Outcome(p, example.table, interpret(p, example.table), answer).is_right for p in programs]


def test_the_memory_holds_a_program_that_agrees_with_the_gold_query(benchmark_file):
    """On every sixth training question whose database has rows."""
    with long_lived():
        memories = list(map(agreements, Spider(benchmark_file("spider.zip"), copies=COPIES).load("fit")[::6]))
    held, first = fmean(map(any, memories)), fmean(any(memory[:1]) for memory in memories)
    print(f"\nOf {len(memories):,} memories, {held:.1%} hold such a program, and {first:.1%} start with one.")
    assert held >= 0.82
