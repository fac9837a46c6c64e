"""The question models: the generator, a language model over questions, and the prior over programs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from executors.language.program import Program
from executors.tables.table import Table
from nlprog.decoding.prediction import Critic
from nlprog.dual.prior import Prior
from nlprog.dual.words import Lexicon
from nlprog.dual.writer import Writer
from nlprog.encoding.batch import RowNames
from nlprog.search.graph import Graph
from nlprog.training.dual_config import DualConfig

_BATCH = 128

Pair = tuple[Graph, Program]
"""A question on its table, and a program for it."""


class QuestionModels(nn.Module):
    def __init__(self, config: DualConfig, lexicon: Lexicon, prior: Prior) -> None:
        super().__init__()
        self.config, self.lexicon, self.prior = config, lexicon, prior
        self.generator = Writer(lexicon.size, len(lexicon.tags.names), config.width)
        self.language_model = Writer(lexicon.size, len(lexicon.tags.names), config.width // 2)
        """The same network with no program to read, so it gives P(question | table)."""

    @property
    def row_names(self) -> RowNames:
        return {"tags": self.lexicon.tags.names}

    def reconstruction(self, pairs: Sequence[Pair]) -> Tensor:
        """[pairs]: log P(question | program, table)."""
        prompts = [self.lexicon.prompt(program, graph.table) for graph, program in pairs]
        log_probs: Tensor = self.generator(prompts, [self.lexicon.target(graph.question.tokens) for graph, _ in pairs])
        return log_probs

    def fluency(self, graphs: Sequence[Graph], *, spell_unknown: bool = True) -> Tensor:
        """[questions]: log P(question | table)."""
        prompts = [self.lexicon.prompt(None, graph.table) for graph in graphs]
        targets = [self.lexicon.target(graph.question.tokens) for graph in graphs]
        log_probs: Tensor = self.language_model(prompts, targets, spell_unknown=spell_unknown)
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
                prompts = [self.lexicon.prompt(*pair) for pair in programs[start : start + _BATCH]]
                questions += map(self.lexicon.spell, self.generator.write(prompts, temperature), prompts)
        return questions


def critic_of(models: QuestionModels | None) -> Critic | None:
    """Dual inference: what the question models add to each program's log-probability, if they have a say."""
    if not (models and models.config.inference):
        return None
    return lambda pairs: [models.config.inference * verdict for verdict in models.judge(pairs)]


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[None]:
    was_training = module.training
    module.eval()
    try:
        yield
    finally:
        module.train(was_training)
