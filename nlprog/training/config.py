"""A run's settings."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from nlprog.policy.config import PolicyConfig
from nlprog.search.exploration import SearchConfig
from nlprog.support.settings import Count, Rate, Settings, Share
from nlprog.training.dual_config import DualConfig


class ObjectiveConfig(Settings, frozen=True):
    name: str = "mapo"
    reward: str = "exact"
    """A built-in reward, or module:function."""
    options: dict[str, bool | int | float | str] = msgspec.field(default_factory=dict)
    """Settings that belong to one objective: the parameters of its function, after the first two."""
    baseline: bool = False
    """Whether MAPO subtracts the memory's expected reward from every reward."""
    min_weight: Share = 0.1
    """MAPO's α, the floor on the memory's weight. 0 turns clipping off and leaves the gradient unbiased."""
    samples: Count = 2
    """Programs drawn per question and step, over both strata."""
    inside: Literal["sum", "sample"] = "sum"
    """Whether MAPO's inside stratum is summed exactly, in place of its share of the samples, or sampled."""
    inside_share: Share = 0.5
    """The inside stratum's share of the samples. Each stratum gets at least one."""
    augment_weight: Share = 0.1
    """λ in `augmented`."""
    entropy_weight: Rate = 0.01

    @property
    def split(self) -> tuple[int, int]:
        """How many samples go inside the memory, and how many outside."""
        inside = max(1, min(round(self.samples * self.inside_share), self.samples - 1))
        return inside, max(1, self.samples - inside)


class TrainConfig(Settings, frozen=True):
    epochs: Annotated[float, Meta(gt=0, le=1e6)] = 4.0
    rerank_epochs: Annotated[float, Meta(ge=0, le=1e6)] = 0.0
    """Epochs for the reranker, after the policy's."""
    batch_size: Count = 32
    learning_rate: Rate = 1e-3
    pretrained_learning_rate: Rate = 1e-4
    warmup_steps: Count = 100
    weight_decay: Rate = 0.01
    max_gradient_norm: Annotated[float, Meta(gt=0)] = 1.0
    evaluations: Count = 4
    """Dev evaluations, evenly spaced over the policy's training. One more follows the reranker's."""
    log_every: Count = 50
    checkpoint_every: Count = 200
    threads: Annotated[int, Meta(ge=0, le=1024)] = 0
    """CPU threads for torch; 0 leaves its default."""
    tensorboard: bool = False
    keep_prepared: Annotated[int, Meta(ge=0)] = 100_000
    """A set of more questions than this is linked and tokenised again at each visit, which saves memory."""
    max_staleness: Annotated[int, Meta(ge=0)] = 32
    """With actors: how many steps the weights that drew a batch may lag behind those that learn from it."""
    actor_timeout: Annotated[float, Meta(gt=0)] = 1800.0
    """Seconds to wait for an actor before stopping the run."""
    shuffle_columns: Share = 0.0
    """The chance that the encoder meets a training table's columns in a random order."""
    average_last: Share = 0.0
    """The policy ends as the mean of its weights over this share of its steps."""


class SourceConfig(Settings, frozen=True):
    dataset: str = ""
    data: str = ""
    questions: Count = 10_000
    """At most this many of its questions."""


class MixConfig(SourceConfig, frozen=True):
    """More training questions than the dataset's own."""

    also: SourceConfig = SourceConfig()
    """A third dataset."""
    deleted: Share = 0.0
    """The share of lookups that are also learnt with the rows that they name deleted, and so with no match."""


class Config(Settings, frozen=True):
    format: Literal[2] = 2
    """The version of a run folder's config.toml and metrics.jsonl."""
    dataset: str = "demo"
    data: str = ""
    """A benchmark's archive or folder; "" downloads it. A resumed run checks what the data holds, not where it is."""
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    init: str = ""
    """A trained model to start from. Its network replaces the `policy` settings."""
    operators: tuple[str, ...] = ()
    """Modules that declare operators of the user's own."""
    executor: Literal["interpreter", "duckdb"] = "interpreter"
    """What runs sampled programs to get their rewards."""
    labeled_fraction: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """The share of the training questions that keep their answers."""
    objective: ObjectiveConfig = ObjectiveConfig()
    search: SearchConfig = SearchConfig()
    policy: PolicyConfig = PolicyConfig()
    train: TrainConfig = TrainConfig()
    mix: MixConfig = MixConfig()
    dual: DualConfig = DualConfig()

    @property
    def needing_steps(self) -> list[str]:
        """The settings that are on, and that do not work on sketches."""
        settings = {
            "--dual": self.dual.enabled,
            "train.rerank_epochs": self.train.rerank_epochs,
            "policy.extras.value_iteration": self.policy.extras.value_iteration,
            "mix.deleted": self.mix.deleted,
            "search.resamples": self.search.resamples,
        }
        return [name for name, is_on in settings.items() if is_on]

    @property
    def stretch(self) -> float:
        """The factor on epochs and on invented programs. Fewer answers need more passes, though not as many steps."""
        return 1 / math.sqrt(self.labeled_fraction)


def flatten(config: Config) -> dict[str, Any]:
    """Every setting, by its dotted key."""
    return dict(_flatten(msgspec.to_builtins(config)))


def significant(config: Config) -> dict[str, Any]:
    """The settings that can change a run's result."""
    idle = ("data", "mix.data", "mix.also.data", "train.keep_prepared", "train.actor_timeout")
    settings = flatten(config if config.dual.enabled else msgspec.structs.replace(config, dual=DualConfig()))
    return {key: value for key, value in settings.items() if key not in idle}


def differences(old: Config, new: Config) -> Iterator[str]:
    before, after = significant(old), significant(new)
    changed = (key for key in before | after if before.get(key) != after.get(key))
    return (f"{key} was {before.get(key)!r} and is now {after.get(key)!r}" for key in changed)


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
