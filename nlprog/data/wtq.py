"""WikiTableQuestions (Pasupat and Liang 2015), with MAPO's splits."""

import re
from functools import cache
from pathlib import Path

from executors.errors import InputError
from executors.matching import SetAnswer
from executors.tables.table import Table
from nlprog.data.archive import Archive, download
from nlprog.data.dataset import Dataset, Example, split_lines

SPLITS = {"train": "random-split-1-train", "dev": "random-split-1-dev", "test": "pristine-unseen-tables"}
_ESCAPES = {"n": "\n", "p": "|", "\\": "\\"}


class WikiTableQuestions(Dataset):
    def __init__(self, path: Path | None) -> None:
        self._archive = Archive(path or download("wtq"), (".tsv", ".tagged"))
        self._root = self._archive.folder_of(f"data/{SPLITS['train']}.tsv")

    def load(self, split: str) -> list[Example]:
        name = SPLITS.get(split, split.removesuffix(".tsv"))
        canonical = self._canonical_answers(name)
        table = cache(self._table)
        return [
            Example(key, _unescape(question), table(context), SetAnswer(_items(answer), canonical.get(key)))
            for key, question, context, answer in self._fields(
                f"data/{name}.tsv", "id", "utterance", "context", "targetValue"
            )
        ]

    def _canonical_answers(self, name: str) -> dict[str, list[str]]:
        """The official canonical answers of a test split. Train and dev always derive theirs, tagged files or not."""
        tagged = f"tagged/data/{name}.tagged"
        if not name.startswith("pristine") or self._root + tagged not in self._archive:
            return {}
        return {key: _items(canon) for key, canon in self._fields(tagged, "id", "targetCanon")}

    def _table(self, context: str) -> Table:
        header, *rows = ([_unescape(cell) for cell in row] for row in self._rows(context.removesuffix("csv") + "tsv"))
        return Table(header, rows)

    def _fields(self, name: str, *fields: str) -> list[list[str]]:
        header, *rows = self._rows(name)
        if not rows or not set(fields) <= set(header) or any(len(row) != len(header) for row in rows):
            raise InputError(f"{name} must have questions, each with the columns {', '.join(fields)}")
        return [[row[header.index(field)] for field in fields] for row in rows]

    def _rows(self, name: str) -> list[list[str]]:
        return [line.split("\t") for line in split_lines(self._archive.read(self._root + name), name) if line] or [[]]


def _unescape(field: str) -> str:
    return re.sub(r"\\([np\\])", lambda match: _ESCAPES[match[1]], field) if "\\" in field else field


def _items(field: str) -> list[str]:
    return [_unescape(item) for item in field.split("|")]
