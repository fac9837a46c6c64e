"""The dual loop's part of a run: its models, its optimiser, and which piece runs on what at each step."""

import math
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import msgspec
from torch import Tensor

from nlprog.dual.learner import DualLearner
from nlprog.dual.models import Partners, load_partners
from nlprog.dual.prior import Prior
from nlprog.dual.words import Lexicon
from nlprog.policy.network import Policy
from nlprog.policy.store import model_folder
from nlprog.progress import notice
from nlprog.training.batches import Batches
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.objectives import Objective, Rollout
from nlprog.training.optimizer import Optimizer
from nlprog.training.step import Attempt, Problem

_MAX_BATCHES = 4
"""A step takes at most this many times as many unlabelled questions as labelled ones."""


class DualTraining:
    def __init__(self, config: Config, corpus: Corpus, policy: Policy, objective: Objective, steps: int) -> None:
        self._config, self._objective = config, objective
        self._tables, self._grammar = corpus.tables(config), corpus.dataset.grammar
        unlabeled, dual = corpus.unlabeled(config), config.dual
        notice(f"the dual loop has {len(unlabeled.items):,} unlabelled questions and {len(self._tables):,} tables")
        partners = load_partners(model_folder(Path(config.init))) if config.init else None
        if partners is None:
            lexicon = Lexicon.learn(chain(corpus.graphs(config), unlabeled.graphs()))
            partners = Partners(dual, lexicon, Prior())
        partners.config = msgspec.structs.replace(dual, width=partners.config.width)
        self.partners = partners.to(policy.device).train()
        self.optimizer = Optimizer(self.partners, config.train, lambda _: dual.learning_rate)
        self._learner = DualLearner(dual, policy, self.partners)
        self._first_step = math.floor(dual.start * steps)
        self._unlabeled = unlabeled.inputs(policy) if dual.question_loop and dual.unlabeled_epochs else []
        size = math.ceil(dual.unlabeled_epochs * len(self._unlabeled) / max(steps - self._first_step, 1))
        self._batches = Batches(
            unlabeled.lengths(policy) if self._unlabeled else [],
            max(1, min(size, _MAX_BATCHES * config.train.batch_size)),
            config.seed,
        )

    def reward(self, rollout: Rollout, problems: Sequence[Problem], step: int) -> Rollout:
        return self._learner.reward_reconstruction(rollout, problems) if step >= self._first_step else rollout

    def losses(self, tried: Attempt, problems: Sequence[Problem], step: int) -> list[Tensor]:
        config, learner, looping = self._config, self._learner, step >= self._first_step
        losses = [learner.supervise(tried, problems, looping=looping)] if config.dual.needs_generator else []
        if looping and self._unlabeled:
            losses.append(learner.question_loop([self._unlabeled[i] for i in self._batches[step - self._first_step]]))
        if looping and config.dual.invents:
            random = Random(f"{config.seed} {step}")
            tables = random.choices(self._tables, k=round(config.dual.programs * config.stretch))
            losses.append(learner.program_loop(tables, self._grammar, self._objective, config.objective, random))
        return losses

    def take_metrics(self) -> dict[str, float]:
        metrics, self._learner.metrics = self._learner.metrics, {}
        return metrics

    def state_dict(self) -> dict[str, Any]:
        prior = dict(self.partners.prior.counts)
        return {"models": self.partners.state_dict(), "prior": prior, "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.partners.load_state_dict(state["models"])
        self.partners.prior = Prior(state["prior"])
        self.optimizer.load_state_dict(state["optimizer"])
