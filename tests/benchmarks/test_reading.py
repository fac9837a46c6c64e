"""On demand: python -m pytest -s tests/benchmarks/test_reading.py"""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nlprog
from executors.matching.answers import RowsAnswer, as_rows

FOLDER = Path(__file__).parents[1] / "readings"


def verdict(model, case):
    answer, is_declined = [], True
    with suppress(nlprog.InputError):
        result = model.ask(FOLDER / case["table"], case["question"])
        answer, is_declined = result.answer, result.declined
    if is_declined:
        return "right" if case.get("may_decline") else "declined"
    if case.get("exact"):
        return "right" if sorted(answer) == sorted(case["answer"]) else "wrong"
    return "right" if RowsAnswer(as_rows(case["answer"])).matches(answer) else "wrong"


def test_questions_that_turn_on_how_a_file_is_read():
    model = nlprog.load(device="cpu")
    cases = list(map(json.loads, (FOLDER / "questions.jsonl").read_text("utf-8").splitlines()))
    verdicts = [verdict(model, case) for case in cases]
    misses = (f"{found}: {case['table']}" for case, found in zip(cases, verdicts, strict=True) if found != "right")
    print("", *misses, dict(Counter(verdicts)), sep="\n")
    assert verdicts.count("right") >= 0.9 * len(cases)
