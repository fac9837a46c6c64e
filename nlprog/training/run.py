"""A run: its folder, and the settings and data that it may be resumed with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from executors.errors import InputError
from nlprog.storage.runs import RunFolder
from nlprog.support.files import write_atomically
from nlprog.training.config import Config, differences
from nlprog.training.configuring import load_config

if TYPE_CHECKING:
    from nlprog.storage.checkpoints import Checkpoint


class Run(RunFolder):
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
        if self.model_path.exists() and not self.checkpoint_path.exists():
            raise InputError(
                f"cannot resume {self.folder}: it has no checkpoint.pt, and starting again would replace its model; "
                f"pass --init {self.folder} with another --out"
            )

    @contextmanager
    def claim(self, config: Config, *, resume: bool) -> Iterator[None]:
        """Hold the folder for one trainer. If bad input stops a new run before it logs anything, it is left free."""
        with self.lock():
            self.check_free(config, resume=resume)
            was_empty = self.is_empty
            try:
                yield
            except InputError:
                if was_empty:
                    self.clear_if_unstarted()
                raise
            except OSError as error:
                advice = "run the command again" if self.is_empty else "use --resume"
                raise InputError(
                    f"{error.filename or self.folder}: {error.strerror}; fix that, then {advice}"
                ) from None

    def write_config(self, config: Config) -> None:
        write_atomically(self.config_path, msgspec.toml.encode(config))

    def is_finished(self, fingerprints: dict[str, str]) -> bool:
        """A model without a checkpoint counts: people delete those to save space."""
        checkpoint = self.checkpoint(fingerprints)
        return bool(checkpoint["finished"] if checkpoint else self.model_path.exists())

    def checkpoint(self, fingerprints: dict[str, str]) -> "Checkpoint | None":
        """The saved state, if there is one. It must come from the data and code that `fingerprints` describes."""
        from nlprog.storage.checkpoints import read_checkpoint

        if not self.checkpoint_path.exists():
            return None
        checkpoint = read_checkpoint(self.checkpoint_path)
        if changed := [name for name, mark in fingerprints.items() if checkpoint["data"].get(name, mark) != mark]:
            raise InputError(
                f"cannot resume {self.folder}: the {' and the '.join(changed)} changed; "
                "delete that run, or choose another --out"
            )
        return checkpoint
