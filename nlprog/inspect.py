"""Show what a run makes of its questions: the answer, the prediction, the beam, and the memory."""

import argparse
import shutil
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec

from nlprog.cli import CommandLine, positive
from nlprog.support.plugins import import_operators
from nlprog.training.run import Run

_SHOWN = 5


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("inspect", __doc__)
    line.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    line.add_argument("--split", help="dev (default), train, test, or another of the dataset's files")
    line.add_argument("--id", dest="ids", nargs="+", action="extend", default=[], metavar="ID", help="these questions")
    line.add_argument("--wrong", action="store_true", help="only questions that it gets wrong")
    line.add_argument("--limit", type=positive, metavar="N", help=f"default: {_SHOWN}, or all with --json or --id")
    line.add_argument("--data", type=Path, help="the benchmark's archive or folder, if it has moved")
    line.add_device()
    line.add_json()
    line.add_operators()
    line.execute(_inspect, argv)


def _inspect(args: argparse.Namespace) -> None:
    run = Run(args.run)
    config = run.config()
    import_operators(config.operators)

    from nlprog.api import load_ensemble
    from nlprog.policy.device import choose_device
    from nlprog.study.inspection import Inspector
    from nlprog.study.report_text import report_text

    (model,) = load_ensemble([run.folder], choose_device(args.device)).members
    inspector = Inspector(run, args.data, model)
    examples = inspector.find(args.split, args.ids)
    reports = (report for report in inspector.reports(examples) if not (args.wrong and report.right))
    limit, shown = args.limit or (None if args.json or args.ids else _SHOWN), 0
    width = shutil.get_terminal_size((100, 24)).columns
    for report in islice(reports, limit):
        print(msgspec.json.encode(report).decode() if args.json else report_text(report, width) + "\n")
        shown += 1
    if not args.json and shown < len(examples):
        print(f"Showed {shown:,} of {len(examples):,} questions. Choose others with --id, --wrong, --limit or --json.")


if __name__ == "__main__":
    main()
