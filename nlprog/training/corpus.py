"""A dataset made ready for training: loaded, linked, searched and tokenised. Runs in one process share the work."""

import hashlib
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from nlprog.data.dataset import Dataset, Example
from nlprog.heap import long_lived
from nlprog.policy.inputs import Input
from nlprog.policy.network import Policy
from nlprog.policy.prefix import Prefix, Trie
from nlprog.progress import progress
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.graph import Graph, Route
from nlprog.training.step import Problem

T = TypeVar("T")


class Corpus:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._results: dict[Hashable, tuple[Any, float]] = {}
        self._used: set[Hashable] = set()
        self._reused_seconds = 0.0

    def examples(self, split: str) -> list[Example]:
        return self._once(split, lambda: self.dataset.load(split) if self.dataset.has_split(split) else [])

    def graphs(self, split: str) -> list[Graph]:
        examples = self.examples(split)
        return self._once((split, Graph), lambda: [self.dataset.graph(e) for e in progress(examples, f"link {split}")])

    def inputs(self, split: str, policy: Policy) -> list[Input]:
        graphs = self.graphs(split)
        return self._once(
            (split, _reader(policy)), lambda: list(map(policy.prepare, progress(graphs, f"read {split}")))
        )

    def search(self, config: SearchConfig) -> list[list[Route]]:
        pairs = list(zip(self.graphs("train"), self.examples("train"), strict=True))
        return self._once(config, lambda: [explore(g, e.answer, config) for g, e in progress(pairs, "search")])

    def problems(self, policy: Policy, memories: Sequence[Sequence[Route]]) -> list[Problem]:
        """The training questions, each with its own starting memory."""
        inputs = self.inputs("train", policy)
        tries = self._once(
            (_reader(policy), tuple(map(tuple, memories))),
            lambda: [Trie(Prefix(i.features), m) for i, m in zip(progress(inputs, "remember"), memories, strict=True)],
        )
        return list(map(Problem, inputs, (example.answer for example in self.examples("train")), tries))

    def fingerprints(self) -> dict[str, str]:
        """Hashes by which a resumed run knows its data."""
        return {name: mark for split in ("train", "dev") for name, mark in self._fingerprints(split).items()}

    def reused_seconds(self) -> float:
        """The CPU time that earlier runs spent on what was used since the last call. A run is charged for it."""
        seconds, self._reused_seconds, self._used = self._reused_seconds, 0.0, set()
        return seconds

    def _fingerprints(self, split: str) -> dict[str, str]:
        examples = self.examples(split)
        columns = (column for table in dict.fromkeys(e.table for e in examples) for column in table.columns)
        aspects: dict[str, Iterable[object]] = {
            "questions": (example.question for example in examples),
            "answers": (example.answer for example in examples),
            "tables": ((column.name, column.cells) for column in columns),
        }
        return self._once((split, _digest), lambda: {f"{split} {name}": _digest(it) for name, it in aspects.items()})

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._results:
            start = time.process_time()
            with long_lived():
                computed = compute()
            self._results[key] = computed, time.process_time() - start
        elif key not in self._used:
            self._reused_seconds += self._results[key][1]
        self._used.add(key)
        result: T = self._results[key][0]
        return result


def _reader(policy: Policy) -> Hashable:
    """What a policy's inputs depend on."""
    return policy.config.cell_tokens, policy.max_tokens, _digest([policy.vocabulary.tokenizer.to_str()])


def _digest(items: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(ascii(item).encode())
    return digest.hexdigest()
