"""Copy a model with 8 bits for each weight, at a quarter of its size."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from executors.errors import InputError
from nlprog.cli import CommandLine


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("quantize", __doc__)
    line.add_argument("model", type=Path, help="a run or model folder")
    line.add_argument("--out", type=Path, required=True, help="a new folder")
    line.add_operators()
    line.execute(_quantize, argv)


def _quantize(args: argparse.Namespace) -> None:
    from nlprog.dual.store import load_question_models, save_question_models
    from nlprog.storage.models import load_calibration, load_parser, model_folder, save_calibration, save_parser

    if args.out.exists() and any(args.out.iterdir()):
        raise InputError(f"{args.out} is not empty")
    folder = model_folder(args.model)
    parser, calibration = load_parser(folder), load_calibration(folder)
    models = load_question_models(folder, parser.grammar)
    args.out.mkdir(parents=True, exist_ok=True)
    if models:
        save_question_models(models, args.out, quantize=True)
    save_calibration(calibration, args.out)
    save_parser(parser, args.out, quantize=True)
    print(f"wrote {sum(path.stat().st_size for path in args.out.iterdir()) / 1e6:.1f} MB in {args.out}")


if __name__ == "__main__":
    main()
