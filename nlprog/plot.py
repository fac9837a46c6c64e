"""Draw runs' metrics, with a band over seeds. By default: dev accuracy against steps and time, π(B), and clipping."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from executors.errors import InputError
from nlprog.cli import CommandLine
from nlprog.study.groups import group_runs
from nlprog.training.run import Run


def main(argv: Sequence[str] | None = None) -> None:
    parser = CommandLine("plot", __doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="run folders, or folders that hold them")
    parser.add_argument("--out", type=Path, required=True, metavar="FIGURE", help="a .png, .svg or .pdf file")
    parser.add_argument("--metrics", nargs="+", default=[], metavar="NAME", help="any that metrics.jsonl has")
    parser.add_argument("--against", default="step", metavar="NAME", help="the x axis (default: step)")
    parser.execute(_plot, argv)


def _plot(args: argparse.Namespace) -> None:
    from nlprog.study.figure import draw

    folders = []
    for path in args.runs:
        found = sorted(metrics.parent for metrics in path.rglob("metrics.jsonl"))
        if not found:
            raise InputError(f"{path} holds no run: there is no metrics.jsonl in it")
        folders += found
    draw(group_runs([Run(folder) for folder in dict.fromkeys(folders)]), args.out, args.metrics, args.against)
    print(f"wrote {args.out}")


if __name__ == "__main__":
    main()
