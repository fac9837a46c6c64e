"""A trainer with the dual loop: its models, its optimiser, and which piece runs on what at each step."""

import math
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import torch
from torch import Tensor

from nlprog.data.dataset import Asked
from nlprog.dual.losses import DualLosses
from nlprog.dual.metrics import measure_generator
from nlprog.dual.models import QuestionModels, critic_of
from nlprog.dual.prior import Prior
from nlprog.dual.store import build_models, describe_models, load_question_models, renaming_for, save_question_models
from nlprog.dual.words import Lexicon
from nlprog.search.linker import table_graph
from nlprog.storage.checkpoints import Checkpoint
from nlprog.storage.damage import loading
from nlprog.storage.models import model_folder
from nlprog.support.progress import notice
from nlprog.training.batches import Batches
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.optimizer import Optimizer
from nlprog.training.problem import Problem
from nlprog.training.questions import Questions
from nlprog.training.step import Attempt
from nlprog.training.trainer import Trainer

_MAX_BATCHES = 4
"""A step takes at most this many times as many unlabelled questions as labelled ones."""
_GENERATOR_SAMPLE = 300
"""Dev questions on which the generator is measured, once the policy is trained."""


class DualTrainer(Trainer):
    def __init__(self, config: Config, corpus: Corpus, device: torch.device, checkpoint: Checkpoint | None = None):
        super().__init__(config, corpus, device, checkpoint)
        dual, stored = config.dual, checkpoint and checkpoint.get("dual")
        self._tables, unlabeled = corpus.tables(config), corpus.unlabeled(config, self.parser.grammar)
        self._grammar = unlabeled.grammar
        notice(f"the dual loop has {len(unlabeled.items):,} unlabelled questions and {len(self._tables):,} tables")
        self.models = self._starting_models(unlabeled, stored).to(device).train()
        self.models.config = msgspec.structs.replace(dual, width=self.models.config.width)
        self._models_optimizer = Optimizer(self.models, config.train, lambda _: dual.learning_rate)
        self.policy_optimizers.append(self._models_optimizer)
        self.critic = critic_of(self.models)
        self._losses = DualLosses(dual, self.parser, self.models)

        self._first_step = math.floor(dual.start * self.policy_steps)
        self._unlabeled = unlabeled.inputs(self.parser) if dual.question_loop and dual.unlabeled_epochs else []
        size = math.ceil(dual.unlabeled_epochs * len(self._unlabeled) / max(self.policy_steps - self._first_step, 1))
        self._batches = Batches(
            unlabeled.lengths(self.parser) if self._unlabeled else [],
            max(1, min(size, _MAX_BATCHES * config.train.batch_size)),
            config.seed,
        )
        if checkpoint:
            self._restore_models(checkpoint)

    def state(self) -> Checkpoint:
        tensors = {"models": self.models.state_dict(), "optimizer": self._models_optimizer.state_dict()}
        return super().state() | {"dual": describe_models(self.models) | tensors}

    def save(self, folder: Path) -> None:
        if self.config.dual.needs_generator:
            folder.mkdir(exist_ok=True)
            save_question_models(self.models, folder)
        super().save(folder)

    def evaluate(self) -> dict[str, float]:
        scores, examples = super().evaluate(), self.dev.items
        if scores and self.config.dual.needs_generator and self.step == self.policy_steps:
            sample = examples[:: math.ceil(len(examples) / _GENERATOR_SAMPLE)]
            measures = measure_generator(self.models, self.parser, self.corpus.dataset, sample)
            scores |= {f"dev/{name}": value for name, value in measures.items()}
        return scores

    def _train_policy(self) -> dict[str, float]:
        self._losses.metrics = {}
        return super()._train_policy() | self._losses.metrics

    def _revise(self, tried: Attempt, problems: Sequence[Problem]) -> Attempt:
        if self.step < self._first_step:
            return tried
        return tried._replace(rollout=self._losses.reward_reconstruction(tried.rollout, problems))

    def _further_losses(self, tried: Attempt, problems: Sequence[Problem]) -> list[Tensor]:
        config, step, looping = self.config, self.step, self.step >= self._first_step
        losses = [self._losses.supervise(tried, problems, looping=looping)] if config.dual.needs_generator else []
        if looping and self._unlabeled:
            losses.append(
                self._losses.question_loop([self._unlabeled[i] for i in self._batches[step - self._first_step]])
            )
        if looping and config.dual.invents:
            random = Random(f"{config.seed} {step}")
            tables = random.choices(self._tables, k=round(config.dual.programs * config.stretch))
            losses.append(self._losses.program_loop(tables, self._grammar, self, random))
        return losses

    def _starting_models(self, unlabeled: Questions[Asked], stored: dict[str, Any] | None) -> QuestionModels:
        config, grammar = self.config, self.parser.grammar
        if stored and stored["words"] is not None:
            with loading("the checkpoint's generator"):
                return build_models(stored, grammar)
        if config.init and (models := load_question_models(model_folder(Path(config.init)), grammar)):
            return models
        lexicon = Lexicon.learn(
            map(table_graph, chain(self.corpus.graphs(config, grammar), unlabeled.graphs())), grammar
        )
        return QuestionModels(config.dual, lexicon, Prior(grammar))

    def _restore_models(self, checkpoint: Checkpoint) -> None:
        with loading("the checkpoint's generator"):
            stored = checkpoint["dual"]
            renaming = renaming_for(self.models, stored)
            self.models.load_state_dict(renaming(stored["models"]))
            self.models.prior = Prior(self.parser.grammar, stored["prior"])
            self._models_optimizer.load_state_dict(stored["optimizer"], stored["models"], renaming)
