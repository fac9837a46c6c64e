"""Spider (Yu et al. 2018). A gold query is run for its answer, and nothing else of it leaves this file."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import groupby
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

import msgspec

from executors.errors import InputError
from executors.language.program import Program
from executors.matching.relations import RelationAnswer
from executors.sql import to_sql
from executors.tables.database import Database
from nlprog.data.archive import Archive
from nlprog.data.dataset import Dataset, Example, tally
from nlprog.data.spider_databases import Schema, read_database, resampled
from nlprog.data.spider_engine import Engine, is_same_result
from nlprog.support.progress import progress

T = TypeVar("T")
SPLITS = ("train", "dev", "fit", "held-out")
"""`held-out` is 11 of train's databases. `fit` is the questions on the others that have an answer to learn from."""
COPIES = 4
_FILES = {"train": ("train_spider.json", "train_others.json"), "dev": ("dev.json",)}
_NO_ANSWER = [("the gold query does not run",)]


class _Line(msgspec.Struct):
    db_id: str
    question: str
    query: str


class _Gold(NamedTuple):
    id: str
    database: str
    question: str
    query: str

    @property
    def ordered(self) -> bool:
        return "order by" in self.query.lower()


class Spider(Dataset):
    core_actions = True
    training_split, tuning_split = "fit", "held-out"

    def __init__(self, path: Path | None, *, copies: int = 0) -> None:
        """With `copies`, each training question also has its answers on that many resampled databases."""
        if path is None:
            raise InputError("download Spider from https://yale-lily.github.io/spider, and pass it with --data")
        self._archive, self._copies = Archive(path, (".json", ".sqlite")), copies
        self._root = self._archive.folder_of("train_spider.json")
        self._files: dict[str, list[_Gold]] = {}

    @property
    def relational(self) -> bool:
        return True

    def has_split(self, split: str) -> bool:
        return bool(self._golds(split))

    def load(self, split: str) -> list[Example]:
        golds, examples = self._golds(split), dict[str, Example]()
        for name, asked in progress(list(_by_database(golds)), f"read {split}"):
            examples |= self._examples(name, asked, self._copies if split in ("train", "fit") else 0)
        found = [examples[gold.id] for gold in golds]
        return list(filter(_teaches, found)) if split == "fit" else found

    def prediction_line(self, example: Example, program: Program) -> str:
        return to_sql(program, example.table, "sqlite").replace("\n", " ").replace("\r", " ").replace("\t", " ")

    def verdicts(self, examples: Sequence[Example], programs: Sequence[Program]) -> list[bool]:
        return self._verdicts(self._golds_of(examples), list(map(self.prediction_line, examples, programs)))

    def score_lines(self, split: str, examples: Sequence[Example], lines: Sequence[str]) -> dict[str, float]:
        return tally(sum(self._verdicts(self._golds_of(examples), lines)), len(examples))

    def score_file(self, split: str, lines: Sequence[str]) -> dict[str, float]:
        """A line is a SQLite query, in the order of the questions. One that is missing or fails is wrong."""
        golds = self._golds_of(self.load(split)) if split == "fit" else self._golds(split)
        if any(map(str.strip, lines[len(golds) :])):
            raise InputError(f"there are {len(lines):,} predictions, but {split} has {len(golds):,} questions")
        return tally(sum(self._verdicts(golds, lines)), len(golds))

    def describe(self, scores: dict[str, float]) -> str:
        return f"execution {super().describe(scores)}"

    def _examples(self, name: str, golds: list[_Gold], copies: int) -> dict[str, Example]:
        if name not in self._schemas:
            raise InputError(f"tables.json does not describe the database {name}")
        schema, random = self._schemas[name], Random(name)
        with closing(self._engine(name)) as engine:
            database, answers = read_database(schema, engine), _answers(golds, engine)
            for _ in range(copies):
                with closing(resampled(schema, engine, database, random)) as other:
                    copy = read_database(schema, other, database)
                    for query, answer in _answers(golds, other).items():
                        answers[query].copies = [*answers[query].copies, (copy, answer)]
        return {gold.id: Example(gold.id, gold.question, database, answers[gold.query]) for gold in golds}

    def _verdicts(self, golds: list[_Gold], lines: Sequence[str]) -> list[bool]:
        predicted, right = dict(zip(golds, lines, strict=False)), set()
        for name, asked in _by_database(list(predicted)):
            with closing(self._engine(name)) as engine:
                for gold in asked:
                    expected, found = engine.run(gold.query), engine.run(predicted[gold].partition("\t")[0])
                    if None not in (expected, found) and is_same_result(
                        expected or [], found or [], ordered=gold.ordered
                    ):
                        right.add(gold)
        return [gold in right for gold in golds]

    def _engine(self, name: str) -> Engine:
        return Engine(self._archive.read(f"{self._root}database/{name}/{name}.sqlite"))

    @cached_property
    def _schemas(self) -> dict[str, Schema]:
        return {schema.db_id: schema for schema in self._read("tables.json", Schema)}

    def _golds(self, split: str) -> list[_Gold]:
        if split not in SPLITS:
            raise InputError(f"Spider's splits are {', '.join(SPLITS)}")
        source = "dev" if split == "dev" else "train"
        if source not in self._files:
            lines = enumerate(line for name in _FILES[source] for line in self._read(name, _Line))
            self._files[source] = [_Gold(f"{source}-{i}", line.db_id, line.question, line.query) for i, line in lines]
        golds = self._files[source]
        if split == source:
            return golds
        return [gold for gold in golds if _is_held_out(gold.database) == (split == "held-out")]

    def _golds_of(self, examples: Sequence[Example]) -> list[_Gold]:
        splits = {example.id.partition("-")[0] for example in examples}
        by_id = {gold.id: gold for split in splits for gold in self._golds(split)}
        return [by_id[example.id] for example in examples]

    def _read(self, name: str, type_: type[T]) -> list[T]:
        try:
            return msgspec.json.decode(self._archive.read(self._root + name), type=list[type_])  # type: ignore[valid-type]
        except msgspec.DecodeError as error:
            raise InputError(f"{name} is not in Spider's format: {error}") from None


def _is_held_out(database: str) -> bool:
    return zlib.crc32(database.encode()) % 10 == 8


def _by_database(golds: list[_Gold]) -> Iterator[tuple[str, list[_Gold]]]:
    ordered = sorted(golds, key=lambda gold: gold.database)
    return ((name, list(group)) for name, group in groupby(ordered, lambda gold: gold.database))


def _answers(golds: list[_Gold], engine: Engine) -> dict[str, RelationAnswer]:
    answers = {}
    for gold in {gold.query: gold for gold in golds}.values():
        rows, width = engine.result(gold.query) or (_NO_ANSWER, 1)
        answers[gold.query] = RelationAnswer(rows, gold.ordered, width)
    return answers


def _teaches(example: Example) -> bool:
    """On a database without rows, nearly every program gives the answer."""
    return any(table.size for table in Database.of(example.table).tables.values())
