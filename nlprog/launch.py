"""Starting a run, as the commands and the Python interface all do. Bad input is refused before torch is imported."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from executors.errors import InputError
from nlprog.data.catalog import open_dataset
from nlprog.distributed.connecting import connect
from nlprog.support.plugins import import_operators
from nlprog.training.config import Config
from nlprog.training.configuring import load_config
from nlprog.training.run import Run

if TYPE_CHECKING:
    import torch

    from nlprog.storage.checkpoints import Checkpoint
    from nlprog.training.corpus import Corpus
    from nlprog.training.trainer import Trainer


def resolve_config(
    source: str | None, assignments: Sequence[str], flags: dict[str, Any], resumed: Run | None
) -> Config:
    """A resumed run's own settings stand in for a missing `source`."""
    stored = str(resumed.config_path) if resumed and resumed.config_path.is_file() else None
    return load_config(source or stored, assignments, **flags)


def launch(
    config: Config, run: Run, device: str, *, resume: bool, actors: int | None = None, address: str | None = None
) -> "Trainer":
    run.check_free(config, resume=resume)
    if actors and config.dual.enabled:
        raise InputError("--dual needs one process: drop --actors")
    import_operators(config.operators)
    dataset = open_dataset(config.dataset, config.data)

    from nlprog.distributed.learner import Learner
    from nlprog.policy.device import choose_device
    from nlprog.storage.models import model_folder
    from nlprog.training.corpus import Corpus
    from nlprog.training.judge import find_reward
    from nlprog.training.loop import train
    from nlprog.training.objectives import find_objective

    find_objective(config.objective)
    find_reward(config)
    if config.init:
        model_folder(Path(config.init))
    with connect(actors, address) as cluster:
        make = partial(Learner, cluster) if cluster else make_trainer
        return train(config, Corpus(dataset), run, choose_device(device), resume=resume, make_trainer=make)


def make_trainer(
    config: Config, corpus: "Corpus", device: "torch.device", checkpoint: "Checkpoint | None" = None
) -> "Trainer":
    """The trainer for one process, with the dual loop if the settings ask for it."""
    from nlprog.dual.trainer import DualTrainer
    from nlprog.training.trainer import Trainer

    return (DualTrainer if config.dual.enabled else Trainer)(config, corpus, device, checkpoint)
