"""Score a model, or a prediction file, by the benchmark's official rules. Every question counts."""

import argparse
import bz2
import json
from collections.abc import Sequence
from pathlib import Path

from executors.errors import InputError
from nlprog.cli import Parser
from nlprog.data.catalog import open_dataset
from nlprog.data.dataset import split_lines
from nlprog.files import write_atomically


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("evaluate", __doc__)
    parser.add_dataset(required=True)
    parser.add_argument("--split", default="dev", help="dev (default), test, train, or another of the dataset's files")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--model", type=Path, help="a run or model folder")
    source.add_argument("--score", type=Path, metavar="FILE", help="a prediction file in the official format")
    parser.add_argument("--predictions", type=Path, metavar="FILE", help="write the model's predictions here")
    parser.add_device()
    parser.add_json()
    parser.execute(_evaluate, argv)


def _evaluate(args: argparse.Namespace) -> None:
    if args.predictions and not args.model:
        raise InputError("--predictions writes a model's predictions, so it needs --model")
    if args.predictions and (args.predictions.is_dir() or not args.predictions.parent.is_dir()):
        raise InputError(f"--predictions {args.predictions} must be a file in a folder that exists")
    dataset = open_dataset(args.dataset, args.data)
    examples = dataset.load(args.split)
    if args.score:
        lines = split_lines(_read(args.score), args.score)
    else:
        from nlprog.policy.beam import predict
        from nlprog.policy.device import choose_device
        from nlprog.policy.store import load_policy

        policy = load_policy(args.model).to(choose_device(args.device))
        predictions = predict(policy, [policy.prepare(dataset.graph(example)) for example in examples])
        lines = [dataset.prediction_line(e, p.program) for e, p in zip(examples, predictions, strict=True)]
        if args.predictions:
            write_atomically(args.predictions, "".join(f"{line}\n" for line in lines).encode())
    scores = dataset.score_lines(args.split, examples, lines)
    print(json.dumps(scores) if args.json else dataset.describe(scores))


def _read(path: Path) -> bytes:
    if path.suffix != ".bz2":
        return path.read_bytes()
    try:
        return bz2.decompress(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is cut short") from None


if __name__ == "__main__":
    main()
