"""Questions with answers, and the memories that they start with: searched for, or recalled from a checkpoint."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from random import Random
from typing import TypeAlias, cast

from executors.matching import Answer
from executors.rewards import exact
from executors.tables.database import Database
from executors.tables.table import Table
from nlprog.data.dataset import Example
from nlprog.decoding.parser import Parser
from nlprog.encoding.inputs import Input
from nlprog.encoding.tries import Prefix, Trie
from nlprog.search.deletion import Deletion, empty_routes, without_named_rows
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.graph import Route
from nlprog.search.linker import AnyGraph, link_question, table_graph
from nlprog.search.routes import Remembered, find_route
from nlprog.support.plugins import code_digest
from nlprog.support.progress import notice, progress
from nlprog.training.judge import Judge
from nlprog.training.problem import Problem
from nlprog.training.questions import Questions, Rebuilt, tables_in
from nlprog.training.search_cache import SearchCache
from nlprog.training.shared_work import SharedWork

Memory: TypeAlias = list[Remembered]


class Examples(Questions[Example]):
    def search(self, config: SearchConfig) -> list[Memory]:
        graphs = self.graphs()

        def from_cache_or_anew() -> list[Memory]:
            cache, started = SearchCache(self._search_inputs(config)), time.process_time()
            if stored := cache.load():
                self._work.charge(stored.cpu_seconds)
                return list(map(memory_of, graphs, stored.routes))
            pairs = zip(graphs, progress(self.items, "search"), strict=True)
            memories = [memory_of(graph, self._explore(graph, example, config)) for graph, example in pairs]
            cache.save([[known.route for known in memory] for memory in memories], time.process_time() - started)
            return memories

        return self._once(config, from_cache_or_anew)

    def graded(self, memories: Sequence[Memory], judge: Judge) -> list[Memory]:
        """The search's programs with their rewards. They all give the answer, but a reward may ask for more."""
        if judge.reward is exact:
            return list(memories)
        triples = zip(self.graphs(), progress(self.items, "grade"), memories, strict=True)
        return [rewarded(graph, [known.route for known in memory], e.answer, judge) for graph, e, memory in triples]

    def recall(self, stored: Sequence[Memory], config: SearchConfig, judge: Judge) -> list[Memory]:
        """The stored programs that can still be written and still earn a reward.

        If linking has changed, or an operator of the user's has, some may not. A question that loses all is searched.
        """
        memories, lost = [], 0
        for graph, example, memory in zip(self.graphs(), progress(self.items, "recall"), stored, strict=True):
            routes = dict.fromkeys(filter(None, (find_route(graph, known) for known in memory)))
            kept = rewarded(graph, routes, example.answer, judge)
            lost += len(memory) - len(kept)
            if memory and not kept:
                kept = rewarded(graph, self._explore(graph, example, config), example.answer, judge)
            memories.append(kept)
        if lost:
            notice(f"{lost:,} remembered programs no longer give their answers, and were dropped")
        return memories

    def problems(self, parser: Parser, memories: Sequence[Memory]) -> Sequence[Problem]:
        """The questions, each with its memory. Those that are not kept read `memories` anew each time."""
        inputs = self.inputs(parser)

        def trie(item: Input, memory: Memory) -> Trie:
            return Trie(Prefix(item), (known.route for known in memory))

        def rewards(memory: Memory) -> list[float]:
            return [known.reward for known in memory]

        def problem(position: int) -> Problem:
            item = inputs[position]
            return Problem(
                item, self.items[position].answer, trie(item, memories[position]), rewards(memories[position])
            )

        if not self.keep:
            return Rebuilt(problem, len(inputs))
        key = parser.featurizer.key, tuple(tuple(known.route for known in memory) for memory in memories)
        tries = self._each(key, "remember", lambda i: trie(inputs[i], memories[i]))
        return list(map(Problem, inputs, (example.answer for example in self.items), tries, map(rewards, memories)))

    def shard(self, positions: Sequence[int], *, keep: bool) -> "Examples":
        """Some of them, to be prepared in another process."""
        return type(self)(self.name, self._key, [self.items[i] for i in positions], self.grammar, SharedWork(), keep)

    def _explore(self, graph: AnyGraph, example: Example, config: SearchConfig) -> list[Route]:
        return explore(graph, example.answer, config)

    def _aspects(self) -> dict[str, Iterable[object]]:
        return super()._aspects() | {"answers": (example.answer for example in self.items)}

    def _search_inputs(self, config: SearchConfig) -> Iterator[object]:
        yield type(self).__name__, config, self.grammar
        yield [code_digest(operator.function) for operator in self.grammar.operators if not operator.is_built_in]
        places: dict[Table, int] = {}
        yield from ((e.question, e.answer, places.setdefault(e.table, len(places))) for e in self.items)
        yield from ((table.keys, table.captions) for table in places if isinstance(table, Database))
        for table in tables_in(places):
            yield [
                (c.name, c.cells, c.kind, c.traits and (c.traits, c.keys), c.body.bit_count()) for c in table.columns
            ]


class Deletions(Examples):
    """A search would find every program that happens to give nothing. These remember those that keep the condition."""

    @classmethod
    def of(cls, source: Examples, share: float) -> "Deletions":
        graphs, random = source.graphs(), Random(0)

        def delete() -> list[Example]:
            pairs = (
                pair for pair in zip(source.items, map(table_graph, graphs), strict=True) if random.random() < share
            )
            deletions = filter(None, starmap(without_named_rows, pairs))
            return [
                deletion
                for deletion in deletions
                if empty_routes(table_graph(link_question(deletion, source.grammar)), deletion)
            ]

        items = source._once(("deletions", share), delete)
        return cls(f"{source.name} deletions", (source._key, share), items, source.grammar, source._work, source.keep)

    def _explore(self, graph: AnyGraph, example: Example, config: SearchConfig) -> list[Route]:
        return empty_routes(table_graph(graph), cast(Deletion, example))


def memory_of(graph: AnyGraph, routes: Iterable[Route]) -> Memory:
    return [Remembered.of(graph, route) for route in routes]


def rewarded(graph: AnyGraph, routes: Iterable[Route], answer: Answer, judge: Judge) -> Memory:
    return [Remembered.of(graph, route, reward) for route in routes if (reward := judge(graph, route, answer)) > 0]
