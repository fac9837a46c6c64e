"""Score a model, or a prediction file, by the benchmark's official rules. Every question counts."""

import argparse
import bz2
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from executors.errors import InputError
from nlprog.cli import CommandLine
from nlprog.data.catalog import open_dataset
from nlprog.data.dataset import Dataset, Example, split_lines
from nlprog.support.files import write_atomically
from nlprog.support.resources import PACKAGED_MODEL

_SHARES = (25, 50, 75)


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("evaluate", __doc__)
    line.add_dataset(required=True)
    line.add_argument("--split", default="dev", help="dev (default), test, train, or another of the dataset's files")
    line.add_models()
    line.add_argument("--score", type=Path, metavar="FILE", help="score this prediction file in place of a model")
    line.add_argument(
        "--generator", type=Path, metavar="MODEL", help="measure its questions, with --model as the judge"
    )
    line.add_argument("--predictions", type=Path, metavar="FILE", help="write the model's predictions here")
    line.add_device()
    line.add_json()
    line.add_operators()
    line.execute(_evaluate, argv)


def _evaluate(args: argparse.Namespace) -> None:
    if args.score and (args.model or args.predictions or args.generator):
        raise InputError(
            "--score takes the place of a model, so it goes without --model, --predictions and --generator"
        )
    if args.generator and (args.predictions or len(args.model or ()) > 1):
        raise InputError("--generator goes with at most one --model, and without --predictions")
    if args.predictions and (args.predictions.is_dir() or not args.predictions.parent.is_dir()):
        raise InputError(f"--predictions {args.predictions} must be a file in a folder that exists")
    dataset = open_dataset(args.dataset, args.data)
    if args.generator:
        scores = _score_generator(args, dataset, dataset.load(args.split))
        text = "\n".join(f"{name.replace('_', ' ')} {value:.3g}" for name, value in scores.items())
    elif args.score:
        scores = dataset.score_file(args.split, split_lines(_read(args.score), args.score))
        text = dataset.describe(scores)
    else:
        scores = _score_model(args, dataset, dataset.load(args.split))
        text = dataset.describe(scores)
    if "calibration_error" in scores:
        shares = (f"{scores[f'accuracy_of_surest_{share}']:.1%} of the surest {share}%" for share in _SHARES)
        text += f"\ncalibration error {scores['calibration_error']:.3f}; right are {', '.join(shares)}"
    print(json.dumps(scores) if args.json else text)


def _score_model(args: argparse.Namespace, dataset: Dataset, examples: list[Example]) -> dict[str, float]:
    from nlprog.api import load_ensemble
    from nlprog.decoding.calibration import calibration_error
    from nlprog.policy.device import choose_device

    ensemble = load_ensemble(args.model or [PACKAGED_MODEL], choose_device(args.device))
    programs, confidences = zip(*ensemble.predict(dataset, examples), strict=True)
    lines = list(map(dataset.prediction_line, examples, programs))
    if args.predictions:
        write_atomically(args.predictions, "".join(f"{line}\n" for line in lines).encode())
    scores = dataset.score_lines(args.split, examples, lines)
    right = list(map(Example.is_answered_by, examples, programs))
    scores["calibration_error"] = calibration_error(confidences, right)
    ranked = [right[i] for i in sorted(range(len(right)), key=confidences.__getitem__, reverse=True)]
    return scores | {f"accuracy_of_surest_{s}": fmean(ranked[: -(-len(ranked) * s // 100)]) for s in _SHARES}


def _score_generator(args: argparse.Namespace, dataset: Dataset, examples: list[Example]) -> dict[str, float]:
    from nlprog.dual.metrics import measure_generator
    from nlprog.dual.store import require_question_models
    from nlprog.policy.device import choose_device
    from nlprog.storage.models import load_parser

    device = choose_device(args.device)
    parser = load_parser(args.generator, steps_only=True).to(device)
    models = require_question_models(args.generator, parser.grammar).to(device)
    return measure_generator(
        models, parser, dataset, examples, args.model and load_parser(args.model[0], steps_only=True).to(device)
    )


def _read(path: Path) -> bytes:
    if path.suffix != ".bz2":
        return path.read_bytes()
    try:
        return bz2.decompress(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is cut short") from None


if __name__ == "__main__":
    main()
