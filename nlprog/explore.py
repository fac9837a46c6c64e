"""Search for programs that give each question's answer, and report how many questions have one."""

import argparse
import json
from collections.abc import Sequence

from nlprog.cli import CommandLine
from nlprog.data.catalog import open_dataset
from nlprog.distributed.cluster import shard_by_table
from nlprog.distributed.connecting import connect
from nlprog.search.coverage import plan_trials, run_trials, sum_up
from nlprog.search.grammar import Grammar
from nlprog.support.plugins import import_operators
from nlprog.training.configuring import load_config


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("explore", __doc__)
    line.add_dataset(required=True)
    line.add_argument("--split", default="train")
    line.add_config()
    line.add_actors()
    line.add_json()
    line.add_operators()
    line.execute(_explore, argv)


def _explore(args: argparse.Namespace) -> None:
    config = load_config(args.config, args.set, dataset=args.dataset)
    dataset = open_dataset(args.dataset, args.data)
    import_operators(config.operators)
    grammar, trials = Grammar.of(dataset), plan_trials(dataset.load(args.split))
    with connect(args.actors, args.address) as cluster:
        if cluster:
            shards = shard_by_table([trial.example for trial in trials], cluster.actors)
            jobs = [([trials[i] for i in shard], grammar, config.search) for shard in shards]
            report = sum_up([outcome for _, outcomes in cluster.spread(run_trials, jobs) for outcome in outcomes])
        else:
            report = sum_up(run_trials(trials, grammar, config.search))
    print(json.dumps(report._asdict()) if args.json else report)


if __name__ == "__main__":
    main()
