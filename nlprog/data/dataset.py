"""What the trainer and the commands need from a dataset."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from executors.errors import InputError
from executors.interpreter import interpret
from executors.matching import Answer
from executors.program import Program
from executors.table import Table
from executors.values import render
from nlprog.search.excerpt import excerpt
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph

_MAX_COLUMNS = 240
"""About as many as an encoder can read. A wider table is narrowed to the columns that its question is about."""


@dataclass(frozen=True, slots=True)
class Asked:
    """A question about a table."""

    id: str
    question: str
    table: Table


@dataclass(frozen=True, slots=True)
class Example(Asked):
    answer: Answer

    def is_answered_by(self, program: Program) -> bool:
        return self.answer.matches(interpret(program, self.table))


@dataclass(frozen=True)
class Linker:
    """Makes a question's graph. Unlike a dataset, it is small enough to send to another process."""

    grammar: Grammar

    def __call__(self, asked: Asked) -> Graph:
        try:
            table = excerpt(asked.table, asked.question, max_rows=asked.table.size, max_columns=_MAX_COLUMNS)
            return Graph(asked.question, table, self.grammar)
        except InputError as error:
            raise InputError(f"{asked.id}: {error}") from None


class Dataset(ABC):
    """By default, answers are judged and prediction files are laid out as WikiTableQuestions does it."""

    grammar = Grammar()

    @abstractmethod
    def load(self, split: str) -> list[Example]: ...

    def has_split(self, split: str) -> bool:
        return True

    def unlabeled(self) -> list[Asked]:
        """Questions without answers. A table without questions has the question ""."""
        return []

    @property
    def graph(self) -> Linker:
        return Linker(self.grammar)

    def prediction_line(self, example: Example, program: Program) -> str:
        items = dict.fromkeys(render(value) for value in interpret(program, example.table) if value is not None)
        return "\t".join([example.id, *(" ".join(item.split()) for item in items)])

    def score_lines(self, split: str, examples: Sequence[Example], lines: Sequence[str]) -> dict[str, float]:
        """Score the lines of a prediction file. A question without a line counts as wrong."""
        answers = {example.id: example.answer for example in examples}
        verdicts: dict[str, bool] = {}
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            key, *items = line.split("\t")
            if key not in answers or key in verdicts:
                problem = "is predicted twice" if key in verdicts else f"is not the id of a question in {split}"
                raise InputError(f"line {number} of the predictions: {key[:60]!r} {problem}")
            verdicts[key] = answers[key].matches(tuple(items))
        return tally(sum(verdicts.values()), len(examples))

    def describe(self, scores: dict[str, float]) -> str:
        return f"accuracy {scores['accuracy']:.2%} ({scores['correct']:,} of {scores['total']:,})"

    def score(self, split: str, examples: Sequence[Example], programs: Sequence[Program]) -> dict[str, float]:
        """Score programs by way of their prediction lines, so that a model and its file always score the same."""
        return self.score_lines(split, examples, list(map(self.prediction_line, examples, programs)))


def tally(correct: int, total: int) -> dict[str, float]:
    return {"correct": correct, "total": total, "accuracy": correct / total}


def split_lines(content: bytes, name: str | Path) -> list[str]:
    """The lines of a UTF-8 file. Only line feeds and carriage returns end one: cells hold the other separators."""
    try:
        return [line.decode("utf-8-sig") for line in content.splitlines()]
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None
