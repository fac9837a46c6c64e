"""Spider (Yu et al. 2018): its prediction files, scored by its official execution accuracy."""

from collections.abc import Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

import msgspec

from executors.errors import InputError
from nlprog.data.archive import Archive
from nlprog.data.dataset import Dataset, Example, tally
from nlprog.data.spider_engine import Engine, is_same_result

SPLITS = {"train": ("train_spider.json", "train_others.json"), "dev": ("dev.json",)}


class _Line(msgspec.Struct):
    db_id: str
    query: str


class Spider(Dataset):
    def __init__(self, path: Path | None) -> None:
        if path is None:
            raise InputError("download Spider from https://yale-lily.github.io/spider, and pass it with --data")
        self._archive = Archive(path, (".json", ".sqlite"))
        self._root = self._archive.folder_of("train_spider.json")

    def load(self, split: str) -> list[Example]:
        raise InputError("Spider's questions span several tables, and a program reads one; only --score works on it")

    def score_file(self, split: str, lines: Sequence[str]) -> dict[str, float]:
        """A line is a SQLite query, in the order of the questions. One that is missing or fails is wrong."""
        golds = self._questions(split)
        if any(map(str.strip, lines[len(golds) :])):
            raise InputError(f"there are {len(lines):,} predictions, but {split} has {len(golds):,} questions")
        pairs = sorted(zip(golds, lines, strict=False), key=lambda pair: pair[0].db_id)
        correct = 0
        for name, group in groupby(pairs, lambda pair: pair[0].db_id):
            with closing(Engine(self._archive.read(f"{self._root}database/{name}/{name}.sqlite"))) as engine:
                for gold, line in group:
                    expected, found = engine.run(gold.query), engine.run(line.partition("\t")[0])
                    if expected is not None and found is not None:
                        correct += is_same_result(expected, found, ordered="order by" in gold.query.lower())
        return tally(correct, len(golds))

    def describe(self, scores: dict[str, float]) -> str:
        return f"execution {super().describe(scores)}"

    def _questions(self, split: str) -> list[_Line]:
        if split not in SPLITS:
            raise InputError(f"Spider's splits are {' and '.join(SPLITS)}")
        try:
            files = (self._archive.read(self._root + name) for name in SPLITS[split])
            return [line for content in files for line in msgspec.json.decode(content, type=list[_Line])]
        except msgspec.DecodeError as error:
            raise InputError(f"{split} is not in Spider's format: {error}") from None
