"""On demand: python -m pytest -s tests/benchmarks"""

import time
from random import Random

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executors import Program, ProgramError, interpret
from executors.language.operator import OPERATORS
from executors.sql import DuckDBExecutor
from nlprog.data.catalog import open_dataset
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question
from nlprog.support.process import long_lived
from tests.engines import agrees
from tests.generated_databases import random_database
from tests.generated_programs import random_relational_program
from tests.strategies import any_tables, random_program, same_result


@pytest.fixture(scope="module")
def dev_memory(benchmark_file):
    """Every program that the search remembers for WTQ dev, with its table."""
    dataset = open_dataset("wtq", benchmark_file("WikiTableQuestions.zip"))
    with long_lived():
        graphs = [(link_question(example, Grammar.of(dataset)), example.answer) for example in dataset.load("dev")]
        pairs = [(g.program(route), g.table) for g, answer in graphs for route in explore(g, answer, SearchConfig())]
    return sorted(pairs, key=lambda pair: id(pair[1]))


def test_interpreter_speed(dev_memory):
    """Tables keep their types and indexes from run to run. No program's result is kept."""
    with long_lived():
        pairs = [(Program.parse(str(program)), table) for program, table in dev_memory]
    start = time.process_time()
    results = [interpret(program, table) for _ in range(5) for program, table in pairs]
    print(f"\ninterpreter: {len(results) / (time.process_time() - start):,.0f} programs per CPU-second")
    assert results[: len(pairs)] == results[-len(pairs) :]


def test_duckdb_agrees_on_wtq_devs_memory(dev_memory):
    duck, start = DuckDBExecutor(), time.process_time()
    differing = [str(p) for p, table in dev_memory if not same_result(duck(p, table), interpret(p, table), table)]
    print(
        f"\nDuckDB: {len(dev_memory):,} programs, {len(dev_memory) / (time.process_time() - start):,.0f} per CPU-second"
    )
    assert differing == []


def test_duckdb_agrees_on_100_000_generated_cases():
    duck, differing, cases = DuckDBExecutor(), [], [0]

    @settings(max_examples=100_000 // len(OPERATORS) + 1)
    @given(any_tables(), st.randoms(use_true_random=True))
    def compare(table, random):
        for name in OPERATORS:
            program = random_program(random, table, name)
            cases[0] += 1
            if not same_result(duck(program, table), interpret(program, table), table):
                differing.append((str(program), {column.name: column.cells for column in table.columns}))

    compare()
    print(f"\n{cases[0]:,} generated cases", *differing, sep="\n")
    assert differing == []
    assert cases[0] >= 100_000


@pytest.mark.parametrize("part", range(10))
def test_duckdb_agrees_on_100_000_relational_cases(part):
    """Each part is 200 databases, with 50 programs on each. A database's seed gives the same cases again."""
    duck, differing = DuckDBExecutor(), []
    for seed in range(200 * part, 200 * (part + 1)):
        random = Random(seed)
        database = random_database(random)
        for program in (random_relational_program(random, database) for _ in range(50)):
            try:
                if not agrees(duck(program, database), program, database):
                    differing.append(f"seed {seed}: {program}")
            except (duckdb.Error, ProgramError) as error:
                differing.append(f"seed {seed}: {program}: {error}")
    print(f"\n10,000 relational cases, {len(differing)} disagreements", *differing, sep="\n")
    assert differing == []
