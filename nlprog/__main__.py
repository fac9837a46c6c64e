"""Learn to turn questions about tables into programs and SQL, from answers alone."""

import argparse
import importlib

from nlprog.cli import CommandLine

COMMANDS = (
    "ask",
    "train",
    "evaluate",
    "generate",
    "explore",
    "inspect",
    "compare",
    "plot",
    "variance",
    "quantize",
    "benchmark",
)


def main() -> None:
    parser = CommandLine("", __doc__)
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="see nlprog COMMAND --help")
    args = parser.parse_args()
    importlib.import_module(f"nlprog.{args.command}").main(args.flags)


if __name__ == "__main__":
    main()
