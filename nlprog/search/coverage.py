"""How much of a split the search solves, and how much it would solve by luck."""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from executors.matching import Answer
from executors.tables.table import Table
from nlprog.data.dataset import Example
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question
from nlprog.support.process import long_lived
from nlprog.support.progress import progress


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


class Trial(NamedTuple):
    example: Example
    decoy: Answer | None


class Outcome(NamedTuple):
    programs: int
    decoy_solved: bool | None
    cpu_seconds: float


def plan_trials(examples: Sequence[Example]) -> list[Trial]:
    answers: dict[Table, dict[str, Answer]] = {}
    for example in examples:
        answers.setdefault(example.table, {})[repr(example.answer)] = example.answer
    chooser, trials = random.Random(0), []
    for example in examples:
        true_key = repr(example.answer)
        others = [answer for key, answer in answers[example.table].items() if key != true_key]
        trials.append(Trial(example, chooser.choice(others) if others else None))
    return trials


def run_trials(trials: Sequence[Trial], grammar: Grammar, config: SearchConfig) -> list[Outcome]:
    outcomes = []
    with long_lived():
        for example, decoy in progress(trials, "search"):
            start = time.process_time()
            graph = link_question(example, grammar)
            programs, seconds = len(explore(graph, example.answer, config)), time.process_time() - start
            outcomes.append(Outcome(programs, bool(explore(graph, decoy, config)) if decoy else None, seconds))
    return outcomes


def sum_up(outcomes: Sequence[Outcome]) -> Coverage:
    decoys = [outcome.decoy_solved for outcome in outcomes if outcome.decoy_solved is not None]
    return Coverage(
        questions=len(outcomes),
        coverage=sum(bool(outcome.programs) for outcome in outcomes) / len(outcomes),
        decoy_coverage=sum(decoys) / max(len(decoys), 1),
        decoys=len(decoys),
        programs_per_question=sum(outcome.programs for outcome in outcomes) / len(outcomes),
        cpu_seconds=round(sum(outcome.cpu_seconds for outcome in outcomes), 2),
    )
