"""Datasets by name. To add one, write its `Dataset` and list it here."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from executors.errors import InputError
from nlprog.data.business import Business
from nlprog.data.dataset import Dataset
from nlprog.data.folder import Folder
from nlprog.data.spider import COPIES, Spider
from nlprog.data.wikisql import WikiSQL
from nlprog.data.wtq import WikiTableQuestions
from nlprog.support.resources import resource

BENCHMARKS: dict[str, Callable[[Path | None], Dataset]] = {
    "wtq": WikiTableQuestions,
    "wikisql": WikiSQL,
    "spider": Spider,
    "spider-resampled": partial(Spider, copies=COPIES),
}
"""Each is given its archive, or None to download it."""
BUNDLED: dict[str, Callable[[], Dataset]] = {
    "demo": lambda: Folder(resource("datasets") / "demo"),
    "business": Business,
}


def dataset_names() -> list[str]:
    return [*BUNDLED, *BENCHMARKS]


def open_dataset(name: str, archive: Path | str | None = None) -> Dataset:
    """A named dataset, or a user's folder."""
    if name in BENCHMARKS:
        return BENCHMARKS[name](Path(archive) if archive else None)
    if archive:
        raise InputError(f"--data goes with --dataset {', '.join(BENCHMARKS)}; give a folder of your own as --dataset")
    if name in BUNDLED:
        return BUNDLED[name]()
    if not Path(name).is_dir():
        raise InputError(f"--dataset {name} is neither {', '.join(dataset_names())} nor a folder")
    return Folder(Path(name))
