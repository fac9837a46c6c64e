"""On demand: python -m pytest -s tests/benchmarks/test_fuzz.py. NLPROG_FUZZ_SECONDS shortens each ten minutes."""

import os
import time
from random import Random

import pytest

from tests.fuzzing import PIECES, check, parse, text_like

SECONDS = float(os.environ.get("NLPROG_FUZZ_SECONDS", 600))


def cost(parser, text):
    def once():
        started = time.process_time()
        parse(parser, text)
        return time.process_time() - started

    return min(once() for _ in range(2))


@pytest.mark.parametrize("parser", PIECES)
def test_no_traceback_and_time_linear_in_length(parser):
    """Ten times the length may take thirty times as long. A quadratic parser would take a hundred."""
    random, ends, cases, slowest = Random(1), time.monotonic() + SECONDS, 0, 0.0
    while time.monotonic() < ends:
        for _ in range(100):
            check(parser, random)
        cases += 400
        unit = text_like(parser, random)
        short, long = (cost(parser, unit * (size // len(unit) + 1)) for size in (3000, 30_000))
        assert long < 30 * short + 0.01, unit
        slowest = max(slowest, long, cost(parser, (unit * 120)[:120]))
    print(f"\n{parser}: {cases:,} texts; the slowest of 30,000 characters took {1000 * slowest:.0f} CPU-ms")
