"""Train a parser from questions and their answers. With no flags, it trains on the bundled demo, offline."""

import argparse
import textwrap
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from executors.errors import InputError
from executors.language.interpreter import interpret
from executors.values.printing import answer_items, on_one_line
from nlprog.cli import CommandLine
from nlprog.launch import launch, resolve_config
from nlprog.support.progress import notice
from nlprog.training.run import Run

if TYPE_CHECKING:
    from nlprog.training.trainer import Trainer

_SHOWN = 5


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("train", __doc__)
    line.add_argument("--objective", help="mapo (default), mml, iml, hard-em, rl, grpo, augmented, or module:function")
    line.add_argument("--reward", help="exact (default), f1, or module:function")
    line.add_dataset(required=False)
    line.add_config()
    line.add_argument("--out", type=Path, help="the run's folder (default: a new one under runs/)")
    line.add_argument("--seed", type=int)
    line.add_argument("--resume", action="store_true", help="continue the run in --out")
    line.add_argument("--init", help='start from this run or model, or from the "packaged" one')
    line.add_argument("--dual", action="store_true", default=None, help="also train a question generator, in a loop")
    line.add_argument("--labeled-fraction", type=float, metavar="F", help="keep only this share of the answers")
    line.add_argument("--tensorboard", action="store_true", default=None, help="also log to TensorBoard")
    line.add_actors()
    line.add_device()
    line.add_operators()
    line.execute(_train, argv)


def _train(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise InputError("--resume needs --out, the folder of the run to continue")
    stored = Run(args.out).config_path if args.resume else None
    if stored and not stored.is_file():
        if not (args.dataset or args.config or args.objective):
            raise InputError(f"there is no run to resume in {args.out}")
        notice(f"there is no run in {args.out} yet, so this one starts from the beginning")
    flags = {"objective.name": args.objective, "objective.reward": args.reward, "train.tensorboard": args.tensorboard}
    flags |= {"dataset": args.dataset, "data": args.data and str(args.data), "seed": args.seed, "init": args.init}
    flags |= {"dual.enabled": args.dual, "labeled_fraction": args.labeled_fraction, "operators": args.operators}
    config = resolve_config(args.config, args.set, flags, Run(args.out) if args.resume else None)
    if args.out:
        run = Run(args.out)
    else:
        name = f"{Path(config.dataset).resolve().name}-{config.objective.name.rpartition(':')[2]}"
        run = next(run for n in count(1) if (run := Run(Path("runs") / f"{name}-{n}")).is_empty)
    _show(launch(config, run, args.device, resume=args.resume, actors=args.actors, address=args.address), run)


def _show(trainer: "Trainer", run: Run) -> None:
    """Print the best model's accuracy, and its answers to some evenly spaced dev questions."""
    from nlprog.api import load_ensemble

    if examples := trainer.dev.items:
        shown = examples[:: -(-len(examples) // _SHOWN)]
        predictions = load_ensemble([run.model_path], trainer.policy.device).predict(trainer.corpus.dataset, shown)
        for example, (program, _) in zip(shown, predictions, strict=True):
            denotation = interpret(program, example.table)
            answer = textwrap.shorten(on_one_line(answer_items(denotation)), 200, placeholder=" …")
            verdict = "right" if example.answer.matches(denotation) else "wrong"
            print(f"\n{example.question}\n  program: {program}\n  answer:  {answer} ({verdict})")
        best = run.best()
        print(f"\ndev accuracy {best['dev/accuracy']:.1%} ({best['dev/correct']:,.0f} of {best['dev/total']:,.0f})")
    print(f"model saved in {run.model_path}")


if __name__ == "__main__":
    main()
