"""What the commands share: their common flags, and turning bad input into one line and exit status 2."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from executors.errors import InputError


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(f"nlprog {command}".strip(), description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.splitlines())}\n")

    def add_dataset(self, *, required: bool) -> None:
        self.add_argument("--dataset", required=required, help="demo, wtq, wikisql, or a folder with train.jsonl")
        self.add_argument("--data", type=Path, help="a benchmark's archive or folder, in place of the download")

    def add_config(self) -> None:
        self.add_argument("--config", help="small, base, large or a TOML file (default: small for the demo, else base)")
        self.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting, as in train.epochs=2"
        )

    def add_device(self) -> None:
        self.add_argument("--device", default="auto", help="auto (CUDA if there is one), cpu, cuda, cuda:1, ...")

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="write only JSON to standard output")

    def execute(self, command: Callable[[argparse.Namespace], None], argv: Sequence[str] | None) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # A cell must not crash a terminal that cannot show it.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            command(self.parse_args(argv))
        except InputError as error:
            self.error(str(error))
        except OSError as error:
            self.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            sys.exit(130)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
