"""The trainer's state, and how one batch changes it. Every objective goes through here."""

import inspect
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from executors.errors import InputError
from executors.interpreter import Executor, interpret
from nlprog.policy.beam import Diverged, predict
from nlprog.policy.device import mixed_precision
from nlprog.policy.network import Policy
from nlprog.policy.store import load_policy, new_policy
from nlprog.search.graph import Route
from nlprog.training.config import Config, TrainConfig
from nlprog.training.corpus import Corpus
from nlprog.training.objectives import find_objective
from nlprog.training.step import Problem, attempt, grow_memories, rerank_loss, score_memories, step_metrics

_BATCHES_PER_BUCKET = 40


class Trainer:
    """All randomness follows from the seed and the step, so a checkpoint needs no generator state."""

    def __init__(self, config: Config, corpus: Corpus, device: torch.device, state: dict[str, Any] | None = None):
        self.config, self.corpus = config, corpus
        self.objective = find_objective(config.objective.name)
        self.executor = _executor(config.executor)
        if config.train.threads:
            torch.set_num_threads(config.train.threads)
        torch.manual_seed(config.seed)
        policy = load_policy(Path(config.init)) if config.init else new_policy(config.policy, corpus.graphs("train"))
        self.policy = policy.to(device)
        self.optimizer = _optimizer(self.policy, config.train, device)
        self.step = 0
        if state:
            self.step = state["step"]
            self.policy.load_state_dict(state["policy"])
            self.optimizer.load_state_dict(state["optimizer"])
            memories = msgspec.json.decode(state["memories"], type=list[list[Route]])
        elif self.objective.memory:
            memories = corpus.search(config.search)
        else:
            memories = [[] for _ in corpus.examples("train")]
        self.problems = corpus.problems(self.policy, memories)
        self._dev_inputs = corpus.inputs("dev", self.policy)
        self.steps_per_epoch = math.ceil(len(self.problems) / config.train.batch_size)
        self.policy_steps = math.ceil(config.train.epochs * self.steps_per_epoch)
        self.total_steps = self.policy_steps + math.ceil(config.train.rerank_epochs * self.steps_per_epoch)
        self._lengths = tuple(len(problem.input.tokens) for problem in self.problems)

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "finished": self.step == self.total_steps,
            "data": fingerprints(self.config, self.corpus),
            "policy": self.policy.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "memories": msgspec.json.encode([problem.memory.programs for problem in self.problems]).decode(),
        }

    def batch(self, step: int) -> list[Problem]:
        epoch, position = divmod(step, self.steps_per_epoch)
        batches = _batches(self._lengths, self.config.train.batch_size, self.config.seed, epoch)
        return [self.problems[i] for i in batches[position]]

    def train_step(self) -> dict[str, float]:
        """Train the policy on the next batch or, once the policy is done, the reranker."""
        config, problems = self.config, self.batch(self.step)
        _seed(config.seed, self.step)
        if not self.policy.training:
            self.policy.train()
        if self.step >= self.policy_steps:
            with mixed_precision(self.policy.device):
                loss, metrics = rerank_loss(self.policy, problems)
            self._update(loss, self.step - self.policy_steps, self.total_steps - self.policy_steps)
            return metrics
        with mixed_precision(self.policy.device):
            scores = score_memories(self.policy, problems)
            tried = attempt(scores, problems, self.objective, config.objective, self.executor)
        loss = self.objective.loss(tried.rollout, config.objective)
        if not (isinstance(loss, torch.Tensor) and loss.shape == (len(problems),) and loss.requires_grad):
            raise InputError(f"{config.objective.name} must return a tensor with a gradient and one loss per question")
        loss = loss - config.objective.entropy_weight * tried.entropy
        self._update(loss, self.step, self.policy_steps)
        if self.objective.memory:
            grow_memories(problems, tried, config.search.capacity)
        return step_metrics(tried, loss, config.objective, self.objective)

    def _update(self, loss: torch.Tensor, done: int, steps: int) -> None:
        """One optimiser step, at a rate that warms up and then falls to zero over `steps`."""
        config = self.config.train
        self.optimizer.zero_grad()
        (loss.sum() / config.batch_size).backward()
        parameters = [parameter for group in self.optimizer.param_groups for parameter in group["params"]]
        norm = torch.nn.utils.clip_grad_norm_(parameters, config.max_gradient_norm, foreach=True)
        if not (norm + loss.sum()).isfinite():
            raise Diverged(f"the loss or its gradient is NaN or infinite at step {self.step + 1}")
        warmup = min(config.warmup_steps, math.ceil(steps / 10))
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * min((done + 1) / warmup, 1 - done / steps)
        self.optimizer.step()
        self.step += 1

    def evaluate(self) -> dict[str, float]:
        """The dataset's own measures on dev; none if it has no dev split."""
        if not self._dev_inputs:
            return {}
        programs = [prediction.program for prediction in predict(self.policy, self._dev_inputs)]
        scores = self.corpus.dataset.score("dev", self.corpus.examples("dev"), programs)
        return {f"dev/{name}": value for name, value in scores.items()}


def fingerprints(config: Config, corpus: Corpus) -> dict[str, str]:
    """What a resumed run must find unchanged, besides its settings: its data, and an objective of the user's own."""
    if ":" not in config.objective.name:
        return corpus.fingerprints()
    return corpus.fingerprints() | {"objective's code": inspect.getsource(find_objective(config.objective.name).loss)}


def _seed(seed: int, step: int) -> None:
    # torch.manual_seed would do, but it records a stack trace for each kind of accelerator on every call.
    mixed = int(np.random.SeedSequence([seed, step]).generate_state(1)[0])
    torch.default_generator.manual_seed(mixed)
    for generator in torch.cuda.default_generators:
        generator.manual_seed(mixed)


def _executor(name: str) -> Executor:
    if name == "interpreter":
        return interpret
    from executors.sql import DuckDBExecutor

    return DuckDBExecutor()


def _optimizer(policy: Policy, config: TrainConfig, device: torch.device) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[torch.Tensor]] = {}
    for name, parameter in policy.named_parameters():
        if parameter.requires_grad:
            pretrained = name.startswith("encoder.") and policy.config.encoder
            rate = config.pretrained_learning_rate if pretrained else config.learning_rate
            groups.setdefault((rate, config.weight_decay * (parameter.dim() > 1)), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": group, "peak_lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
        betas=(0.9, 0.98),
        fused=device.type in ("cpu", "cuda"),
    )


@lru_cache(maxsize=1)
def _batches(lengths: Sequence[int], size: int, seed: int, epoch: int) -> list[list[int]]:
    """An epoch's batches, in random order. Each holds questions of about one length, so little of it is padding."""
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(lengths)).tolist()
    bucket = size * _BATCHES_PER_BUCKET
    order = [i for at in range(0, len(order), bucket) for i in sorted(order[at : at + bucket], key=lengths.__getitem__)]
    return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]
