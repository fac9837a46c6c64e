"""A run's folder: its resolved config, metrics, best model and checkpoint."""

import io
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import msgspec

from executors.errors import InputError
from nlprog.files import write_atomically
from nlprog.training.config import Config, differences, load_config

FORMAT = 1
Record = dict[str, float]
"""A line of metrics.jsonl."""


@dataclass(frozen=True)
class Run:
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
    def model_path(self) -> Path:
        return self.folder / "model"

    @property
    def is_empty(self) -> bool:
        own = (".lock", ".config.toml.partial")
        return not self.folder.exists() or all(path.name in own for path in self.folder.iterdir())

    def config(self) -> Config:
        if not self.config_path.is_file():
            raise InputError(f"{self.folder} is not a run folder: it has no config.toml")
        return load_config(str(self.config_path))

    def check_free(self, config: Config, *, resume: bool) -> None:
        """The folder must be empty or, when resuming, a run with this config."""
        if self.is_empty:
            return
        if not resume:
            raise InputError(f"{self.folder} is not empty: pass --resume to continue it, or choose another --out")
        if changed := "; ".join(differences(self.config(), config)):
            raise InputError(f"cannot resume {self.folder} with other settings: {changed}")

    @contextmanager
    def claim(self, config: Config, *, resume: bool) -> Iterator[None]:
        """Hold the folder for one trainer. If bad input stops a new run before it logs anything, it is left free."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.folder / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another process is training in {self.folder}") from None
        with lock:
            self.check_free(config, resume=resume)
            was_empty = self.is_empty
            try:
                yield
            except InputError:
                if was_empty and not self.metrics() and not self.checkpoint_path.exists():
                    for path in (self.config_path, self.metrics_path, self.unsolved_path):
                        path.unlink(missing_ok=True)
                raise

    def write_config(self, config: Config) -> None:
        write_atomically(self.config_path, msgspec.toml.encode(config))

    def write_metrics(self, records: list[Record]) -> None:
        write_atomically(self.metrics_path, "".join(json.dumps(r) + "\n" for r in records).encode())

    def metrics(self) -> list[Record]:
        path = self.metrics_path
        try:
            return msgspec.json.Decoder(Record).decode_lines(path.read_bytes()) if path.exists() else []
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged: {error}") from None

    def best(self) -> Record:
        """The record of the saved model: the first with the highest dev accuracy."""
        evaluated = [record for record in self.metrics() if "dev/accuracy" in record]
        if not evaluated:
            raise InputError(f"{self.folder} has no dev evaluation")
        return max(evaluated, key=lambda record: record["dev/accuracy"])

    def write_checkpoint(self, state: dict[str, Any]) -> None:
        import torch

        buffer = io.BytesIO()
        torch.save({"format": FORMAT, **state}, buffer)
        write_atomically(self.checkpoint_path, buffer.getbuffer())

    def is_finished(self, fingerprints: dict[str, str]) -> bool:
        state = self.checkpoint(fingerprints)
        return bool(state and state["finished"])

    def checkpoint(self, fingerprints: dict[str, str]) -> dict[str, Any] | None:
        """The saved state, if there is one. It must come from the data that `fingerprints` describes."""
        import torch

        path = self.checkpoint_path
        if not path.exists():
            return None
        try:
            state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
            raise InputError(f"{path} is damaged, or is not a checkpoint") from None
        if state.get("format") != FORMAT:
            raise InputError(f"{path} has format {state.get('format')}, and this nlprog reads {FORMAT}; upgrade nlprog")
        if changed := [name for name, mark in fingerprints.items() if state["data"][name] != mark]:
            raise InputError(f"cannot resume {self.folder}: the {' and the '.join(changed)} changed")
        return state
