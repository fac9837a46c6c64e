"""How presets, files and flags combine into a run's settings."""

import tomllib
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec

from executors.errors import InputError
from nlprog.data.catalog import dataset_names
from nlprog.storage.upgrades import upgrade_settings
from nlprog.support.resources import PACKAGED, resource
from nlprog.support.settings import Settings
from nlprog.training.config import Config

PRESETS = ("small", "base", "large")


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
    also = msgspec.structs.replace(config.mix.also, **_absolute(config.mix.also, "dataset", "data"))
    mix = msgspec.structs.replace(config.mix, also=also, **_absolute(config.mix, "dataset", "data"))
    return msgspec.structs.replace(config, mix=mix, **_absolute(config, "dataset", "data", "init"))


def _absolute(settings: Settings, *keys: str) -> dict[str, str]:
    names = {"dataset": dataset_names(), "init": [PACKAGED]}
    paths = {key: getattr(settings, key) for key in keys}
    return {key: str(Path(path).resolve()) for key, path in paths.items() if path and path not in names.get(key, ())}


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
    return [*(_read_layers(parent) if parent else []), *upgrade_settings(layer)]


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


def _merge(base: dict[str, Any], update: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in update if isinstance(update[key], dict) and isinstance(base.get(key), dict)}
    return base | {key: _merge(base[key], value) if key in both else value for key, value in update.items()}


def _build(layers: Sequence[dict[str, Any]]) -> Config:
    try:
        return msgspec.convert(reduce(_merge, layers, dict[str, Any]()), Config)
    except msgspec.ValidationError as error:
        raise InputError(f"bad setting: {str(error).replace('$.', '')}") from None
