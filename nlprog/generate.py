"""Write new questions about a table, with their programs and answers, as lines for a train.jsonl."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from executors.errors import InputError
from executors.language.interpreter import interpret
from executors.values.printing import answer_items
from nlprog.cli import CommandLine, positive
from nlprog.support.progress import notice
from nlprog.support.resources import PACKAGED_MODEL

_BATCH = 32
_TRIES = 12
"""Programs drawn per question wanted, at most."""


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("generate", __doc__)
    line.add_argument("table", type=Path, metavar="TABLE", help="as the lines should name it")
    line.add_argument("--model", type=Path, default=PACKAGED_MODEL, help="a run or model that was trained with --dual")
    line.add_argument("--count", type=positive, default=20, help="how many questions (default: 20)")
    line.add_argument("--seed", type=int, default=0)
    line.add_argument("--all", action="store_true", help="keep those that the model's own parser gets wrong, too")
    line.add_device()
    line.add_operators()
    line.execute(_generate, argv)


def _generate(args: argparse.Namespace) -> None:
    from executors.files import read_table

    table = read_table(args.table)

    from nlprog.dual.inventing import invent, survivors
    from nlprog.dual.store import require_question_models
    from nlprog.policy.device import choose_device
    from nlprog.search.grammar import Grammar
    from nlprog.storage.models import load_parser

    device, random = choose_device(args.device), Random(args.seed)
    parser = load_parser(args.model).to(device)
    models, grammar = require_question_models(args.model, parser.grammar).to(device), Grammar().within(parser.grammar)
    written: set[str] = set()
    for _ in range(0, _TRIES * args.count, _BATCH):
        pairs = invent(models, [table] * _BATCH, grammar, random)
        for graph, program in pairs if args.all else survivors(parser, pairs):
            if (question := graph.question.text) not in written and len(written) < args.count:
                written.add(question)
                answer = answer_items(interpret(program, table))
                record = {
                    "table": args.table.as_posix(),
                    "question": question,
                    "answer": answer,
                    "program": str(program),
                }
                print(json.dumps(record))
        if len(written) == args.count:
            return
    if not written:
        raise InputError(f"the model could not write a question about {args.table}")
    notice(f"the model found only {len(written):,} different questions about this table")


if __name__ == "__main__":
    main()
