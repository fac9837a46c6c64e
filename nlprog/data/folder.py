"""Users' own data: a folder of `SPLIT.jsonl` files whose lines name a CSV table, a question and its answer."""

from functools import cache
from pathlib import Path

import msgspec

from executors.errors import InputError
from executors.files import read_table
from executors.matching import SetAnswer
from nlprog.data.dataset import Dataset, Example, split_lines


class _Line(msgspec.Struct):
    table: str
    question: str
    answer: list[str | bool | float | list[str | float | None]] | str | bool | float
    id: str | int | None = None


class Folder(Dataset):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._read_table = cache(read_table)

    def has_split(self, split: str) -> bool:
        return split == "train" or (self._path / f"{split}.jsonl").is_file()

    def load(self, split: str) -> list[Example]:
        file = self._path / f"{split}.jsonl"
        if not file.is_file():
            raise InputError(f"{self._path} has no {file.name}")
        examples: dict[str, Example] = {}
        for number, text in enumerate(split_lines(file.read_bytes(), file), 1):
            if not text.strip():
                continue
            try:
                example = self._example(msgspec.json.decode(text, type=_Line), f"{file.name}:{number}")
                if examples.setdefault(example.id, example) is not example:
                    raise InputError(f"the id {example.id!r} is used twice")
            except (ValueError, RecursionError) as error:
                raise InputError(f"{file}, line {number}: {error}") from None
        if not examples:
            raise InputError(f"{file} holds no questions")
        return list(examples.values())

    def _example(self, line: _Line, place: str) -> Example:
        table = self._read_table(self._path / line.table.replace("\\", "/"))
        answer = SetAnswer.of(line.answer)
        return Example(place if line.id is None else " ".join(str(line.id).split()), line.question, table, answer)
