"""Train MAPO, and measure its gradient's variance against REINFORCE's early and late in training."""

import argparse
import json
import math
from collections.abc import Sequence

from executors.errors import InputError
from nlprog.cli import CommandLine, positive
from nlprog.data.catalog import open_dataset
from nlprog.launch import make_trainer
from nlprog.support.plugins import import_operators
from nlprog.support.progress import progress
from nlprog.training.configuring import load_config

_STAGES = {"early": 0.05, "late": 1.0}


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("variance", __doc__)
    line.add_dataset(required=True)
    line.add_config()
    line.add_argument("--seed", type=int)
    line.add_argument("--batches", type=positive, default=32, help="batches of questions to measure on")
    line.add_argument("--draws", type=positive, default=3, help="gradients per batch and estimator, at least 2")
    line.add_device()
    line.add_json()
    line.add_operators()
    line.execute(_measure, argv)


def _measure(args: argparse.Namespace) -> None:
    from nlprog.policy.device import choose_device
    from nlprog.study.gradient_variance import gradient_variances
    from nlprog.training.corpus import Corpus

    if args.draws < 2:
        raise InputError("a variance needs at least 2 draws")
    config = load_config(args.config, args.set, dataset=args.dataset, seed=args.seed)
    import_operators(config.operators)
    trainer = make_trainer(config, Corpus(open_dataset(args.dataset, args.data)), choose_device(args.device))
    batches = [trainer.problems.batch(step) for step in range(args.batches)]
    results = {}
    for stage, share in _STAGES.items():
        for _ in progress(range(trainer.step, round(share * trainer.policy_steps)), "train"):
            trainer.train_step()
        results[stage] = gradient_variances(trainer.policy, batches, args.draws)
    if args.json:
        print(json.dumps(results))
        return
    print("| Estimator | Early | Against REINFORCE | Late | Against REINFORCE |\n| --- | ---: | ---: | ---: | ---: |")
    reference, *_ = results["early"]
    for name in results["early"]:
        figures = (
            f"{stage[name]:.3g} | {stage[name] / (stage[reference] or math.nan):.2f}" for stage in results.values()
        )
        print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
