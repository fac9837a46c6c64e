"""Write the everyday questions as a data folder: python -m tools.everyday FOLDER [COPIES]

Each subject's first copy is as written. The others have other headers and wording, and lack a column and a name.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from executors import interpret
from executors.errors import InputError, ProgramError
from executors.matching.answers import as_rows
from executors.tables.database import LONE_TABLE
from executors.values.text import words
from nlprog.answering.respelling import respelled
from nlprog.data.folder import read_source
from nlprog.linking.catalog import plain_name
from nlprog.search.grammar import EVERYDAY
from nlprog.search.graph import Route
from nlprog.search.relational.graph import SketchGraph
from nlprog.support.process import long_lived
from tools.everyday.conditions import Absent, Unreachable
from tools.everyday.notation import Dropped, Reader
from tools.everyday.subjects import Field, Subject, draw, read_subjects, write
from tools.everyday.variety import PLAIN_FILE_NAMES, restyled, retyped, with_other_values

SOURCE = Path(__file__).parents[2] / "datasets" / "everyday"
COPIES = 2


class Copy:
    """One drawing of a subject's tables, in `folder`."""

    def __init__(self, subject: Subject, number: int, folder: Path) -> None:
        self._subject, self._is_varied, self._random = subject, number > 0, Random(f"{subject.name} {number}")
        self.failures: list[tuple[str, str, str]] = []
        """The questions that cannot be taught, each with its query and the cause."""
        random, cells = self._random, draw(subject, self._random)
        is_lone, name = len(subject.tables) == 1, subject.tables[0]
        self._headers = {field: field.name for field in subject.fields}
        if self._is_varied:
            self._headers = restyled(subject.fields, random)
            name = random.choice(PLAIN_FILE_NAMES) if random.random() < 0.4 else name
            cells = _thinned(cells, random)
        self._path = write(cells, self._headers.__getitem__, folder / "tables" / f"{subject.name}-{number}", name)
        self._database, self._name = read_source(self._path), self._path.relative_to(folder).as_posix()
        self._columns: dict[str, tuple[str, str] | None] = {}
        for field in subject.fields:
            place = (LONE_TABLE if is_lone else field.table, self._headers[field]) if field in cells else None
            self._columns |= {f"{field.table}.{field.name}": place} | ({field.name: place} if is_lone else {})

    def lines(self) -> Iterator[dict[str, Any]]:
        for written, meant in self._subject.questions:
            question, query = written, meant
            if self._is_varied:
                question, query = with_other_values(question, query, self._subject.fields, self._random)
                question = retyped(question, self._random)
            try:
                yield self._line(respelled(question, self._database), query)
            except (Unreachable, InputError, ProgramError) as error:
                self.failures.append((written, meant, str(error)))

    def _line(self, question: str, query: str) -> dict[str, Any]:
        graph = SketchGraph(question, self._database, EVERYDAY)
        route = self._route(graph, query)
        line = {"table": self._name, "question": question, "sketch": " | ".join(map(graph.text_of, route))}
        if graph.declines(route[0]):
            return line
        return line | {"answer": as_rows(interpret(graph.program(route), self._database)), "ordered": False}

    def _route(self, graph: SketchGraph, query: str) -> Route:
        """A question about what this copy lacks is to be declined, if one of its words shows that."""
        try:
            return Reader(graph, self._columns).route(query)
        except Absent as error:
            word = str(error)
        except Dropped as error:
            word = self._word_for(graph, str(error), query)
        return Reader(graph, self._columns).route(f"missing {word}")

    def _word_for(self, graph: SketchGraph, name: str, query: str) -> str:
        """The words of a dropped column's header, or of its values, that nothing else in the table has."""
        field = next(f for f in self._subject.fields if name in (f.name, f"{f.table}.{f.name}"))
        own = {
            *words(plain_name(field.name)),
            *(word for value in field.values if value in query for word in words(value)),
        }
        taken = {word for item in graph.items for word in item.words}
        taken |= {word for link in graph.links if link.rows for word in graph.question.words[slice(*link.span)]}
        pairs = zip(graph.question.tokens, graph.question.words, strict=True)
        return " ".join(token for token, word in pairs if word in own - taken and not graph.question.is_plain(word))


def _thinned(cells: dict[Field, list[str]], random: Random) -> dict[Field, list[str]]:
    """Without one column, if there are plenty, and with one name of each long list replaced by another."""
    optional = [field for field in cells if field.kind not in ("id", "ref", "unique")]
    dropped = random.choice(optional) if len(optional) > 4 and random.random() < 0.6 else None
    kept = {field: column for field, column in cells.items() if field != dropped}
    for field in (field for field in kept if field.kind == "text" and len(field.values) > 12):
        gone, stand_in = random.sample(field.values, 2)
        kept[field] = [stand_in if cell == gone else cell for cell in kept[field]]
    return kept


def write_folder(folder: Path, files: list[Path], copies: int) -> list[tuple[str, str, str]]:
    """Returns the questions that cannot be taught as they are written."""
    lines: dict[str, list[str]] = {"train": [], "dev": []}
    failures = []
    for file in files:
        split = "dev" if file.stem.startswith("dev") else "train"
        for subject in read_subjects(file):
            for number in range(copies if split == "train" else 1):
                copy = Copy(subject, number, folder)
                lines[split] += [json.dumps(line, ensure_ascii=False) + "\n" for line in copy.lines()]
                failures += [] if number else copy.failures
    for split, texts in lines.items():
        if texts:
            (folder / f"{split}.jsonl").write_text("".join(texts), "utf-8")
    return failures


if __name__ == "__main__":
    with long_lived():
        failed = write_folder(
            Path(sys.argv[1]), sorted(SOURCE.glob("*.txt")), int(sys.argv[2]) if sys.argv[2:] else COPIES
        )
    print(*(f"{question} => {query}: {cause}" for question, query, cause in failed), sep="\n")
    print(f"{len(failed):,} questions cannot be taught")
