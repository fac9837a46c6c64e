"""How much of a split the search solves, and how much it would solve by luck."""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from executors.matching import Answer
from executors.table import Table
from nlprog.data.dataset import Dataset, Example
from nlprog.heap import long_lived
from nlprog.progress import progress
from nlprog.search.exploration import SearchConfig, explore


class Coverage(NamedTuple):
    questions: int
    coverage: float
    decoy_coverage: float
    """Coverage when a question is given a different answer, that of another question on its table."""
    decoys: int
    """How many questions have such a neighbour: the denominator of `decoy_coverage`."""
    programs_per_question: float
    cpu_seconds: float
    """For linking and search, without the decoys."""

    def __str__(self) -> str:
        decoys = f"{self.decoy_coverage:.1%} of {self.decoys:,}" if self.decoys else "needs two answers on one table"
        return (
            f"coverage {self.coverage:.1%} of {self.questions:,} questions, in {self.cpu_seconds:.1f} CPU-seconds\n"
            f"decoy coverage {decoys}\n"
            f"programs per question {self.programs_per_question:.1f}"
        )


def measure_coverage(dataset: Dataset, examples: Sequence[Example], config: SearchConfig) -> Coverage:
    answers: dict[Table, dict[str, Answer]] = {}
    for example in examples:
        answers.setdefault(example.table, {})[repr(example.answer)] = example.answer
    chooser = random.Random(0)
    counts, decoys, seconds = [], [], 0.0
    with long_lived():
        for example in progress(examples, "search"):
            start = time.process_time()
            graph = dataset.graph(example)
            counts.append(len(explore(graph, example.answer, config)))
            seconds += time.process_time() - start
            own = repr(example.answer)
            if others := [answer for key, answer in answers[example.table].items() if key != own]:
                decoys.append(bool(explore(graph, chooser.choice(others), config)))
    return Coverage(
        questions=len(counts),
        coverage=sum(map(bool, counts)) / len(counts),
        decoy_coverage=sum(decoys) / max(len(decoys), 1),
        decoys=len(decoys),
        programs_per_question=sum(counts) / len(counts),
        cpu_seconds=round(seconds, 2),
    )
