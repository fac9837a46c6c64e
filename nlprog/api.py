"""The Python interface: `nlprog.load`, `nlprog.read` and `nlprog.fit`."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from nlprog.answering.ensemble import Ensemble
from nlprog.answering.model import Model
from nlprog.answering.source import Source
from nlprog.policy.device import choose_device
from nlprog.resources import PACKAGED_MODEL

_Path: TypeAlias = str | PathLike[str]


def load(*models: _Path, device: str = "auto") -> Model:
    """A run or model folder; several for an ensemble; or, with none, the packaged model."""
    return Model(Ensemble([Path(model) for model in models or [PACKAGED_MODEL]], choose_device(device)))


def read(table: object, name: str | None = None, *, day_first: bool | None = None) -> Source:
    """Read a path or a frame once, to ask about it many times. Later changes to it are not seen.

    `name` picks a workbook's sheet or a database's table. `day_first` settles dates such as 01/02/2024.
    """
    return Source(table, name, day_first=day_first)


def fit(
    dataset: _Path,
    out: _Path,
    *,
    init: _Path | None = None,
    config: _Path | None = None,
    settings: Mapping[str, str | float | bool] | None = None,
    resume: bool = False,
    device: str = "auto",
) -> Model:
    """Train as `nlprog train` does, and load the best model. `settings` has dotted keys, as in {"train.epochs": 2}."""
    from nlprog.training.launch import launch, resolve_config
    from nlprog.training.run import Run

    assignments = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in (settings or {}).items()]
    run, flags = Run(Path(out)), {"dataset": str(dataset), "init": None if init is None else str(init)}
    resolved = resolve_config(None if config is None else str(config), assignments, flags, run if resume else None)
    launch(resolved, run, device, resume=resume)
    return load(out, device=device)
