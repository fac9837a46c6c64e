"""What the commands share: their common flags, and turning bad input into one line and exit status 2."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from executors.errors import InputError
from nlprog.support.plugins import import_operators
from nlprog.support.process import as_a_command


class CommandLine(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(f"nlprog {command}".strip(), description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.splitlines())}\n")

    def add_dataset(self, *, required: bool) -> None:
        from nlprog.data.catalog import dataset_names

        self.add_argument(
            "--dataset", required=required, help=f"{', '.join(dataset_names())}, or a folder with train.jsonl"
        )
        self.add_argument("--data", type=Path, help="a benchmark's archive or folder, in place of the download")

    def add_table(self) -> None:
        self.add_argument(
            "table",
            metavar="TABLE",
            help="CSV, a workbook, Parquet, JSON, DuckDB, SQLite, a folder of files or a postgresql:// URL",
        )
        self.add_argument("--table", dest="table_name", metavar="NAME", help="a sheet, or just one table of a database")
        order = self.add_mutually_exclusive_group()
        order.add_argument("--day-first", action="store_true", default=None, help="01/02/2024 is in February")
        order.add_argument("--month-first", dest="day_first", action="store_false", help="01/02/2024 is in January")
        self.add_argument(
            "--encoding", metavar="NAME", help="a text file's encoding, such as cp1251 (default: detect it)"
        )
        self.add_argument("--totals", choices=("auto", "keep"), default="auto", help="keep counts total rows as data")
        self.add_argument("--header", type=positive, metavar="ROW", help="the row that names the columns, from 1")

    def add_models(self) -> None:
        self.add_argument(
            "--model",
            type=Path,
            action="append",
            help="a run or model (default: the packaged one); repeat for an ensemble",
        )

    def add_config(self) -> None:
        self.add_argument("--config", help="small, base, large or a TOML file (default: small for the demo, else base)")
        self.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting, as in train.epochs=2"
        )

    def add_operators(self) -> None:
        self.add_argument(
            "--operators", action="append", metavar="MODULE", help="a module that declares operators of your own"
        )

    def add_actors(self) -> None:
        self.add_argument("--actors", type=positive, metavar="N", help="spread the work over N processes, with Ray")
        self.add_argument("--address", metavar="HOST:PORT", help="run them on this Ray cluster, not on this machine")

    def add_device(self) -> None:
        self.add_argument("--device", default="auto", help="auto (CUDA if there is one), cpu, cuda, cuda:1, ...")

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="write only JSON to standard output")

    def execute(self, command: Callable[[argparse.Namespace], None], argv: Sequence[str] | None) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # A cell must not crash a terminal that cannot show it.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with as_a_command():
                args = self.parse_intermixed_args(argv)
                import_operators(getattr(args, "operators", None) or ())
                command(args)
        except InputError as error:
            self.error(str(error))
        except BrokenPipeError:  # The reader, such as head, has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            self.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            sys.exit(130)


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """What `add_table` collects, as `read_table` takes it."""
    return {"name": args.table_name} | {
        key: getattr(args, key) for key in ("day_first", "encoding", "totals", "header")
    }


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
