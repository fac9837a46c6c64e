"""Which questions a run learns from. Runs in one process share the work of preparing them."""

from collections.abc import Iterator
from random import Random
from typing import TypeVar

from executors.table import Table
from nlprog.data.catalog import open_dataset
from nlprog.data.dataset import Asked, Dataset, Example, Linker
from nlprog.search.graph import Graph
from nlprog.training.config import Config, MixConfig
from nlprog.training.ledger import Ledger
from nlprog.training.prepared import Deletions, Examples, Questions

T = TypeVar("T")


class Corpus:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.ledger = Ledger()

    def dev(self) -> Examples:
        items = self.ledger.once("dev", lambda: self.dataset.load("dev") if self.dataset.has_split("dev") else [])
        return Examples("dev", "dev", items, self.dataset.graph, self.ledger, keep=True)

    def training(self, config: Config) -> list[Examples]:
        """The labelled questions, then any that `mix` adds."""
        items, most = self._divide(config)[0], config.train.keep_prepared
        sets = [
            Examples("train", ("labeled", _share(config)), items, self.dataset.graph, self.ledger, len(items) <= most)
        ]
        if config.mix.dataset:
            key = config.mix.dataset, config.mix.data, config.mix.questions
            link, items = self.ledger.once(key, lambda: _second(config.mix))
            sets.append(Examples("mix", key, items, link, self.ledger, len(items) <= most))
        return sets + [Deletions.of(own, config.mix.deleted) for own in sets if config.mix.deleted]

    def unlabeled(self, config: Config) -> Questions[Asked]:
        asked = [item for item in self._divide(config)[1] if item.question]
        keep = len(asked) <= config.train.keep_prepared
        return Questions("unlabeled", ("unlabeled", _share(config)), asked, self.dataset.graph, self.ledger, keep)

    def graphs(self, config: Config) -> Iterator[Graph]:
        """Of all the questions that have answers."""
        for examples in self.training(config):
            yield from examples.graphs()

    def tables(self, config: Config) -> list[Table]:
        """The dataset's training tables, with or without questions."""
        return list(dict.fromkeys(item.table for items in self._divide(config) for item in items))

    def fingerprints(self, config: Config) -> dict[str, str]:
        """Hashes by which a resumed run knows its data."""
        sets: list[Questions[Asked] | Examples] = [*self.training(config), self.dev()]
        if config.dual.enabled:
            sets.append(
                Questions("unlabeled", _share(config), self._divide(config)[1], self.dataset.graph, self.ledger, True)
            )
        return {name: mark for questions in sets for name, mark in questions.fingerprints().items()}

    def _divide(self, config: Config) -> tuple[list[Example], list[Asked]]:
        """The questions that keep their answers, and the rest. Nothing keeps the rest's answers."""

        def load() -> tuple[list[Example], list[Asked]]:
            examples = self.dataset.load("train")
            kept, rest = _draw(examples, max(1, round(config.labeled_fraction * len(examples))), config.seed)
            return kept, [*(Asked(e.id, e.question, e.table) for e in rest), *self.dataset.unlabeled()]

        return self.ledger.once(("train", _share(config)), load)


def _share(config: Config) -> tuple[float, int]:
    """What decides which questions are labelled."""
    return config.labeled_fraction, config.seed if config.labeled_fraction < 1 else 0


def _second(config: MixConfig) -> tuple[Linker, list[Example]]:
    dataset = open_dataset(config.dataset, config.data)
    return dataset.graph, _draw(dataset.load("train"), config.questions, 0)[0]


def _draw(items: list[T], count: int, seed: int) -> tuple[list[T], list[T]]:
    """`count` of the items, or all of them, and the others. Both keep their order."""
    chosen = set(Random(seed).sample(range(len(items)), min(count, len(items))))
    return [x for i, x in enumerate(items) if i in chosen], [x for i, x in enumerate(items) if i not in chosen]
