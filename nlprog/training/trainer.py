"""The trainer's state, and how one batch changes it. Every objective goes through here."""

import json
import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import TypeAlias

import torch
from torch import Tensor

from nlprog.data.dataset import Example
from nlprog.decoding.beam import Diverged
from nlprog.decoding.calibration import Calibration
from nlprog.decoding.prediction import Critic, choose, weigh
from nlprog.policy.device import mixed_precision
from nlprog.policy.network import NAMED_WEIGHTS
from nlprog.storage.checkpoints import Checkpoint
from nlprog.storage.damage import loading
from nlprog.storage.models import describe_language, describe_network, load_calibration, save_calibration, save_parser
from nlprog.storage.names import Renaming
from nlprog.storage.runs import Verdict
from nlprog.support.resources import PACKAGED, PACKAGED_MODEL
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.examples import Memory
from nlprog.training.judge import Judge
from nlprog.training.objectives import find_objective
from nlprog.training.optimizer import Average, Optimizer
from nlprog.training.problem import Problem
from nlprog.training.reranking import rerank_loss
from nlprog.training.starting import encode_memories, fingerprints, starting_parser, stored_memories
from nlprog.training.step import (
    Attempt,
    attempt,
    grow_memories,
    in_context,
    objective_loss,
    score_memories,
    seed_step,
    shuffled,
    step_metrics,
    used_operators,
)
from nlprog.training.training_set import TrainingSet, starting_memories


class Trainer:
    """All randomness follows from the seed and the step, so a checkpoint needs no generator state."""

    def __init__(self, config: Config, corpus: Corpus, device: torch.device, checkpoint: Checkpoint | None = None):
        self.config, self.corpus, train = config, corpus, config.train
        self.objective = find_objective(config.objective)
        self.judge = Judge.of(config)
        if train.threads:
            torch.set_num_threads(train.threads)
        torch.default_generator.manual_seed(config.seed)
        self.parser = starting_parser(config, corpus, checkpoint).to(device)
        self.policy = self.parser.policy.train()
        self.reference = deepcopy(self.policy).eval().requires_grad_(False) if self.objective.reference else None
        """The policy that the run started from, if the objective asks for it."""
        if checkpoint:
            self._restore_weights(checkpoint)
        self.problems = self._prepare(stored_memories(checkpoint) if checkpoint else None)
        self.dev = corpus.dev(self.parser.grammar)
        self._dev_inputs = self.dev.inputs(self.parser)
        self.steps_per_epoch = math.ceil(len(self.problems.memories) / train.batch_size)
        self.policy_steps = math.ceil(train.epochs * config.stretch * self.steps_per_epoch)
        self.total_steps = self.policy_steps + math.ceil(train.rerank_epochs * self.steps_per_epoch)

        self.step = 0
        self.optimizer = Optimizer(self.policy, train, self._peak_rate)
        self.policy_optimizers = [self.optimizer]
        """Those that step while the policy is trained."""
        self.critic: Critic | None = None
        self._average = Average(self.policy, round(train.average_last * self.policy_steps))
        inherited = load_calibration(PACKAGED_MODEL) if config.init == PACKAGED else Calibration()
        self._calibration = inherited._replace(questions=0)
        """Until it is fitted on dev."""
        self.verdicts: list[Verdict] = []
        """Of the last evaluation."""
        if checkpoint:
            self._restore_progress(checkpoint)

    @property
    def progress(self) -> float:
        return self.step / self.policy_steps

    def state(self) -> Checkpoint:
        return {
            "step": self.step,
            "finished": self.step == self.total_steps,
            "data": fingerprints(self.config, self.corpus),
            "network": json.dumps(describe_network(self.parser)),
            **describe_language(self.parser),
            "memories": encode_memories(self.problems.memories),
            "policy": self.policy.state_dict(),
            "reference": self.reference.state_dict() if self.reference else None,
            "optimizer": self.optimizer.state_dict(),
            "average": self._average.state_dict(),
        }

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        save_calibration(self._calibration, folder)
        save_parser(self.parser, folder)

    def train_step(self) -> dict[str, float]:
        """Train the policy on the next batch or, once the policy is done, the reranker."""
        seed_step(self.config.seed, self.step)
        if not self.policy.training:
            self.policy.train()
        if self.step < self.policy_steps:
            return self._train_policy()
        with mixed_precision(self.policy.device):
            loss, metrics = rerank_loss(self.parser, self.problems.batch(self.step))
        self.update(loss.sum())
        return metrics

    def update(self, loss: Tensor) -> None:
        """Take one step down a loss that is summed over a batch."""
        (loss / self.config.train.batch_size).backward()
        if not sum((optimizer.clip().to(loss.device) for optimizer in self.policy_optimizers), loss).isfinite():
            raise Diverged(f"the loss or its gradient is NaN or infinite at step {self.step + 1}")
        if self.step < self.policy_steps:
            for optimizer in self.policy_optimizers:
                optimizer.step(self.step, self.policy_steps)
            self._average.update(self.policy_steps - self.step - 1)
        else:
            self.optimizer.step(self.step - self.policy_steps, self.total_steps - self.policy_steps)
        self.step += 1

    def evaluate(self) -> dict[str, float]:
        """The dataset's own measures on dev; none if it has no dev split. It also calibrates the confidence."""
        if not self._dev_inputs:
            return {}
        examples, beams = self.dev.items, weigh(self.parser, self._dev_inputs, self.critic)
        predictions = list(map(choose, beams))
        programs = [prediction.program for prediction in predictions]
        self._calibration = Calibration.fit(beams, predictions, list(map(Example.is_answered_by, examples, programs)))
        tables: dict[object, int] = {}
        self.verdicts = [
            Verdict(e.id, tables.setdefault(e.table, len(tables)), is_right)
            for e, is_right in zip(examples, self.corpus.dataset.verdicts(examples, programs), strict=True)
        ]
        return {f"dev/{name}": value for name, value in self.corpus.dataset.score("dev", examples, programs).items()}

    def close(self) -> None:
        """Stop any other processes."""

    def _prepare(self, stored: list[Memory] | None) -> TrainingSet:
        sets = self.corpus.training(self.config, self.parser.grammar)
        return TrainingSet(sets, self.parser, self.config, starting_memories(sets, self.config, stored))

    def _train_policy(self) -> dict[str, float]:
        config, step, problems = self.config, self.step, self.problems.batch(self.step)
        with mixed_precision(self.policy.device):
            sampler = score_memories(self.policy, problems, shuffled(problems, config, step))
            tried = attempt(sampler, problems, self.objective, config.objective, self.judge)
        tried = self._revise(in_context(tried, problems, self.progress, self.reference), problems)
        loss = objective_loss(tried.rollout, self.objective, config.objective)
        loss = loss - config.objective.entropy_weight * tried.entropy
        labels = used_operators(self.parser, problems, tried.rollout)
        loss = loss + self.policy.extras.loss(sampler.scores.reading.extras, labels)
        self.update(sum(self._further_losses(tried, problems), loss.sum()))
        if self.objective.memory:
            grow_memories(problems, tried, config.search.capacity)
            self.problems.note(step, problems)
        return step_metrics(tried, loss, config.objective, self.objective)

    def _revise(self, tried: Attempt, problems: Sequence[Problem]) -> Attempt:
        """Where a subclass may change what the objective is given."""
        return tried

    def _further_losses(self, tried: Attempt, problems: Sequence[Problem]) -> list[Tensor]:
        """Where a subclass may add losses, each summed over the batch."""
        return []

    def _restore_weights(self, checkpoint: Checkpoint) -> None:
        with loading("the checkpoint"):
            self.policy.load_state_dict(self._renaming(checkpoint)(checkpoint["policy"]))
            if self.reference:
                self.reference.load_state_dict(self._renaming(checkpoint)(checkpoint["reference"]))

    def _restore_progress(self, checkpoint: Checkpoint) -> None:
        with loading("the checkpoint"):
            self.step, renaming = checkpoint["step"], self._renaming(checkpoint)
            self.optimizer.load_state_dict(checkpoint["optimizer"], checkpoint["policy"], renaming)
            self._average.load_state_dict(renaming(checkpoint["average"]))

    def _renaming(self, checkpoint: Checkpoint) -> Renaming:
        return Renaming(NAMED_WEIGHTS, checkpoint["layout"], self.policy.row_names)

    def _peak_rate(self, name: str) -> float:
        pretrained = name.startswith("encoder.") and self.policy.config.encoder
        return self.config.train.pretrained_learning_rate if pretrained else self.config.train.learning_rate


MakeTrainer: TypeAlias = Callable[[Config, Corpus, torch.device, Checkpoint | None], Trainer]
