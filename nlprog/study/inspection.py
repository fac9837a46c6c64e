"""All that a run's model and memory say about a question."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import torch

from executors.errors import InputError
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.language.wording import in_words
from executors.values.printing import answer_items
from nlprog.data.catalog import open_dataset
from nlprog.data.dataset import Example
from nlprog.decoding.ensemble import Member
from nlprog.decoding.prediction import choose, weigh
from nlprog.decoding.sampling import Sampler
from nlprog.encoding.tries import Prefix, Trie
from nlprog.policy.device import mixed_precision
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.linker import AnyGraph, link_question
from nlprog.search.routes import find_route
from nlprog.training.config import MixConfig
from nlprog.training.corpus import Corpus
from nlprog.training.examples import Memory, rewarded
from nlprog.training.judge import Judge, find_reward
from nlprog.training.run import Run
from nlprog.training.starting import stored_memories

_BATCH = 64


class Entry(msgspec.Struct):
    program: str
    words: str
    result: list[str | list[str]]
    right: bool
    reward: float
    probability: float
    """Under the policy."""
    share: float
    """Of the beam, or of the memory."""


class Report(msgspec.Struct):
    id: str
    split: str
    question: str
    answer: list[str | list[str]]
    prediction: Entry
    right: bool
    confidence: float
    beam: list[Entry]
    memory: list[Entry]
    memory_source: str
    """It is "checkpoint" for a question that the run trained on. For any other, "search": what the search finds now."""


class Inspector:
    """The probabilities are those of the run's saved model. Answers reach only the verdicts and the memory."""

    def __init__(self, run: Run, data: Path | None, model: Member) -> None:
        self._run, self._config = run, run.config()
        self._parser, self._calibration, self._critic = model
        self._dataset = open_dataset(self._config.dataset, data or self._config.data)
        self._grammar = Grammar.of(self._dataset).within(self._parser.grammar)
        self._judge = Judge(find_reward(self._config))

    def find(self, split: str | None, ids: Sequence[str]) -> list[tuple[str, Example]]:
        """Questions with their splits. Without a split, ids are looked for in dev and then in train."""
        usual = (self._dataset.tuning_split, self._dataset.training_split)
        splits = [split] if split else [name for name in usual if self._dataset.has_split(name)]
        found: dict[str, tuple[str, Example]] = {}
        for name in splits:
            found = {example.id: (name, example) for example in self._dataset.load(name)} | found
            if all(key in found for key in ids):
                return [found[key] for key in ids] or list(found.values())
        missing = next(key for key in ids if key not in found)
        raise InputError(f"{' or '.join(splits)} has no question {missing!r}; an id looks like {next(iter(found))!r}")

    def reports(self, examples: Sequence[tuple[str, Example]]) -> Iterator[Report]:
        for start in range(0, len(examples), _BATCH):
            yield from self._reports(examples[start : start + _BATCH])

    @torch.no_grad()
    def _reports(self, batch: Sequence[tuple[str, Example]]) -> list[Report]:
        inputs = [self._parser.prepare(link_question(example, self._grammar)) for _, example in batch]
        beams = weigh(self._parser, inputs, self._critic)
        memories = [self._memory(*pair, item.graph) for pair, item in zip(batch, inputs, strict=True)]
        tries = [
            Trie(Prefix(item), (known.route for known in m)) for item, (m, _) in zip(inputs, memories, strict=True)
        ]
        with mixed_precision(self._parser.policy.device):
            log_probs = Sampler(self._parser.policy, inputs, tries).scores.log_probs.double()
        shares = log_probs.softmax(1).tolist()
        reports = []
        for i, ((split, example), item, beam) in enumerate(zip(batch, inputs, beams, strict=True)):
            best, graph, (memory, source) = choose(beam), item.graph, memories[i]
            candidates = [
                self._entry(example, c.program, self._judge(graph, c.route, example.answer), c.log_prob, share)
                for c, share in beam
            ]
            remembered = [
                self._entry(example, graph.program(known.route), known.reward, log_prob, share)
                for known, log_prob, share in zip(memory, log_probs[i].tolist(), shares[i], strict=False)
            ]
            candidates = _ranked(candidates)
            prediction = next(entry for entry in candidates if entry.program == str(best.program))
            reports.append(
                Report(
                    id=example.id,
                    split=split,
                    question=example.question,
                    answer=example.answer.written,
                    prediction=prediction,
                    right=prediction.right,
                    confidence=self._calibration.confidence(beam, best),
                    beam=candidates,
                    memory=_ranked(remembered),
                    memory_source=source,
                )
            )
        return reports

    def _entry(self, example: Example, program: Program, reward: float, log_prob: float, share: float) -> Entry:
        result, is_right = answer_items(interpret(program, example.table)), self._dataset.is_right(example, program)
        return Entry(str(program), in_words(program), result, is_right, reward, math.exp(log_prob), share)

    def _memory(self, split: str, example: Example, graph: AnyGraph) -> tuple[Memory, str]:
        if split in ("train", self._dataset.training_split) and example.id in self._stored:
            routes = dict.fromkeys(filter(None, (find_route(graph, known) for known in self._stored[example.id])))
            return rewarded(graph, routes, example.answer, self._judge), "checkpoint"
        search = self._config.search if self._config.search.budget else SearchConfig()
        return rewarded(graph, explore(graph, example.answer, search), example.answer, self._judge), "search"

    @cached_property
    def _stored(self) -> dict[str, Memory]:
        """By the questions' ids. A checkpoint has only their places, so the questions must be the same as they were."""
        corpus, alone = Corpus(self._dataset), msgspec.structs.replace(self._config, mix=MixConfig())
        (examples,) = corpus.training(alone, self._grammar)
        checkpoint = self._run.checkpoint({})
        if not checkpoint or not any(memories := stored_memories(checkpoint)):
            return {}
        if examples.fingerprints()["train questions"] != checkpoint["data"]["train questions"]:
            raise InputError(f"the training questions have changed since {self._run.folder} was trained")
        return {example.id: memory for example, memory in zip(examples.items, memories, strict=False)}


def _ranked(entries: Sequence[Entry]) -> list[Entry]:
    """The likeliest first. A value that stands twice in a question gives one program two routes, which are added up."""
    merged: dict[str, Entry] = {}
    for entry in entries:
        if (first := merged.setdefault(entry.program, entry)) is not entry:
            first.probability += entry.probability
            first.share += entry.share
    return sorted(merged.values(), key=lambda entry: -entry.share)
