"""Write new questions about a table, with their programs and answers, as lines for a train.jsonl."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from executors.errors import InputError
from executors.interpreter import interpret
from executors.values import answer_items
from nlprog.cli import Parser, positive
from nlprog.progress import notice
from nlprog.resources import PACKAGED_MODEL

_BATCH = 32
_TRIES = 12
"""Programs drawn per question wanted, at most."""


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("generate", __doc__)
    parser.add_argument("table", type=Path, metavar="TABLE", help="as the lines should name it")
    parser.add_argument(
        "--model", type=Path, default=PACKAGED_MODEL, help="a run or model that was trained with --dual"
    )
    parser.add_argument("--count", type=positive, default=20, help="how many questions (default: 20)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--all", action="store_true", help="keep those that the model's own parser gets wrong, too")
    parser.add_device()
    parser.execute(_generate, argv)


def _generate(args: argparse.Namespace) -> None:
    from executors.files import read_table

    table = read_table(args.table)

    from nlprog.dual.inventing import invent, survivors
    from nlprog.dual.models import require_partners
    from nlprog.policy.device import choose_device
    from nlprog.policy.store import load_policy
    from nlprog.search.grammar import Grammar

    device, random = choose_device(args.device), Random(args.seed)
    partners, policy = require_partners(args.model).to(device), load_policy(args.model).to(device)
    written: set[str] = set()
    for _ in range(0, _TRIES * args.count, _BATCH):
        pairs = invent(partners, [table] * _BATCH, Grammar(), random)
        for graph, program in pairs if args.all else survivors(policy, pairs):
            if (question := graph.question.text) not in written and len(written) < args.count:
                written.add(question)
                answer = answer_items(interpret(program, table))
                line = {"table": args.table.as_posix(), "question": question, "answer": answer, "program": str(program)}
                print(json.dumps(line))
        if len(written) == args.count:
            return
    if not written:
        raise InputError(f"the model could not write a question about {args.table}")
    notice(f"the model found only {len(written):,} different questions about this table")


if __name__ == "__main__":
    main()
