"""The trainer's state, and how one batch changes it. Every objective goes through here."""

import inspect
import math
from pathlib import Path
from typing import Any

import msgspec
import torch

from nlprog.answering.calibration import Calibration
from nlprog.data.dataset import Example
from nlprog.dual.metrics import measure_generator
from nlprog.dual.models import critic_of, save_partners
from nlprog.dual.training import DualTraining
from nlprog.policy.beam import Diverged, choose, weigh
from nlprog.policy.device import mixed_precision
from nlprog.policy.network import Policy
from nlprog.policy.store import load_policy, new_policy, save_policy
from nlprog.search.graph import Route
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.objectives import find_objective
from nlprog.training.optimizer import Average, Optimizer
from nlprog.training.problems import Problems
from nlprog.training.step import (
    attempt,
    grow_memories,
    likeliest,
    make_executor,
    objective_loss,
    rerank_loss,
    score_memories,
    seed_step,
    shuffled,
    step_metrics,
)

_GENERATOR_SAMPLE = 300
"""Dev questions on which a dual run's generator is measured, once the policy is trained."""


class Trainer:
    """All randomness follows from the seed and the step, so a checkpoint needs no generator state."""

    def __init__(self, config: Config, corpus: Corpus, device: torch.device, state: dict[str, Any] | None = None):
        self.config, self.corpus = config, corpus
        self.objective = find_objective(config.objective.name)
        self.executor = make_executor(config.executor)
        train = config.train
        if train.threads:
            torch.set_num_threads(train.threads)
        torch.manual_seed(config.seed)
        self.policy = _initial_policy(config, corpus).to(device)
        self.problems = self._prepare(msgspec.json.decode(state["memories"], type=list[list[Route]]) if state else None)
        self._dev_inputs = corpus.dev().inputs(self.policy)
        self.steps_per_epoch = math.ceil(len(self.problems.memories) / train.batch_size)
        self.policy_steps = math.ceil(train.epochs * config.stretch * self.steps_per_epoch)
        self.total_steps = self.policy_steps + math.ceil(train.rerank_epochs * self.steps_per_epoch)

        self.step = 0
        self.optimizer = Optimizer(self.policy, train, self._peak_rate)
        self._average = Average(self.policy, round(train.average_last * self.policy_steps))
        self.dual = (
            DualTraining(config, corpus, self.policy, self.objective, self.policy_steps)
            if config.dual.enabled
            else None
        )
        self._partners = self.dual.partners if self.dual and config.dual.needs_generator else None
        self._calibration = Calibration()
        if state:
            self.step = state["step"]
            for name, part in self._parts().items():
                part.load_state_dict(state.get(name, {}))

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "finished": self.step == self.total_steps,
            "data": fingerprints(self.config, self.corpus),
            "memories": msgspec.json.encode(self.problems.memories).decode(),
            **{name: part.state_dict() for name, part in self._parts().items()},
        }

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        if self._partners:
            save_partners(self._partners, folder)
        self._calibration.save(folder)
        save_policy(self.policy, folder)

    def train_step(self) -> dict[str, float]:
        """Train the policy on the next batch or, once the policy is done, the reranker."""
        seed_step(self.config.seed, self.step)
        if not self.policy.training:
            self.policy.train()
        if self.step < self.policy_steps:
            return self._train_policy()
        with mixed_precision(self.policy.device):
            loss, metrics = rerank_loss(self.policy, self.problems.batch(self.step))
        self.update(loss.sum())
        return metrics

    def close(self) -> None:
        """Stop any other processes."""

    def _prepare(self, memories: list[list[Route]] | None) -> Problems:
        return Problems(self.corpus.training(self.config), self.policy, self.config, memories)

    def _train_policy(self) -> dict[str, float]:
        config, problems = self.config, self.problems.batch(self.step)
        with mixed_precision(self.policy.device):
            scores = score_memories(self.policy, problems, shuffled(problems, config, self.step))
            tried = attempt(scores, problems, self.objective, config.objective, self.executor)
        if self.dual:
            tried = tried._replace(rollout=self.dual.reward(tried.rollout, problems, self.step))
        loss = objective_loss(tried.rollout, self.objective, config.objective)
        loss = loss - config.objective.entropy_weight * tried.entropy
        loss = loss + self.policy.extras.loss(scores.reading.notes, lambda: likeliest(problems, tried.rollout))
        step = self.step
        self.update(sum(self.dual.losses(tried, problems, step) if self.dual else (), loss.sum()))
        if self.objective.memory:
            grow_memories(problems, tried, config.search.capacity)
            self.problems.note(step, problems)
        metrics = step_metrics(tried, loss, config.objective, self.objective)
        return metrics | self.dual.take_metrics() if self.dual else metrics

    def update(self, loss: torch.Tensor) -> None:
        """Take one step down a loss that is summed over a batch."""
        (loss / self.config.train.batch_size).backward()
        optimizers = [self.optimizer, *([self.dual.optimizer] if self.dual else [])]
        if not sum((optimizer.clip().to(loss.device) for optimizer in optimizers), loss).isfinite():
            raise Diverged(f"the loss or its gradient is NaN or infinite at step {self.step + 1}")
        if self.step < self.policy_steps:
            for optimizer in optimizers:
                optimizer.step(self.step, self.policy_steps)
            self._average.update(self.policy_steps - self.step - 1)
        else:
            self.optimizer.step(self.step - self.policy_steps, self.total_steps - self.policy_steps)
        self.step += 1

    def evaluate(self) -> dict[str, float]:
        """The dataset's own measures on dev; none if it has no dev split. It also calibrates the confidence."""
        if not self._dev_inputs:
            return {}
        examples, partners = self.corpus.dev().items, self._partners
        beams = weigh(self.policy, self._dev_inputs, critic_of(partners))
        predictions = list(map(choose, beams))
        programs = [prediction.program for prediction in predictions]
        self._calibration = Calibration.fit(beams, predictions, list(map(Example.is_answered_by, examples, programs)))
        scores = self.corpus.dataset.score("dev", examples, programs)
        if partners and self.step == self.policy_steps:
            sample = examples[:: math.ceil(len(examples) / _GENERATOR_SAMPLE)]
            scores |= measure_generator(partners, self.policy, self.corpus.dataset, sample)
        return {f"dev/{name}": value for name, value in scores.items()}

    def _parts(self) -> dict[str, Any]:
        parts = {"policy": self.policy, "optimizer": self.optimizer, "average": self._average, "dual": self.dual}
        return {name: part for name, part in parts.items() if part}

    def _peak_rate(self, name: str) -> float:
        pretrained = name.startswith("encoder.") and self.policy.config.encoder
        return self.config.train.pretrained_learning_rate if pretrained else self.config.train.learning_rate


def fingerprints(config: Config, corpus: Corpus) -> dict[str, str]:
    """What a resumed run must find unchanged, besides its settings: its data, and an objective of the user's own."""
    marks, name = corpus.fingerprints(config), config.objective.name
    return marks | {"objective's code": inspect.getsource(find_objective(name).loss)} if ":" in name else marks


def _initial_policy(config: Config, corpus: Corpus) -> Policy:
    if config.init:
        policy = load_policy(Path(config.init))
        if not config.train.rerank_epochs:
            policy.reranker.silence()  # Its corrections were for the policy as it was.
        return policy
    return new_policy(config.policy, corpus.graphs(config))
