"""Which questions a run learns from. Runs in one process share the work of preparing them."""

from collections.abc import Hashable, Iterator
from random import Random
from typing import TypeVar

from executors.errors import InputError
from executors.tables.table import Table
from nlprog.data.catalog import open_dataset
from nlprog.data.dataset import Asked, Dataset, Example
from nlprog.search.grammar import Grammar
from nlprog.search.linker import AnyGraph
from nlprog.training.config import Config, SourceConfig
from nlprog.training.examples import Deletions, Examples
from nlprog.training.questions import Questions
from nlprog.training.shared_work import SharedWork

T = TypeVar("T")


class Corpus:
    """Where a method takes `known`, a model's grammar, its questions are offered only the moves in that."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.work = dataset, SharedWork()

    def grammar(self, config: Config) -> Grammar:
        """What a model must know to learn from all the run's questions."""
        mixed = [self._mixed(source)[0] for source in _sources(config).values()]
        grammar = Grammar.of(self.dataset).including(*mixed)
        if grammar.actions and config.needing_steps:
            raise InputError(
                f"{config.needing_steps[0]} works on questions about single tables, and these are about databases"
            )
        return grammar

    def dev(self, known: Grammar) -> Examples:
        split = self.dataset.tuning_split
        items = self.work.once("dev", lambda: self.dataset.load(split) if self.dataset.has_split(split) else [])
        return Examples("dev", "dev", items, Grammar.of(self.dataset).within(known), self.work, keep=True)

    def training(self, config: Config, known: Grammar) -> list[Examples]:
        """The labelled questions, then any that `mix` adds."""
        sets = self._answered(config, known)
        return sets + [Deletions.of(examples, config.mix.deleted) for examples in sets if config.mix.deleted]

    def unlabeled(self, config: Config, known: Grammar) -> Questions[Asked]:
        asked, grammar = [item for item in self._divide(config)[1] if item.question], Grammar.of(self.dataset)
        keep = len(asked) <= config.train.keep_prepared
        return Questions("unlabeled", ("unlabeled", _share(config)), asked, grammar.within(known), self.work, keep)

    def graphs(self, config: Config, known: Grammar) -> Iterator[AnyGraph]:
        """Of all the questions that have answers."""
        for examples in self.training(config, known):
            yield from examples.graphs()

    def tables(self, config: Config) -> list[Table]:
        """The dataset's training tables, with or without questions."""
        return list(dict.fromkeys(item.table for items in self._divide(config) for item in items))

    def fingerprints(self, config: Config) -> dict[str, str]:
        """Hashes by which a resumed run knows its data."""
        grammar = self.grammar(config)
        sets: list[Questions[Asked] | Examples] = [*self._answered(config, grammar), self.dev(grammar)]
        if config.dual.enabled:
            sets.append(Questions("unlabeled", _share(config), self._divide(config)[1], grammar, self.work, True))
        return {name: mark for questions in sets for name, mark in questions.fingerprints().items()}

    def _answered(self, config: Config, known: Grammar) -> list[Examples]:
        def examples(name: str, key: Hashable, grammar: Grammar, items: list[Example]) -> Examples:
            return Examples(
                name, key, items, grammar.within(known), self.work, len(items) <= config.train.keep_prepared
            )

        sets = [examples("train", ("labeled", _share(config)), Grammar.of(self.dataset), self._divide(config)[0])]
        return sets + [examples(name, _source(each), *self._mixed(each)) for name, each in _sources(config).items()]

    def _mixed(self, config: SourceConfig) -> tuple[Grammar, list[Example]]:
        def load() -> tuple[Grammar, list[Example]]:
            dataset = open_dataset(config.dataset, config.data)
            return Grammar.of(dataset), _draw(dataset.load(dataset.training_split), config.questions, 0)[0]

        return self.work.once(_source(config), load)

    def _divide(self, config: Config) -> tuple[list[Example], list[Asked]]:
        """The questions that keep their answers, and the rest. Nothing keeps the rest's answers."""

        def load() -> tuple[list[Example], list[Asked]]:
            examples = self.dataset.load(self.dataset.training_split)
            kept, rest = _draw(examples, max(1, round(config.labeled_fraction * len(examples))), config.seed)
            return kept, [*(Asked(e.id, e.question, e.table) for e in rest), *self.dataset.unlabeled()]

        return self.work.once(("train", _share(config)), load)


def _sources(config: Config) -> dict[str, SourceConfig]:
    return {name: source for name, source in (("mix", config.mix), ("also", config.mix.also)) if source.dataset}


def _source(config: SourceConfig) -> Hashable:
    """What decides which questions are mixed in."""
    return config.dataset, config.data, config.questions


def _share(config: Config) -> tuple[float, int]:
    """What decides which questions are labelled."""
    return config.labeled_fraction, config.seed if config.labeled_fraction < 1 else 0


def _draw(items: list[T], count: int, seed: int) -> tuple[list[T], list[T]]:
    """`count` of the items, or all of them, and the others. Both keep their order."""
    chosen = set(Random(seed).sample(range(len(items)), min(count, len(items))))
    return [x for i, x in enumerate(items) if i in chosen], [x for i, x in enumerate(items) if i not in chosen]
