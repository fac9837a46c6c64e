"""Time every stage and interface, on some questions and on ten times as many."""

import argparse
import json
from collections.abc import Sequence

from nlprog.cli import CommandLine, positive
from nlprog.support.progress import notice
from nlprog.training.configuring import load_config

_SCALES = (1, 10)


def main(argv: Sequence[str] | None = None) -> None:
    line = CommandLine("benchmark", __doc__)
    line.add_dataset(required=False)
    line.add_config()
    line.add_argument("--questions", type=positive, default=96, help="the usual size (default: 96)")
    line.add_argument("--rows", type=positive, default=30, help="the usual table to ask about (default: 30)")
    line.add_argument("--only", choices=("data", "training", "asking"), action="append", help="a group of stages")
    line.add_models()
    line.add_device()
    line.add_json()
    line.add_operators()
    line.execute(_benchmark, argv)


def _benchmark(args: argparse.Namespace) -> None:
    from nlprog.policy.device import choose_device
    from nlprog.speed.asking import time_asking
    from nlprog.speed.clock import Timing, hardware
    from nlprog.speed.learning import time_data, time_training

    config = load_config(args.config or "small", args.set, dataset=args.dataset, data=args.data and str(args.data))
    device, timings = choose_device(args.device), dict[str, list[Timing]]()
    groups = {
        "data": lambda scale: time_data(config, scale * args.questions),
        "training": lambda scale: time_training(config, scale * args.questions, device),
        "asking": lambda scale: time_asking(args.model or [], scale * args.rows, device),
    }
    for name in args.only or groups:
        for scale in _SCALES:
            notice(f"{name}, × {scale}")
            for timing in groups[name](scale):
                timings.setdefault(timing.stage, []).append(timing)
    if args.json:
        flat = [t._asdict() | {"scale": s} for pair in timings.values() for s, t in zip(_SCALES, pair, strict=True)]
        print(json.dumps({"hardware": hardware(device), "timings": flat}))
        return
    unit = "CPU-second" if device.type == "cpu" else "second"
    print(f"{hardware(device)}\n\n| Stage | Counts | Per {unit} | At ten times the size |\n| --- | --- | ---: | ---: |")
    for stage, pair in timings.items():
        rates = (
            timing.amount / max(timing.cpu_seconds if device.type == "cpu" else timing.seconds, 1e-9) for timing in pair
        )
        figures = (f"{rate:,.{2 if rate < 10 else 0}f}" for rate in rates)
        print(f"| {stage} | {pair[0].unit} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
