"""Train objectives × seeds, then write a table and a figure. Finished runs are skipped, and broken ones resumed."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from executors.errors import InputError
from nlprog.cli import CommandLine, positive
from nlprog.data.catalog import open_dataset
from nlprog.distributed.connecting import connect
from nlprog.launch import make_trainer
from nlprog.study.groups import finished_groups
from nlprog.study.summary import earlier_labels, summary
from nlprog.study.variants import ABLATIONS, Variant
from nlprog.support.files import write_atomically
from nlprog.support.plugins import import_operators
from nlprog.support.progress import notice
from nlprog.training.configuring import load_config
from nlprog.training.run import Run


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("compare", __doc__)
    line.add_dataset(required=True)
    line.add_argument(
        "--objectives",
        nargs="+",
        metavar="NAME",
        help=f"default: all. For a variant, add +KEY=VALUE or one of +{', +'.join(ABLATIONS)} to a name",
    )
    line.add_argument("--seeds", type=positive, default=3, help="how many seeds, from 0 up (default: 3)")
    line.add_config()
    line.add_argument("--out", type=Path, required=True)
    line.add_actors()
    line.add_device()
    line.add_operators()
    line.execute(_compare, argv)


def _compare(args: argparse.Namespace) -> None:
    from nlprog.distributed.runs import train_apart
    from nlprog.policy.device import choose_device
    from nlprog.study.figure import draw
    from nlprog.training.corpus import Corpus
    from nlprog.training.judge import find_reward
    from nlprog.training.loop import train
    from nlprog.training.objectives import OBJECTIVES, find_objective
    from nlprog.training.starting import fingerprints

    if args.out.is_dir() and any(args.out.iterdir()) and not any(args.out.glob("*/seed-0")):
        raise InputError(f"{args.out} is not empty, and holds no comparison to continue")
    variants = [Variant.parse(name) for name in dict.fromkeys(args.objectives or OBJECTIVES)]
    earlier = finished_groups(args.out, earlier_labels(args.out / "results.csv"))
    plan = []
    for seed in range(args.seeds):
        for variant in variants:
            flags = {
                "objective.name": variant.objective,
                "dataset": args.dataset,
                "seed": seed,
                "operators": args.operators,
            }
            config = load_config(
                args.config, args.set + variant.assignments, data=args.data and str(args.data), **flags
            )
            import_operators(config.operators)
            find_objective(config.objective)
            find_reward(config)
            run = Run(args.out / variant.folder_name / f"seed-{seed}")
            run.check_free(config, resume=True)
            plan.append((config, run))

    if other := next((run for group in earlier for run in group.runs if run.config().dataset != config.dataset), None):
        raise InputError(f"{args.out} compares runs on {other.config().dataset}; choose another --out")

    corpus, device = Corpus(open_dataset(args.dataset, args.data)), choose_device(args.device)
    pending = [(config, run) for config, run in plan if not run.is_finished(fingerprints(config, corpus))]
    if len(pending) < len(plan):
        notice(f"{len(plan) - len(pending)} of {len(plan)} runs are finished")
    with connect(args.actors, args.address) as cluster:
        if cluster:
            train_apart(cluster, corpus, pending, args.device, make_trainer)
        else:
            for number, (config, run) in enumerate(pending, 1):
                notice(f"[{number}/{len(pending)}] {run.folder}")
                train(config, corpus, run, device, resume=True, make_trainer=make_trainer)

    groups = finished_groups(args.out, [*(group.label for group in earlier), *(variant.name for variant in variants)])
    markdown, sheet = summary(groups)
    write_atomically(args.out / "results.md", markdown.encode())
    write_atomically(args.out / "results.csv", sheet.encode())
    draw(groups, args.out / "figure.png")
    print(f"{markdown}\nwrote results.md, results.csv and figure.png in {args.out}")


if __name__ == "__main__":
    main()
