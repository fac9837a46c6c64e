"""The stages from a dataset's files to a trained model."""

from collections.abc import Sequence

import torch
from msgspec.structs import replace

from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.sql import DuckDBExecutor
from nlprog.data.catalog import open_dataset
from nlprog.data.dataset import Dataset, Example
from nlprog.decoding.prediction import predict
from nlprog.encoding.batch import pad
from nlprog.launch import make_trainer
from nlprog.policy.device import mixed_precision, send
from nlprog.policy.network import Policy
from nlprog.search.exploration import explore
from nlprog.search.grammar import Grammar
from nlprog.search.linker import link_question
from nlprog.speed.clock import Clock
from nlprog.support.process import long_lived
from nlprog.support.progress import notice
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.objectives import OBJECTIVES
from nlprog.training.problem import Problem
from nlprog.training.trainer import Trainer


class _Slice(Dataset):
    """Some of a dataset's training questions, a table's together, as they are met in a full run."""

    def __init__(self, whole: Dataset, size: int) -> None:
        self.operators, self.max_row_steps, self.plain_select = whole.operators, whole.max_row_steps, whole.plain_select
        self.loaded = whole.load("train")
        order = {table: i for i, table in enumerate(dict.fromkeys(example.table for example in self.loaded))}
        self.examples = sorted(self.loaded, key=lambda example: order[example.table])[:size]
        if len(self.examples) < size:
            notice(f"the dataset has only {len(self.examples):,} training questions, not {size:,}; all are used")

    def load(self, split: str) -> list[Example]:
        return self.examples if split == "train" else []


def time_data(config: Config, size: int) -> Clock:
    clock = Clock()
    with long_lived():
        dataset = clock.time(
            "Loading the training split", "questions", lambda opened: len(opened.loaded), lambda: _open(config, size)
        )
        examples, grammar = dataset.examples, Grammar.of(dataset)
        graphs = clock.time(
            "Linking, with typing the tables",
            "questions",
            len,
            lambda: [link_question(example, grammar) for example in examples],
        )
        pairs = list(zip(graphs, examples, strict=True))
        routes = clock.time("Search", "questions", len, lambda: [explore(g, e.answer, config.search) for g, e in pairs])
    programs = [
        (graph.program(route), graph.table) for graph, found in zip(graphs, routes, strict=True) for route in found
    ]
    database = DuckDBExecutor()
    clock.time("Interpreter", "programs", len, lambda: [interpret(*pair) for pair in programs])
    clock.time("DuckDB", "programs", len, lambda: [database(*pair) for pair in programs[:size]])
    return clock


def time_training(config: Config, size: int, device: torch.device) -> Clock:
    """One epoch of each kind, from an untrained policy. Its beams are wider than a trained one's, and slower."""
    clock, corpus = Clock(), Corpus(_open(config, size))
    config = replace(config, train=replace(config.train, epochs=1, rerank_epochs=0))

    def epoch(stage: str, settings: Config) -> Trainer:
        trainer = make_trainer(settings, corpus, device)
        clock.time(
            stage,
            "questions",
            len(trainer.problems.memories),
            lambda: [trainer.train_step() for _ in range(trainer.total_steps)],
        )
        return trainer

    Trainer(config, corpus, device).train_step()  # The first step of a process pays for imports and allocations.
    for name in reversed(OBJECTIVES):
        trainer = epoch(f"Training step, `{name}`", replace(config, objective=replace(config.objective, name=name)))
    batches = [trainer.problems.batch(step) for step in range(trainer.total_steps)]
    questions = sum(map(len, batches))
    clock.time("The bare encoder", "questions", questions, lambda: _encode(trainer.policy, batches))
    epoch(
        "Training step with the dual loop",
        replace(config, labeled_fraction=1.0, dual=replace(config.dual, enabled=True, start=0.0)),
    )
    inputs = [problem.input for batch in batches for problem in batch]
    predictions = clock.time("Beam inference", "questions", len, lambda: predict(trainer.parser, inputs))
    programs: list[Program] = [prediction.program for prediction in predictions]
    answers = [problem.answer for batch in batches for problem in batch]
    scored = zip(answers, programs, inputs, strict=True)
    clock.time(
        "Scoring answers", "questions", len, lambda: [a.matches(interpret(p, i.graph.table)) for a, p, i in scored]
    )
    return clock


def _open(config: Config, size: int) -> _Slice:
    return _Slice(open_dataset(config.dataset, config.data), size)


def _encode(policy: Policy, batches: Sequence[Sequence[Problem]]) -> None:
    """Forward and backward."""
    for batch in batches:
        tokens = send(pad([problem.input.tokens.ids for problem in batch]), policy.device).long()
        lengths = send([len(problem.input.tokens.ids) for problem in batch], policy.device)
        mask = torch.arange(tokens.shape[1], device=policy.device) < lengths[:, None]
        with mixed_precision(policy.device):
            states = policy.encoder(inputs_embeds=policy.encoder.get_input_embeddings()(tokens), attention_mask=mask)
        states.last_hidden_state.float().square().mean().backward()
        policy.zero_grad()
