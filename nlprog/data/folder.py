"""Users' own data: a folder of `SPLIT.jsonl` files whose lines name a table, a question and its answer."""

import json
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import msgspec

from executors.errors import AmbiguousDates, InputError
from executors.files import read_database, read_table
from executors.files.database import captioned, is_database
from executors.files.queries import QueryRunner, is_ordered
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.matching import SetAnswer
from executors.matching.answers import as_rows
from executors.matching.relations import RelationAnswer
from executors.tables.database import Database
from executors.tables.table import Table
from nlprog.data.dataset import Asked, Dataset, Example, TaughtAnswer, split_lines, tally
from nlprog.data.questions import question_tokens

A = TypeVar("A", bound=Asked)
_Cell: TypeAlias = str | bool | int | float | None
_Rows: TypeAlias = list[_Cell | list[_Cell]]
_SPLITS = ("train", "dev", "test")


class _Unlabeled(msgspec.Struct):
    table: str
    question: str = ""


class _Line(msgspec.Struct):
    table: str
    question: str
    answer: list[str | bool | float | list[str | float | None]] | str | bool | float
    id: str | int | None = None


class _RelationalLine(msgspec.Struct):
    table: str
    question: str
    answer: _Rows | _Cell = None
    sql: Any = None
    """Beside an answer it is never read, so it may be anything."""
    ordered: bool | None = None
    sketch: str = ""
    id: str | int | None = None

    @property
    def needs_running(self) -> bool:
        return self.answer is None and self.sql is not None


class Folder(Dataset):
    prefers_sketches = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tables: dict[Path, Table] = {}

    @cached_property
    def relational(self) -> bool:
        """Whether a line of train.jsonl, or else of the first split there is, has a database, `sql` or `ordered`."""
        files = [file for split in _SPLITS if (file := self._path / f"{split}.jsonl").is_file()]
        lines = []
        for text in split_lines(files[0].read_bytes(), files[0]) if files else ():
            with suppress(msgspec.DecodeError, ValueError, RecursionError):  # Loading names a bad line.
                lines.append(msgspec.json.decode(text, type=_RelationalLine))
        if any(line.needs_running or line.ordered is not None or line.sketch for line in lines):
            return True
        return any(map(self._is_database, {line.table for line in lines}))

    def has_split(self, split: str) -> bool:
        return split == "train" or (self._path / f"{split}.jsonl").is_file()

    def load(self, split: str) -> list[Example]:
        if not (self._path / f"{split}.jsonl").is_file():
            raise InputError(f"{self._path} has no {split}.jsonl")
        if self.relational:
            with closing(QueryRunner()) as runner:
                examples = self._read(split, lambda text, place: self._relational_example(text, place, runner))
        else:
            examples = self._read(split, self._example)
        if not examples:
            raise InputError(f"{self._path / split}.jsonl holds no questions")
        return examples

    def unlabeled(self) -> list[Asked]:
        def asked(text: str, place: str) -> Asked:
            line = msgspec.json.decode(text, type=_Unlabeled)
            return Asked(place, line.question and _checked(line.question), self._table(line.table))

        return self._read("unlabeled", asked) if self.has_split("unlabeled") else []

    def prediction_line(self, example: Example, program: Program) -> str:
        if not self.relational:
            return super().prediction_line(example, program)
        rows = as_rows(interpret(program, example.table))
        return f"{example.id}\t{json.dumps(rows, ensure_ascii=False)}"

    def score_lines(self, split: str, examples: Sequence[Example], lines: Sequence[str]) -> dict[str, float]:
        """In a relational folder, a line is an id, a tab, and the rows as JSON."""
        if not self.relational:
            return super().score_lines(split, examples, lines)
        answers, verdicts = {example.id: example.answer for example in examples}, dict[str, bool]()
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            key, _, text = line.partition("\t")
            try:
                if key not in answers or key in verdicts:
                    problem = "is predicted twice" if key in verdicts else f"is not the id of a question in {split}"
                    raise InputError(f"{key[:60]!r} {problem}")
                rows = _rows(msgspec.convert(json.loads(text), _Rows))
            except (msgspec.ValidationError, ValueError, RecursionError) as error:
                cause = error if isinstance(error, InputError) else "the id must be followed by a tab and rows as JSON"
                raise InputError(f"line {number} of the predictions: {cause}") from None
            verdicts[key] = answers[key].matches(tuple(rows))
        return tally(sum(verdicts.values()), len(examples))

    def _example(self, text: str, place: str) -> Example:
        try:
            line = msgspec.json.decode(text, type=_Line)
            question, table = _checked(line.question), self._table(line.table)
        except (msgspec.ValidationError, InputError):
            self._refuse_if_relational(text)
            raise
        return Example(_id(line.id, place), question, table, SetAnswer.of(line.answer))

    def _refuse_if_relational(self, text: str) -> None:
        with suppress(msgspec.ValidationError):
            line = msgspec.json.decode(text, type=_RelationalLine)
            if line.needs_running or self._is_database(line.table):
                remedy = 'add "ordered": false to a line of train.jsonl'
                raise InputError(f"sql and databases need a relational folder; {remedy}")

    def _relational_example(self, text: str, place: str, runner: QueryRunner) -> Example:
        line = msgspec.json.decode(text, type=_RelationalLine)
        question, database = _checked(line.question), Database.of(self._table(line.table))
        answer: RelationAnswer
        if line.sketch:
            answer = TaughtAnswer(None if line.answer is None else _rows(line.answer), line.sketch)
        elif line.answer is not None:
            answer = RelationAnswer(_rows(line.answer), line.ordered)
        elif isinstance(line.sql, str):
            rows, width = runner.run(line.sql, self._file(line.table), database)
            answer = RelationAnswer(rows, is_ordered(line.sql) if line.ordered is None else line.ordered, width)
        else:
            raise InputError('it needs an "answer", or the text of a query as "sql"')
        return Example(_id(line.id, place), question, database, answer)

    def _read(self, split: str, parse: Callable[[str, str], A]) -> list[A]:
        file, items = self._path / f"{split}.jsonl", dict[str, A]()
        for number, text in enumerate(split_lines(file.read_bytes(), file), 1):
            if not text.strip():
                continue
            try:
                item = parse(text, f"{file.name}:{number}")
                if items.setdefault(item.id, item) is not item:
                    raise InputError(f"the id {item.id!r} is used twice")
            except AmbiguousDates as error:
                raise InputError(f"{file}, line {number}: {error}; write dates as yyyy-mm-dd") from None
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                raise InputError(f"{file}, line {number}: {error}") from None
        return list(items.values())

    def _file(self, name: str) -> Path:
        return self._path / name.replace("\\", "/")

    def _is_database(self, name: str) -> bool:
        try:
            return is_database(self._file(name))
        except (ValueError, OSError):  # Loading names the line.
            return False

    def _table(self, name: str) -> Table:
        file = self._file(name)
        if file not in self._tables:
            if file.is_dir() and file.samefile(self._path):
                raise InputError("the questions would be read as tables; give the tables a folder of their own")
            self._tables[file] = read_source(file) if self.relational else named(read_table(file), file)
        return self._tables[file]


def read_source(path: Path) -> Database:
    return Database.of(named(read_database(path), path))


def named(table: Table, path: Path) -> Table:
    return captioned(table, path.name.partition(".")[0])


def _id(given: str | int | None, place: str) -> str:
    return place if given is None else " ".join(str(given).split())


def _rows(answer: _Rows | _Cell) -> list[tuple[Any, ...]]:
    rows = list(map(tuple, as_rows(answer)))
    if len(set(map(len, rows))) > 1 or () in rows:
        raise InputError("every row must have the same number of cells, and at least one")
    return rows


def _checked(question: str) -> str:
    question_tokens(unicodedata.normalize("NFC", question))
    return question
