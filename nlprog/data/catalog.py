"""Datasets by name."""

from pathlib import Path

from executors.errors import InputError
from nlprog.data.business import Business
from nlprog.data.dataset import Dataset
from nlprog.data.folder import Folder
from nlprog.data.wikisql import WikiSQL
from nlprog.data.wtq import WikiTableQuestions
from nlprog.resources import resource


def open_dataset(name: str, archive: Path | str | None = None) -> Dataset:
    """A benchmark, from `archive` or else its download; the demo; the business data; or a user's folder."""
    data = Path(archive) if archive else None
    if name == "wtq":
        return WikiTableQuestions(data)
    if name == "wikisql":
        return WikiSQL(data)
    if data:
        raise InputError("--data goes with --dataset wtq or wikisql; give a folder of your own as --dataset")
    if name == "business":
        return Business()
    folder = resource("datasets") / "demo" if name == "demo" else Path(name)
    if not folder.is_dir():
        raise InputError(f"--dataset {name} is neither demo, business, wtq, wikisql nor a folder")
    return Folder(folder)
