"""Search for programs that give each question's answer, and report how many questions have one."""

import argparse
import json
from collections.abc import Sequence

from nlprog.cli import Parser
from nlprog.data.catalog import open_dataset
from nlprog.search.coverage import measure_coverage
from nlprog.training.config import load_config


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("explore", __doc__)
    parser.add_dataset(required=True)
    parser.add_argument("--split", default="train")
    parser.add_config()
    parser.add_json()
    parser.execute(_explore, argv)


def _explore(args: argparse.Namespace) -> None:
    config = load_config(args.config, args.set, dataset=args.dataset)
    dataset = open_dataset(args.dataset, args.data)
    report = measure_coverage(dataset, dataset.load(args.split), config.search)
    print(json.dumps(report._asdict()) if args.json else report)


if __name__ == "__main__":
    main()
