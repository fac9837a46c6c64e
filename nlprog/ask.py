"""Answer questions about a table or a database. With no question, read one per line from standard input."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from executors.errors import AmbiguousDates, InputError
from nlprog.cli import CommandLine, table_options

if TYPE_CHECKING:
    from nlprog.answering.loaded_table import LoadedTable
    from nlprog.answering.result import Result

_ALTERNATIVES = 3


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("ask", __doc__)
    line.add_table()
    line.add_argument("questions", nargs="*", metavar="QUESTION", help="each in quotes")
    line.add_models()
    line.add_argument("--alternatives", action="store_true", help="also give other readings, with their results")
    line.add_argument("--program", metavar="TEXT", help="run this program, in place of a question")
    line.add_argument("--glossary", type=Path, metavar="FILE", help="your own terms, formulas and keys, as TOML")
    line.add_argument("--out", type=Path, metavar="FILE", help="write the result as .csv, .parquet or .xlsx")
    line.add_argument("--plot", type=Path, metavar="FILE", help="draw the result as .png, .svg or .pdf")
    line.add_argument("--save-db", type=Path, metavar="FILE", help="write the typed table, on which the SQL runs")
    line.add_argument(
        "--dialect", choices=("duckdb", "sqlite", "postgres"), help="by default a database's own, or else duckdb"
    )
    line.add_device()
    line.add_json()
    line.add_operators()
    line.execute(_ask, argv)


def _ask(args: argparse.Namespace) -> None:
    from nlprog.answering.glossary import Glossary
    from nlprog.answering.running import run_written

    if len(args.questions) > 2 and not any(" " in question for question in args.questions):
        raise InputError("put each question in quotes")
    if args.program and args.questions:
        raise InputError("--program takes the place of a question")
    if (args.out or args.plot) and not args.program and len(args.questions) != 1:
        raise InputError("--out and --plot go with one question, or with --program")
    _check_paths(args)
    glossary, table = Glossary.of(args.glossary or {}), _load(args)
    if args.program:
        _give(run_written(args.program, table, args.dialect), args)
        return

    from nlprog.answering.prompt import Prompt
    from nlprog.api import load

    model = load(*args.model or (), device=args.device)

    def ask(question: str, alternatives: int = 0) -> "Result":
        alternatives = alternatives or _ALTERNATIVES * args.alternatives
        return model.ask(table, question, dialect=args.dialect, alternatives=alternatives, glossary=glossary)

    if not args.questions and sys.stdin.isatty() and not args.json:
        Prompt(ask, lambda program: run_written(program, table, args.dialect), table.describe).loop()
    elif not _answer_all(ask, args.questions or _lines(), args):
        sys.exit(2)


def _check_paths(args: argparse.Namespace) -> None:
    """Before any work is done. Only a chart needs matplotlib, which is slow to import."""
    source = Path(args.table)
    for path in filter(None, (args.out, args.plot)):
        if path.exists() and source.exists() and (path.samefile(source) or path.parent.samefile(source)):
            raise InputError(f"{path} is the data that is asked about; write the result elsewhere")
    if args.out:
        from nlprog.answering.outputs.saving import check_table_path

        check_table_path(args.out)
    if args.plot:
        from nlprog.answering.outputs.drawing import check_chart_path

        check_chart_path(args.plot)


def _load(args: argparse.Namespace) -> "LoadedTable":
    from executors.files.options import Options
    from nlprog.answering.loaded_table import LoadedTable

    table = LoadedTable(args.table, Options(**table_options(args)))
    if args.save_db:
        from executors.sql.export import save_database

        if table.doubt:
            raise AmbiguousDates(f"{table.doubt}: to save the table, pass --day-first or --month-first")
        save_database(table.readings[0], args.save_db, args.dialect or table.source.dialect, table.source.name)
    return table


def _answer_all(ask: Callable[[str], "Result"], questions: Iterable[str], args: argparse.Namespace) -> bool:
    """Returns whether none was refused or declined."""
    is_alone, all_answered = len(args.questions) == 1, True
    for number, question in enumerate(questions):
        try:
            result = ask(question)
        except InputError as error:
            if is_alone:
                raise
            all_answered = False
            print(f"nlprog ask: {error}", file=sys.stderr)
            if args.json:
                print(json.dumps({"question": question, "error": str(error)}), flush=True)
            continue
        if not (is_alone or args.json):
            print("\n" * bool(number) + f"> {question}")
        _give(result, args)
        all_answered &= not result.declined
    return all_answered


def _give(result: "Result", args: argparse.Namespace) -> None:
    print(json.dumps(result.to_json()) if args.json else result, flush=True)
    if args.out and not result.declined:
        result.save(args.out)
    if args.plot and not result.declined:
        result.plot(args.plot)


def _lines() -> Iterator[str]:
    try:
        yield from filter(None, (line.strip().removeprefix("\ufeff") for line in iter(sys.stdin.readline, "")))
    except UnicodeDecodeError:
        raise InputError(f"the questions on standard input are not in {sys.stdin.encoding}") from None


if __name__ == "__main__":
    main()
