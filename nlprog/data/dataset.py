"""What the trainer and the commands need from a dataset."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from executors.errors import InputError
from executors.language.interpreter import interpret
from executors.language.operator import Operator
from executors.language.program import Program
from executors.matching import Answer, SetAnswer
from executors.matching.relations import RelationAnswer
from executors.tables.table import Table
from executors.values.printing import render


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


class TaughtAnswer(RelationAnswer):
    """That of a question which was written with its sketch. In training, only that sketch is right."""

    def __init__(self, rows: Sequence[Sequence[object]] | None, sketch: str) -> None:
        """A question that is to be declined has no rows, and no result matches it."""
        super().__init__([("declined",), ("declined",)] if rows is None else rows)
        self.sketch = sketch

    def __repr__(self) -> str:
        return f"{super().__repr__()} {self.sketch}"


class Dataset(ABC):
    """By default, answers are judged and prediction files are laid out as WikiTableQuestions does it."""

    operators: Sequence[Operator] = ()
    """Those that its programs may use, if not all. This and the next three are fields of its `Grammar`."""
    max_row_steps = 3
    plain_select = False
    prefers_sketches = False
    core_actions = False
    """Whether a new model can do without the actions for an analyst's questions."""
    training_split, tuning_split = "train", "dev"
    """What a run learns from, and what it is evaluated on as it goes."""

    @property
    def relational(self) -> bool:
        """Whether its tables are databases and its answers relations, so that its programs are relational."""
        return False

    @abstractmethod
    def load(self, split: str) -> list[Example]: ...

    def has_split(self, split: str) -> bool:
        return True

    def unlabeled(self) -> list[Asked]:
        """Questions without answers. A table without questions has the question ""."""
        return []

    def prediction_line(self, example: Example, program: Program) -> str:
        values = (value for value in interpret(program, example.table) if value not in (None, (None,)))
        items = dict.fromkeys(map(render, values))
        return "\t".join([example.id, *(" ".join(item.split()) for item in items)])

    def is_right(self, example: Example, program: Program) -> bool:
        """The verdict that `score` counts."""
        return bool(self.score("", [example], [program])["correct"])

    def verdicts(self, examples: Sequence[Example], programs: Sequence[Program]) -> list[bool]:
        return list(map(self.is_right, examples, programs))

    def score_file(self, split: str, lines: Sequence[str]) -> dict[str, float]:
        return self.score_lines(split, self.load(split), lines)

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
            verdicts[key] = cast(SetAnswer, answers[key]).matches_text(items)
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
