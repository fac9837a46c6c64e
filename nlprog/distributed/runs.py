"""Whole runs, several at a time. Each is trained in a temporary folder, and comes back when it is finished."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from nlprog.distributed.cluster import Cluster
from nlprog.distributed.transfer import FolderContents, pack, unpack
from nlprog.policy.device import choose_device
from nlprog.support.progress import notice
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.loop import train
from nlprog.training.run import Run
from nlprog.training.trainer import MakeTrainer


def train_apart(
    cluster: Cluster, corpus: Corpus, plan: Sequence[tuple[Config, Run]], device: str, make_trainer: MakeTrainer
) -> None:
    """`corpus` must have loaded the runs' data. It is sent to each actor, whose runs then share one search."""
    jobs = [(config, pack(run.folder), device, make_trainer) for config, run in plan]
    for done, (position, contents) in enumerate(cluster.spread(_train, jobs, corpus), 1):
        config, run = plan[position]
        with run.claim(config, resume=True):
            unpack(contents, run.folder)
        notice(f"[{done}/{len(plan)}] {run.folder}")


def _train(
    corpus: Corpus, config: Config, sofar: FolderContents, device: str, make_trainer: MakeTrainer
) -> FolderContents:
    with tempfile.TemporaryDirectory() as folder:
        unpack(sofar, Path(folder))
        train(config, corpus, Run(Path(folder)), choose_device(device), resume=True, make_trainer=make_trainer)
        return pack(Path(folder))
