"""A run's settings, and how presets, files and flags combine into them."""

import math
import tomllib
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from executors.errors import InputError
from nlprog.dual.config import DualConfig
from nlprog.policy.config import PolicyConfig
from nlprog.resources import PACKAGED, resource
from nlprog.search.exploration import SearchConfig
from nlprog.settings import Count, Rate, Settings, Share

PRESETS = ("small", "base", "large")
_NAMES = {"dataset": ("demo", "business", "wtq", "wikisql"), "init": (PACKAGED,)}
"""Values that are not paths."""


class ObjectiveConfig(Settings, frozen=True):
    name: str = "mapo"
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
    rerank_epochs: Annotated[float, Meta(ge=0, le=1e6)] = 1.0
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
    threads: Annotated[int, Meta(ge=0)] = 0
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


class MixConfig(Settings, frozen=True):
    """More training questions than the dataset's own."""

    dataset: str = ""
    data: str = ""
    questions: Count = 10_000
    """At most this many of the second dataset's."""
    deleted: Share = 0.0
    """The share of lookups that are also learnt with the rows that they name deleted, and so with no match."""


class Config(Settings, frozen=True):
    format: Literal[1] = 1
    """The version of a run folder's config.toml and metrics.jsonl."""
    dataset: str = "demo"
    data: str = ""
    """A benchmark's archive or folder; "" downloads it. A resumed run checks what the data holds, not where it is."""
    seed: Annotated[int, Meta(ge=0)] = 0
    init: str = ""
    """A trained model to start from. Its network replaces the `policy` settings."""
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
    def stretch(self) -> float:
        """The factor on epochs and on invented programs. Fewer answers need more passes, though not as many steps."""
        return 1 / math.sqrt(self.labeled_fraction)


def load_config(source: str | None, assignments: Sequence[str] = (), **flags: Any) -> Config:
    """Combine a preset or TOML file, then `key=value` assignments, then flags that are not None.

    A file may name a preset as `extends`. Its `[when.NAME]` tables apply only to the dataset, objective or init NAME.
    """
    overrides = [*map(_parse_assignment, assignments), *(_nest(k, v) for k, v in flags.items() if v is not None)]
    if source is None:
        source = "small" if _build(overrides).dataset == "demo" else "base"
    layers = _read_layers(source)
    conditions = [layer.pop("when", {}) for layer in layers]
    plain = _build([*layers, *overrides])
    stacked = []
    for layer, when in zip(layers, conditions, strict=True):
        if not isinstance(when, dict) or not all(isinstance(table, dict) for table in when.values()):
            raise InputError(f"{source}: `when` holds tables such as [when.wikisql.train]")
        stacked += [layer, *(when.get(name, {}) for name in (plain.dataset, plain.objective.name, plain.init))]
    config = _build([*stacked, *overrides])
    # Paths are made absolute, so that a run can be resumed from any folder.
    mix = msgspec.structs.replace(config.mix, **_absolute(config.mix, "dataset", "data"))
    return msgspec.structs.replace(config, mix=mix, **_absolute(config, "dataset", "data", "init"))


def flatten(config: Config) -> dict[str, Any]:
    """Every setting, by its dotted key."""
    return dict(_flatten(msgspec.to_builtins(config)))


def significant(config: Config) -> dict[str, Any]:
    """The settings that can change a run's result."""
    idle = ("data", "mix.data", "train.keep_prepared", "train.actor_timeout")
    settings = flatten(config if config.dual.enabled else msgspec.structs.replace(config, dual=DualConfig()))
    return {key: value for key, value in settings.items() if key not in idle}


def differences(old: Config, new: Config) -> Iterator[str]:
    before, after = significant(old), significant(new)
    return (f"{key} was {before[key]!r} and is now {after[key]!r}" for key in before if before[key] != after[key])


def _absolute(settings: Settings, *keys: str) -> dict[str, str]:
    paths = {key: getattr(settings, key) for key in keys}
    return {key: str(Path(path).resolve()) for key, path in paths.items() if path and path not in _NAMES.get(key, ())}


def _read_layers(source: str) -> list[dict[str, Any]]:
    path = resource("configs") / f"{source}.toml" if source in PRESETS else Path(source)
    if not path.is_file():
        raise InputError(f"--config {source} is neither a preset ({', '.join(PRESETS)}) nor a file")
    try:
        layer = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid UTF-8 TOML: {error}") from None
    parent = layer.pop("extends", None)
    if parent not in (None, *PRESETS):
        raise InputError(f"{source}: `extends` must be one of {', '.join(PRESETS)}")
    return [*(_read_layers(parent) if parent else []), layer]


def _parse_assignment(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(f"a setting looks like train.epochs=2, not {assignment!r}")
    try:
        return _nest(key.strip(), tomllib.loads(f"value = {text}")["value"])
    except ValueError:
        return _nest(key.strip(), text)


def _nest(key: str, value: Any) -> dict[str, Any]:
    head, _, rest = key.partition(".")
    return {head: _nest(rest, value) if rest else value}


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _merge(base: dict[str, Any], update: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in update if isinstance(update[key], dict) and isinstance(base.get(key), dict)}
    return base | {key: _merge(base[key], value) if key in both else value for key, value in update.items()}


def _build(layers: Sequence[dict[str, Any]]) -> Config:
    try:
        return msgspec.convert(reduce(_merge, layers, dict[str, Any]()), Config)
    except msgspec.ValidationError as error:
        raise InputError(f"bad setting: {str(error).replace('$.', '')}") from None
