"""Users' own data: a folder of `SPLIT.jsonl` files whose lines name a table, a question and its answer."""

import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from executors.errors import AmbiguousDates, InputError
from executors.files import read_table
from executors.matching import SetAnswer
from executors.tables.table import Table
from nlprog.data.dataset import Asked, Dataset, Example, split_lines
from nlprog.data.questions import question_tokens

A = TypeVar("A", bound=Asked)


class _Unlabeled(msgspec.Struct):
    table: str
    question: str = ""


class _Line(msgspec.Struct):
    table: str
    question: str
    answer: list[str | bool | float | list[str | float | None]] | str | bool | float
    id: str | int | None = None


class Folder(Dataset):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._tables: dict[Path, Table] = {}

    def has_split(self, split: str) -> bool:
        return split == "train" or (self._path / f"{split}.jsonl").is_file()

    def load(self, split: str) -> list[Example]:
        def example(text: str, place: str) -> Example:
            line = msgspec.json.decode(text, type=_Line)
            key = place if line.id is None else " ".join(str(line.id).split())
            return Example(key, _checked(line.question), self._table(line.table), SetAnswer.of(line.answer))

        if not (self._path / f"{split}.jsonl").is_file():
            raise InputError(f"{self._path} has no {split}.jsonl")
        if not (examples := self._read(split, example)):
            raise InputError(f"{self._path / split}.jsonl holds no questions")
        return examples

    def unlabeled(self) -> list[Asked]:
        def asked(text: str, place: str) -> Asked:
            line = msgspec.json.decode(text, type=_Unlabeled)
            return Asked(place, line.question and _checked(line.question), self._table(line.table))

        return self._read("unlabeled", asked) if self.has_split("unlabeled") else []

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

    def _table(self, path: str) -> Table:
        file = self._path / path.replace("\\", "/")
        return self._tables.get(file) or self._tables.setdefault(file, read_table(file))


def _checked(question: str) -> str:
    question_tokens(unicodedata.normalize("NFC", question))
    return question
