"""The parser's partners: the question generator, a language model over questions, and the prior over programs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import Tensor, nn

from executors.errors import InputError
from executors.program import Program
from executors.table import Table
from nlprog.dual.config import DualConfig
from nlprog.dual.prior import Prior
from nlprog.dual.words import Lexicon
from nlprog.dual.writer import Writer
from nlprog.files import write_atomically
from nlprog.policy.beam import Critic
from nlprog.policy.store import model_folder
from nlprog.policy.weights import load_weights, reading_model, save_weights
from nlprog.search.graph import Graph

FORMAT = 1
_FILE = "generator"
_BATCH = 128

Pair = tuple[Graph, Program]
"""A question on its table, and a program for it."""


class Partners(nn.Module):
    def __init__(self, config: DualConfig, lexicon: Lexicon, prior: Prior) -> None:
        super().__init__()
        self.config, self.lexicon, self.prior = config, lexicon, prior
        self.generator = Writer(lexicon.size, config.width)
        self.language_model = Writer(lexicon.size, config.width // 2)
        """The same network with no program to read, so it gives P(question | table)."""

    def reconstruction(self, pairs: Sequence[Pair]) -> Tensor:
        """[pairs]: log P(question | program, table)."""
        sources = [self.lexicon.source(program, graph.table) for graph, program in pairs]
        log_probs: Tensor = self.generator(sources, [self.lexicon.target(graph.question.tokens) for graph, _ in pairs])
        return log_probs

    def fluency(self, graphs: Sequence[Graph], *, spell_unknown: bool = True) -> Tensor:
        """[questions]: log P(question | table)."""
        sources = [self.lexicon.source(None, graph.table) for graph in graphs]
        targets = [self.lexicon.target(graph.question.tokens) for graph in graphs]
        log_probs: Tensor = self.language_model(sources, targets, spell_unknown=spell_unknown)
        return log_probs

    @torch.no_grad()
    def rebuild(self, pairs: Sequence[Pair]) -> list[float]:
        """`reconstruction` without dropout or gradient, for any number of pairs."""
        with _evaluating(self):
            return [
                p for i in range(0, len(pairs), _BATCH) for p in self.reconstruction(pairs[i : i + _BATCH]).tolist()
            ]

    def judge(self, pairs: Sequence[Pair]) -> list[float]:
        """How well each program explains its question: log P(question | program), plus a share of log P(program)."""
        share = self.config.prior_share
        return [
            log_prob + share * self.prior.log_prob(program, graph.table)
            for log_prob, (graph, program) in zip(self.rebuild(pairs), pairs, strict=True)
        ]

    def write(self, programs: Sequence[tuple[Program, Table]], temperature: float) -> list[str]:
        """A question for each program."""
        questions: list[str] = []
        with _evaluating(self):
            for start in range(0, len(programs), _BATCH):
                sources = [self.lexicon.source(*pair) for pair in programs[start : start + _BATCH]]
                questions += map(self.lexicon.spell, self.generator.write(sources, temperature), sources)
        return questions


def critic_of(partners: Partners | None) -> Critic | None:
    """Dual inference: what the partners add to each program's log-probability, if they have a say."""
    if not (partners and partners.config.inference):
        return None
    return lambda pairs: [partners.config.inference * verdict for verdict in partners.judge(pairs)]


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[None]:
    was_training = module.training
    module.eval()
    try:
        yield
    finally:
        module.train(was_training)


def save_partners(partners: Partners, folder: Path, *, quantize: bool = False) -> None:
    """Add them to a model's folder."""
    description: dict[str, Any] = {"format": FORMAT, "dual": msgspec.to_builtins(partners.config)}
    description |= {"words": partners.lexicon.words, "prior": partners.prior.counts}
    save_weights(partners, folder / f"{_FILE}.safetensors", quantize=quantize)
    write_atomically(folder / f"{_FILE}.json", json.dumps(description).encode())


def load_partners(folder: Path) -> Partners | None:
    """None for a model that was trained without the loop."""
    if not (folder / f"{_FILE}.json").is_file():
        return None
    with reading_model(folder):
        description = json.loads((folder / f"{_FILE}.json").read_bytes())
        if description["format"] != FORMAT:
            raise InputError(f"its generator's format is {description['format']}; upgrade nlprog")
        config = msgspec.convert(description["dual"], DualConfig)
        partners = Partners(config, Lexicon(description["words"]), Prior(description["prior"]))
        load_weights(partners, folder / f"{_FILE}.safetensors")
    return partners.eval()


def require_partners(model: Path) -> Partners:
    partners = load_partners(model_folder(model))
    if partners is None:
        raise InputError(f"{model} has no question generator: train it with --dual")
    return partners
