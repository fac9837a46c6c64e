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
        result = model.ask(tables[line["table"]], line["question"])
        answer = ["declined"] if result.declined else result.answer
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
                (result,) = model.ask_many(source, [example.question])
                found[example.id] = ["declined"] if result.declined else result.answer
        return found

    dev = dataset.load("dev")
    deletions = (without_named_rows(e, link_question(e, Grammar.of(dataset)), LinkKind.WORD) for e in dev)
    found = answers([deletion for deletion in deletions if deletion and not deletion.answer.items])
    intact = answers([example for example in dev if example.id in found])
    shares = {}
    for name, results in (("deleted", found), ("intact", intact)):
        shares[name] = [fmean(answer == kind for answer in results.values()) for kind in ([], ["0"], ["declined"])]
        print(
            "\n{} {} lookups: no match for {:.1%}, 0 for {:.1%}, {:.1%} declined".format(
                len(found), name, *shares[name]
            )
        )
    assert sum(shares["deleted"]) > 0.7 and shares["intact"][0] <= 0.05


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
