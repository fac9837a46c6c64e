"""A run's folder: where its files are, its metrics, and its lock."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

import filelock
import msgspec

from executors.errors import InputError
from nlprog.support.files import write_atomically

T = TypeVar("T")
Record: TypeAlias = dict[str, float]
"""A line of metrics.jsonl."""


class Verdict(msgspec.Struct):
    """A line of verdicts.jsonl: how a dev question fared in the last evaluation."""

    id: str
    table: int
    right: bool


@dataclass(frozen=True)
class RunFolder:
    folder: Path

    @property
    def config_path(self) -> Path:
        return self.folder / "config.toml"

    @property
    def metrics_path(self) -> Path:
        return self.folder / "metrics.jsonl"

    @property
    def checkpoint_path(self) -> Path:
        return self.folder / "checkpoint.pt"

    @property
    def unsolved_path(self) -> Path:
        return self.folder / "unsolved.jsonl"

    @property
    def verdicts_path(self) -> Path:
        return self.folder / "verdicts.jsonl"

    @property
    def model_path(self) -> Path:
        return self.folder / "model"

    @property
    def is_empty(self) -> bool:
        return not self._files()

    def lock(self) -> AbstractContextManager[object]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            return filelock.FileLock(self.folder / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another process is training in {self.folder}") from None

    def clear_if_unstarted(self) -> None:
        """Leave the folder free, unless the run has logged or saved anything."""
        opening = {self.config_path, self.metrics_path, self.unsolved_path}
        if self._files() <= opening and not self.metrics():
            for path in opening:
                path.unlink(missing_ok=True)

    def write_metrics(self, records: list[Record]) -> None:
        write_atomically(self.metrics_path, "".join(json.dumps(r) + "\n" for r in records).encode())

    def metrics(self) -> list[Record]:
        return _read_lines(self.metrics_path, Record)

    def write_verdicts(self, verdicts: list[Verdict]) -> None:
        write_atomically(self.verdicts_path, msgspec.json.Encoder().encode_lines(verdicts))

    def verdicts(self) -> list[Verdict]:
        """None for a run without dev questions, or one of format 1."""
        return _read_lines(self.verdicts_path, Verdict)

    def best(self) -> Record:
        """The record of the saved model: the first with the highest dev accuracy."""
        evaluated = [record for record in self.metrics() if "dev/accuracy" in record]
        if not evaluated:
            raise InputError(f"{self.folder} has no dev evaluation")
        return max(evaluated, key=lambda record: record["dev/accuracy"])

    def _files(self) -> set[Path]:
        paths = self.folder.iterdir() if self.folder.exists() else ()
        return {path for path in paths if path.name not in (".lock", ".config.toml.partial")}


def _read_lines(path: Path, shape: type[T]) -> list[T]:
    try:
        return msgspec.json.Decoder(shape).decode_lines(path.read_bytes()) if path.exists() else []
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}") from None
