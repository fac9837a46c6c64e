"""Questions made ready for a policy: loaded, linked, searched and tokenised, each once and only when needed."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import starmap
from random import Random
from typing import Generic, TypeVar, cast

from executors.table import Table
from nlprog.data.dataset import Asked, Example, Linker
from nlprog.data.deletion import Deletion, empty_routes, without_named_rows
from nlprog.files import digest
from nlprog.heap import forget_tables
from nlprog.policy.inputs import Input
from nlprog.policy.network import Policy
from nlprog.policy.prefix import Prefix, Trie
from nlprog.progress import progress
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.graph import Graph, Route
from nlprog.training.ledger import Ledger
from nlprog.training.search_cache import SearchCache, Searched
from nlprog.training.step import Problem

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
    def __init__(self, name: str, key: Hashable, items: list[A], link: Linker, ledger: Ledger, keep: bool) -> None:
        """`key` tells these questions from any others in the ledger. With `keep`, what is made of them is kept."""
        self.name, self.items, self.link, self.keep = name, items, link, keep
        self._key, self._ledger = key, ledger
        self._indexed: OrderedDict[Table, None] = OrderedDict()

    def graphs(self) -> Sequence[Graph]:
        return self._each(Graph, "link", self._graph)

    def inputs(self, policy: Policy) -> Sequence[Input]:
        graphs = self.graphs()
        return self._each(_reader(policy), "read", lambda i: policy.prepare(graphs[i]))

    def lengths(self, policy: Policy) -> list[int]:
        """Of the inputs, in tokens."""
        inputs = self.inputs(policy)
        return self._once((_reader(policy), len), lambda: [len(item.tokens) for item in progress(inputs, "measure")])

    def fingerprints(self) -> dict[str, str]:
        """Hashes by which a resumed run knows its data."""
        return self._once(digest, lambda: {f"{self.name} {key}": digest(it) for key, it in self._aspects().items()})

    def _graph(self, position: int) -> Graph:
        if not self.keep:
            self._indexed[self.items[position].table] = None
            if len(self._indexed) > _INDEXED_TABLES:
                for column in self._indexed.popitem(last=False)[0].columns:
                    column.drop_indexes()
                forget_tables(_INDEXED_TABLES)
        return self.link(self.items[position])

    def _aspects(self) -> dict[str, Iterable[object]]:
        columns = (column for table in dict.fromkeys(item.table for item in self.items) for column in table.columns)
        return {
            "questions": (item.question for item in self.items),
            "tables": ((column.name, column.cells) for column in columns),
        }

    def _each(self, key: Hashable, verb: str, build: Callable[[int], T]) -> Sequence[T]:
        if not self.keep:
            return Rebuilt(build, len(self.items))
        return self._once(key, lambda: list(map(build, progress(range(len(self.items)), f"{verb} {self.name}"))))

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._ledger.once((self._key, key), compute, keep=self.keep)


class Examples(Questions[Example]):
    def search(self, config: SearchConfig) -> list[list[Route]]:
        graphs = self.graphs()

        def recall_or_search() -> list[list[Route]]:
            cache, started = SearchCache(self._search_inputs(config)), time.process_time()
            if stored := cache.load():
                self._ledger.charge(stored.cpu_seconds)
                return stored.memories
            pairs = zip(graphs, progress(self.items, "search"), strict=True)
            memories = [explore(graph, example.answer, config) for graph, example in pairs]
            cache.save(Searched(memories, time.process_time() - started))
            return memories

        return self._once(config, recall_or_search)

    def problems(self, policy: Policy, memories: Sequence[Sequence[Route]]) -> Sequence[Problem]:
        """The questions, each with its own memory. Those that are not kept read `memories` anew each time."""
        inputs = self.inputs(policy)
        if not self.keep:
            return Rebuilt(lambda i: Problem.of(inputs[i], self.items[i].answer, memories[i]), len(inputs))
        key = _reader(policy), tuple(map(tuple, memories))
        tries = self._each(key, "remember", lambda i: Trie(Prefix(inputs[i].features), memories[i]))
        return list(map(Problem, inputs, (example.answer for example in self.items), tries))

    def shard(self, positions: Sequence[int], *, keep: bool) -> "Examples":
        """Some of them, to be prepared in another process."""
        return type(self)(self.name, self._key, [self.items[i] for i in positions], self.link, Ledger(), keep)

    def _aspects(self) -> dict[str, Iterable[object]]:
        return super()._aspects() | {"answers": (example.answer for example in self.items)}

    def _search_inputs(self, config: SearchConfig) -> Iterator[object]:
        grammar, places = self.link.grammar, dict[Table, int]()
        yield config, vars(grammar) | {"operators": sorted(grammar.operators)}
        yield from ((e.question, e.answer, places.setdefault(e.table, len(places))) for e in self.items)
        for table in places:
            yield [(c.name, c.cells, c.kind, c.day_first, c.formatted, c.body.bit_count()) for c in table.columns]


class Deletions(Examples):
    """A search would find every program that happens to give nothing. These remember those that keep the condition."""

    @classmethod
    def of(cls, source: Examples, share: float) -> "Deletions":
        graphs, random = source.graphs(), Random(0)

        def delete() -> list[Example]:
            pairs = (pair for pair in zip(source.items, graphs, strict=True) if random.random() < share)
            deletions = filter(None, starmap(without_named_rows, pairs))
            return [deletion for deletion in deletions if empty_routes(source.link(deletion), deletion)]

        items = source._once(("deletions", share), delete)
        return cls(f"{source.name} deletions", (source._key, share), items, source.link, source._ledger, source.keep)

    def search(self, config: SearchConfig) -> list[list[Route]]:
        return list(map(empty_routes, self.graphs(), cast(list[Deletion], self.items)))


def _reader(policy: Policy) -> Hashable:
    """What a policy's inputs depend on."""
    return policy.config.cell_tokens, policy.max_tokens, digest([policy.vocabulary.tokenizer.to_str()])
