"""The learner: it takes gradient steps on the actors' weighted programs, and publishes its weights (Liang et al. 2018).

Actors take turns, a batch each. The learner keeps a copy of every memory, so a dead actor loses nothing that was
learnt from, and a checkpoint does not depend on the number of actors.
"""

import time
from collections import deque
from itertools import accumulate
from typing import Any

import torch

from nlprog.distributed.actor import Actor, Experience
from nlprog.distributed.cluster import ActorDied, Cluster, note_death, shard_by_table
from nlprog.distributed.transfer import pack_parser
from nlprog.policy.device import mixed_precision, send
from nlprog.policy.network import Policy
from nlprog.policy.trie_scores import TrieScores
from nlprog.storage.checkpoints import Checkpoint
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.examples import Memory
from nlprog.training.trainer import Trainer
from nlprog.training.training_set import TrainingSet


def experience_loss(policy: Policy, experience: Experience, entropy_weight: float) -> torch.Tensor:
    with mixed_precision(policy.device):
        scores = TrieScores(policy, policy.read(experience.questions), experience.tries)
    figures = send(experience.figures, policy.device)
    log_probs = scores.log_probs[:, : figures.shape[1]]
    weights = corrected(figures[..., 0], figures[..., 1], log_probs.detach())
    losses = -(weights * log_probs.masked_fill(weights == 0, 0.0)).sum(1) - entropy_weight * scores.entropy
    return (losses + policy.extras.loss(scores.reading.extras, experience.used_operators)).sum()


def corrected(weights: torch.Tensor, drawn: torch.Tensor, now: torch.Tensor) -> torch.Tensor:
    """Truncated importance sampling, on penalties alone. It departs from the paper, and is what makes staleness cheap.

    A log-probability has no floor, so a stale penalty would keep pushing down a program that is already unlikely.
    """
    return torch.where(weights < 0, weights * (now - drawn).clamp(max=0).exp(), weights)


class Learner(Trainer):
    def __init__(
        self, cluster: Cluster, config: Config, corpus: Corpus, device: torch.device, checkpoint: Checkpoint | None
    ):
        self._cluster, self._hosts = cluster, list[Any]()
        self._calls: deque[tuple[Any, int]] = deque()
        """For this step and the next few: the actor's reply, and the step of the weights that it was given."""
        super().__init__(config, corpus, device, checkpoint)

    def close(self) -> None:
        for host in self._hosts:
            self._cluster.stop(host)

    def _prepare(self, memories: list[Memory] | None) -> TrainingSet:
        self._sets = self.corpus.training(self.config, self.parser.grammar)
        self._shards = shard_by_table(
            [item for examples in self._sets for item in examples.items], self._cluster.actors
        )
        self._model, self._deaths = self._cluster.share(pack_parser(self.parser)), [0] * len(self._shards)
        self._hosts = self._cluster.start(len(self._shards))
        loading = [self._load(actor, memories) for actor in range(len(self._shards))]
        found: dict[int, Memory] = {}
        for actor, shard in enumerate(self._shards):
            while True:
                try:
                    found.update(zip(shard, self._wait(loading[actor]), strict=True))
                    break
                except ActorDied as error:
                    loading[actor] = self._revive(actor, error, memories)
        # The learner's own copies are prepared only for the reranker, a batch at a time.
        unkept = [examples.shard(range(len(examples.items)), keep=False) for examples in self._sets]
        return TrainingSet(unkept, self.parser, self.config, [found[i] for i in range(len(found))])

    def _train_policy(self) -> dict[str, float]:
        ahead = min(len(self._shards), self.config.train.max_staleness)
        for step in range(self.step + len(self._calls), min(self.step + ahead + 1, self.policy_steps)):
            self._calls.append(self._order(step))
        actor = self.step % len(self._shards)
        while True:
            try:
                experience: Experience = self._wait(self._calls[0][0])
                break
            except ActorDied as error:
                self._revive(actor, error, self.problems.memories)
                for i in range(0, len(self._calls), len(self._shards)):
                    self._calls[i] = self._order(self.step + i)
        started, staleness = time.process_time(), self.step - self._calls.popleft()[1]
        for position, memory in experience.memories.items():
            self.problems.replace(self._shards[actor][position], memory)
        self.update(experience_loss(self.policy, experience, self.config.objective.entropy_weight))
        return experience.metrics | {
            "actors/staleness": staleness,
            "actors/learner_seconds": time.process_time() - started,
        }

    def _order(self, step: int) -> tuple[Any, int]:
        turn, actor = divmod(step, len(self._shards))
        trained = self._share_weights(self.policy)
        return self._hosts[actor].call.remote(Actor.act, step, step / self.policy_steps, turn, trained), self.step

    def _share_weights(self, policy: Policy) -> Any:
        """Those that training changes."""
        names = [name for name, weight in self.policy.named_parameters() if weight.requires_grad]
        return self._cluster.share({name: policy.get_parameter(name).detach().cpu().numpy() for name in names})

    def _load(self, actor: int, memories: list[Memory] | None) -> Any:
        """Send an actor its shard. It replies with its memories, after searching for them if it was given none."""
        shard, host = self._shards[actor], self._hosts[actor]
        starts = accumulate((len(examples.items) for examples in self._sets), initial=0)
        sets = [
            examples.shard([i - start for i in shard if 0 <= i - start < len(examples.items)], keep=examples.keep)
            for examples, start in zip(self._sets, starts, strict=False)
        ]
        made = host.keep.remote(
            Actor,
            self.config,
            self._model,
            self._share_weights(self.reference) if self.reference else None,
            sets,
            memories and [memories[i] if i < len(memories) else [] for i in shard],
        )
        return host.call.remote(_memories, made)

    def _revive(self, actor: int, error: ActorDied, memories: list[Memory] | None) -> Any:
        self._deaths[actor] += 1
        note_death(error, self._deaths[actor])
        self._cluster.stop(self._hosts[actor])
        (self._hosts[actor],) = self._cluster.start(1)
        return self._load(actor, memories)

    def _wait(self, call: Any) -> Any:
        return self._cluster.wait(call, self.config.train.actor_timeout, "answer (train.actor_timeout)")


def _memories(actor: Actor, _made: None) -> list[Memory]:
    """It takes the result of making the actor, so that an error there is raised here."""
    return actor.memories()
