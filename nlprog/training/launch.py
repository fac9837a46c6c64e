"""Starting a run, as the command and the Python interface both do. Bad input is refused before torch is imported."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from executors.errors import InputError
from nlprog.data.catalog import open_dataset
from nlprog.distributed.cluster import connect
from nlprog.training.config import Config, load_config
from nlprog.training.run import Run

if TYPE_CHECKING:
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
    dataset = open_dataset(config.dataset, config.data)

    from nlprog.distributed.learner import Learner
    from nlprog.policy.device import choose_device
    from nlprog.policy.store import model_folder
    from nlprog.training.corpus import Corpus
    from nlprog.training.loop import train
    from nlprog.training.objectives import find_objective
    from nlprog.training.trainer import Trainer

    find_objective(config.objective.name)
    if config.init:
        model_folder(Path(config.init))
    with connect(actors, address) as cluster:
        make = partial(Learner, cluster) if cluster else Trainer
        return train(config, Corpus(dataset), run, choose_device(device), resume=resume, make_trainer=make)
