"""The Python interface: `nlprog.load`, `nlprog.read` and `nlprog.fit`."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias

import torch

from executors.files.options import Options
from nlprog.answering.loaded_table import LoadedTable
from nlprog.answering.model import Model
from nlprog.decoding.ensemble import Ensemble, Member
from nlprog.dual.models import critic_of
from nlprog.dual.store import load_question_models
from nlprog.policy.device import choose_device, restoring_torch
from nlprog.storage.models import load_calibration, load_parser, model_folder
from nlprog.support.resources import PACKAGED_MODEL

_Path: TypeAlias = str | PathLike[str]


def load(*models: _Path, device: str = "auto") -> Model:
    """A run or model folder; several for an ensemble; or, with none, the packaged model."""
    return Model(load_ensemble([Path(model) for model in models or [PACKAGED_MODEL]], choose_device(device)))


def load_ensemble(paths: Sequence[Path], device: torch.device) -> Ensemble:
    members = []
    with restoring_torch(device):
        for folder in map(model_folder, paths):
            parser = load_parser(folder).to(device)
            models = load_question_models(folder, parser.grammar)
            members.append(Member(parser, load_calibration(folder), critic_of(models and models.to(device))))
    return Ensemble(members)


def read(
    table: object,
    name: str | None = None,
    *,
    day_first: bool | None = None,
    encoding: str | None = None,
    totals: Literal["auto", "keep"] = "auto",
    header: int | None = None,
) -> LoadedTable:
    """Read a table once, to ask about it many times. Later changes to it are not seen.

    `name` picks a workbook's sheet or a database's table. `day_first` settles dates such as 01/02/2024. With
    `totals="keep"`, every row is data. `header` is the number of the row that names the columns.
    """
    return LoadedTable(table, Options(name, day_first, encoding, totals, header))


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
    from nlprog.launch import launch, resolve_config
    from nlprog.training.run import Run

    assignments = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in (settings or {}).items()]
    run, flags = Run(Path(out)), {"dataset": str(dataset), "init": None if init is None else str(init)}
    resolved = resolve_config(None if config is None else str(config), assignments, flags, run if resume else None)
    with restoring_torch(choose_device(device)):
        launch(resolved, run, device, resume=resume)
    return load(out, device=device)
