"""What a run starts from: nothing, a trained model, or its own checkpoint."""

import inspect
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from nlprog.decoding.parser import Parser
from nlprog.storage.checkpoints import Checkpoint
from nlprog.storage.damage import loading
from nlprog.storage.models import build_parser, describe_network, grammar_in, load_parser
from nlprog.support.plugins import code_digest, import_named
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.examples import Memory


def starting_parser(config: Config, corpus: Corpus, checkpoint: Checkpoint | None) -> Parser:
    """A resumed run keeps its grammar, whatever operators there are now. Its weights are loaded later."""
    grammar = None
    if checkpoint:
        with loading("the checkpoint"):
            grammar = grammar_in(checkpoint)
            if checkpoint["network"]:
                return build_parser(json.loads(checkpoint["network"]), grammar)
    grammar = grammar or corpus.grammar(config)
    if not config.init:
        return Parser.untrained(config.policy, grammar, corpus.graphs(config, grammar))
    steps_only = bool(config.needing_steps or config.operators) and not grammar.actions
    parser = load_parser(Path(config.init), to_learn=grammar, steps_only=steps_only)
    if checkpoint:
        return build_parser(describe_network(parser), grammar)
    if not config.train.rerank_epochs:
        parser.policy.reranker.silence()  # Its corrections were for the policy as it was.
    return parser


def encode_memories(memories: Sequence[Memory]) -> str:
    """As text, and without the routes, which another release might number differently."""
    stored = [[(known.program, known.spans, known.reward) for known in memory] for memory in memories]
    return msgspec.json.encode(stored).decode()


def stored_memories(checkpoint: Checkpoint) -> list[Memory]:
    with loading("the checkpoint's memories"):
        return msgspec.json.decode(checkpoint["memories"], type=list[Memory])


def fingerprints(config: Config, corpus: Corpus) -> dict[str, str]:
    """What a resumed run must find unchanged, besides its settings: its data, and the user's objective and reward."""
    marks = corpus.fingerprints(config)
    for noun, name in (("objective", config.objective.name), ("reward", config.objective.reward)):
        if ":" in name:
            function = import_named(name, noun)
            with suppress(OSError, TypeError):  # It is all that checkpoint 1 has, and not every callable has a source.
                marks[f"{noun}'s code"] = inspect.getsource(function)
            marks[f"{noun}'s module"] = code_digest(function)
    return marks
