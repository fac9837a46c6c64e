"""The packaged model's figures, or those of the model that NLPROG_TEST_MODEL names. Run with -s to see them."""

import json
import os
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path
from statistics import fmean, median

import pytest
from pyarrow import csv

import nlprog
from executors import SetAnswer
from nlprog.data.wtq import WikiTableQuestions
from nlprog.linking.links import LinkKind
from nlprog.search.deletion import without_named_rows
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question
from nlprog.speed.asking import sales

MODEL = os.environ.get("NLPROG_TEST_MODEL", "packaged")
LONG = """
import json, resource, sys, time, nlprog
from nlprog.speed.asking import QUESTIONS
model, seconds = nlprog.load(sys.argv[2], device="cpu"), [time.process_time()]
table = nlprog.read(sys.argv[1])
seconds.append(time.process_time())
answers = [(model.ask(table, question).answer, seconds.append(time.process_time()))[0] for question in QUESTIONS]
print(json.dumps([answers[0], [b - a for a, b in zip(seconds, seconds[1:])], resource.getrusage(0).ru_maxrss / 1e6]))
"""


def test_ordinary_questions():
    folder, model = Path(__file__).parents[1] / "ordinary", nlprog.load(MODEL, device="cpu")
    lines = [json.loads(line) for line in (folder / "dev.jsonl").read_text("utf-8").splitlines()]
    tables = {name: nlprog.read(folder / name) for name in {line["table"] for line in lines}}
    right, seconds = [], []
    for line in lines:
        start = time.process_time()
        answer = model.ask(tables[line["table"]], line["question"]).answer
        seconds.append(time.process_time() - start)
        right.append(SetAnswer.of(line["answer"]).matches(tuple(a if isinstance(a, str) else tuple(a) for a in answer)))
    print(f"\n{sum(right)} of {len(right)} right; median {1000 * median(seconds):.1f} CPU-ms")
    assert fmean(right) >= 0.85


def test_lookups_with_their_rows_deleted(benchmark_file):
    dataset, model = WikiTableQuestions(benchmark_file("WikiTableQuestions.zip")), nlprog.load(MODEL, device="cpu")

    def answers(examples):
        found = {}
        for table, own in groupby(sorted(examples, key=lambda e: id(e.table)), lambda e: e.table):
            source = nlprog.read(table, day_first=False)
            for example in own:
                try:
                    found[example.id] = model.ask(source, example.question).answer
                except nlprog.InputError:
                    found[example.id] = ["refused"]
        return found

    dev = dataset.load("dev")
    intact = {key: not answer for key, answer in answers(dev).items()}
    print(f"\nno match for {fmean(intact.values()):.2%} of all {len(dev):,} intact questions")
    for name, loosest in (("a whole cell", LinkKind.EQUAL_VALUE), ("any word of a cell", LinkKind.WORD)):
        deletions = filter(
            None, (without_named_rows(example, link_question(example, Grammar.of(dataset)), loosest) for example in dev)
        )
        found = answers([deletion for deletion in deletions if not deletion.answer.items])
        empty, zero = (fmean(answer == wanted for answer in found.values()) for wanted in ([], ["0"]))
        before = fmean(intact[key] for key in found)
        print(f"{len(found)} lookups of {name}: no match for {empty:.1%}, 0 for {zero:.1%}; intact, {before:.1%}")
        assert empty > 0.7 and before <= 0.02


@pytest.mark.parametrize("rows", [100_000, 1_000_000])
def test_long_tables(rows, tmp_path):
    frame = sales(rows, columns=20)
    csv.write_csv(frame, tmp_path / "long.csv")
    expected = float(frame["amount"][-1].as_py().strip("$").replace(",", ""))
    del frame
    output = subprocess.run([sys.executable, "-c", LONG, tmp_path / "long.csv", MODEL], capture_output=True, check=True)
    (answer,), (loading, *asking), memory = json.loads(output.stdout)
    print(
        f"\n{rows:,} rows: {loading:.1f} CPU-s to load, {memory:.1f} GB; "
        f"median {median(asking):.2f} and at most {max(asking):.2f} to ask"
    )
    assert float(answer) == expected
