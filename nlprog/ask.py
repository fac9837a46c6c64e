"""Answer questions about a table. With no question, read one per line from standard input."""

import argparse
import dataclasses
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from executors.errors import AmbiguousDates, InputError
from nlprog.cli import CommandLine, table_options


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("ask", __doc__)
    line.add_table()
    line.add_argument("questions", nargs="*", metavar="QUESTION", help="each in quotes")
    line.add_models()
    line.add_argument("--save-db", type=Path, metavar="FILE", help="write the typed table, on which the SQL runs")
    line.add_argument(
        "--dialect", choices=("duckdb", "sqlite", "postgres"), help="by default a database's own, or else duckdb"
    )
    line.add_device()
    line.add_json()
    line.add_operators()
    line.execute(_ask, argv)


def _ask(args: argparse.Namespace) -> None:
    from executors.files.options import Options
    from nlprog.answering.loaded_table import LoadedTable

    if len(args.questions) > 2 and not any(" " in question for question in args.questions):
        raise InputError("put each question in quotes")
    table = LoadedTable(args.table, Options(**table_options(args)))
    if args.save_db:
        from executors.sql.export import save_database

        if table.doubt:
            raise AmbiguousDates(f"{table.doubt}: to save the table, pass --day-first or --month-first")
        save_database(table.readings[0], args.save_db, args.dialect or table.source.dialect, table.source.name)

    from nlprog.api import load

    model, failed = load(*args.model or (), device=args.device), False
    is_interactive = not args.questions and sys.stdin.isatty()
    for number, question in enumerate(args.questions or _lines(is_interactive)):
        try:
            result = model.ask(table, question, dialect=args.dialect)
        except InputError as error:
            if len(args.questions) == 1:
                raise
            failed = True
            print(f"nlprog ask: {error}", file=sys.stderr)
            if args.json:
                print(json.dumps({"question": question, "error": str(error)}), flush=True)
            continue
        heading = "" if is_interactive or len(args.questions) == 1 else f"> {question}\n"
        if heading and number:
            heading = f"\n{heading}"
        print(json.dumps(dataclasses.asdict(result)) if args.json else f"{heading}{result}", flush=True)
    if failed and not is_interactive:
        sys.exit(2)


def _lines(is_interactive: bool) -> Iterator[str]:
    while True:
        if is_interactive:
            print("> ", end="", file=sys.stderr, flush=True)
        try:
            line = sys.stdin.readline()
        except UnicodeDecodeError:
            raise InputError(f"the questions on standard input are not in {sys.stdin.encoding}") from None
        if not line:
            return
        if question := line.strip().removeprefix("\ufeff"):
            yield question


if __name__ == "__main__":
    main()
