"""On demand: python -m pytest -s tests/benchmarks/test_language.py

Can the language say what an analyst asks? No model takes part. The questions, their tables and their judge, check.py,
lie beside the folder that NLPROG_TEST_DATA names.
"""

import json
import runpy
from functools import cache
from pathlib import Path

from executors import Program, ProgramError, answer_items, interpret
from executors.files import read_database

PROGRAMS = Path(__file__).with_name("analyst_programs.txt")
TARGET = 130


def programs_by_line():
    lines = (line.partition(" ") for line in PROGRAMS.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {int(number): Program.parse(text) for number, _, text in lines}


def result_of(program, database):
    """In the form of a line of `ask --json`."""
    if program is None:
        return {"declined": "there is no program"}
    try:
        return {"answer": answer_items(interpret(program, database))}
    except ProgramError as error:
        return {"error": str(error)}


def test_an_analyst_s_questions_have_programs(benchmark_file):
    questions = benchmark_file("../analyst/questions.jsonl")
    verdict = runpy.run_path(str(benchmark_file("../check.py")))["verdict"]
    cases, programs = list(map(json.loads, questions.read_text("utf-8").splitlines())), programs_by_line()
    read, misses = cache(read_database), []
    for number, case in enumerate(cases, 1):
        result = result_of(programs.get(number), read(questions.parent / case["table"]))
        if verdict(case, result) != "right":
            misses.append(f"line {number}: {result!s:.200}")
    right = len(cases) - len(misses)
    print("", *misses, f"{right} of {len(cases)} have a program that gives the right answer", sep="\n")
    assert right >= TARGET
