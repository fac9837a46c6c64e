"""Copy a model with 8 bits for each weight, at a quarter of its size."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from executors.errors import InputError
from nlprog.cli import Parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("quantize", __doc__)
    parser.add_argument("model", type=Path, help="a run or model folder")
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.execute(_quantize, argv)


def _quantize(args: argparse.Namespace) -> None:
    from nlprog.answering.calibration import Calibration
    from nlprog.dual.models import load_partners, save_partners
    from nlprog.policy.store import load_policy, model_folder, save_policy

    if args.out.exists() and any(args.out.iterdir()):
        raise InputError(f"{args.out} is not empty")
    folder = model_folder(args.model)
    policy, partners, calibration = load_policy(folder), load_partners(folder), Calibration.load(folder)
    args.out.mkdir(parents=True, exist_ok=True)
    if partners:
        save_partners(partners, args.out, quantize=True)
    calibration.save(args.out)
    save_policy(policy, args.out, quantize=True)
    print(f"wrote {sum(path.stat().st_size for path in args.out.iterdir()) / 1e6:.1f} MB in {args.out}")


if __name__ == "__main__":
    main()
