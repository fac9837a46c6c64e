"""Questions made ready for a parser: linked, searched and tokenised, each once and only when needed."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from executors.tables.database import Database
from executors.tables.table import Table
from nlprog.data.dataset import Asked
from nlprog.decoding.parser import Parser
from nlprog.encoding.inputs import Input
from nlprog.search.grammar import Grammar
from nlprog.search.linker import AnyGraph, link_question
from nlprog.support.caches import forget_tables
from nlprog.support.files import digest
from nlprog.support.progress import progress
from nlprog.training.shared_work import SharedWork

T = TypeVar("T")
A = TypeVar("A", bound=Asked)
_INDEXED_TABLES = 2000
"""Where questions are not kept, only this many of their tables keep their indexes and moves."""


class Rebuilt(Sequence[T]):
    """Items that are made again whenever they are read, because keeping them all would take too much memory."""

    def __init__(self, build: Callable[[int], T], size: int) -> None:
        self._build, self._size = build, size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, position: int) -> T:  # type: ignore[override]
        return self._build(range(self._size)[position])


class Questions(Generic[A]):
    def __init__(
        self, name: str, key: Hashable, items: list[A], grammar: Grammar, work: SharedWork, keep: bool
    ) -> None:
        """`key` tells these questions from any others in `work`. With `keep`, what is made of them is kept."""
        self.name, self.items, self.grammar, self.keep = name, items, grammar, keep
        self._key, self._work = key, work
        self._indexed: OrderedDict[Table, None] = OrderedDict()

    def graphs(self) -> Sequence[AnyGraph]:
        return self._each("graphs", "link", self._graph)

    def inputs(self, parser: Parser) -> Sequence[Input]:
        graphs = self.graphs()
        return self._each(parser.featurizer.key, "read", lambda i: parser.prepare(graphs[i]))

    def lengths(self, parser: Parser) -> list[int]:
        """Of the inputs, in tokens."""
        inputs, key = self.inputs(parser), ("lengths", parser.featurizer.key)
        return self._once(key, lambda: [len(item.tokens.ids) for item in progress(inputs, "measure")])

    def fingerprints(self) -> dict[str, str]:
        """Hashes by which a resumed run knows its data."""
        return self._once(
            "fingerprints", lambda: {f"{self.name} {key}": digest(it) for key, it in self._aspects().items()}
        )

    def _graph(self, position: int) -> AnyGraph:
        if not self.keep:
            self._indexed[self.items[position].table] = None
            if len(self._indexed) > _INDEXED_TABLES:
                for column in self._indexed.popitem(last=False)[0].columns:
                    column.drop_indexes()
                forget_tables(_INDEXED_TABLES)
        return link_question(self.items[position], self.grammar)

    def _aspects(self) -> dict[str, Iterable[object]]:
        columns = (column for table in tables_in(item.table for item in self.items) for column in table.columns)
        return {
            "questions": (item.question for item in self.items),
            "tables": ((column.name, column.cells) for column in columns),
        }

    def _each(self, key: Hashable, verb: str, build: Callable[[int], T]) -> Sequence[T]:
        if not self.keep:
            return Rebuilt(build, len(self.items))
        return self._once(key, lambda: list(map(build, progress(range(len(self.items)), f"{verb} {self.name}"))))

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._work.once((self._key, self.grammar, key), compute, keep=self.keep)


def tables_in(sources: Iterable[Table]) -> Iterator[Table]:
    """Each table once, with a database's tables in its place."""
    for source in dict.fromkeys(sources):
        yield from source.tables.values() if isinstance(source, Database) else [source]
