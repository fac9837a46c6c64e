"""The ways of asking about a table."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from pyarrow import csv

from nlprog.api import load, read
from nlprog.speed.clock import Clock

QUESTIONS = (
    "What is the amount of Zebulon Quist?",
    "What is the total amount for North?",
    "Which customer has the highest cost?",
    "How many sales were made in March 2021?",
    "amount by area",
    "How many sales have more than 45 items?",
    "What is the email on sale 17?",
    "What is the average score for West?",
    "Which area has the highest total cost?",
)


def sales(rows: int, columns: int = 10) -> pa.Table:
    """Most of its columns hardly repeat, which is the slow case. Zebulon Quist is in the last row."""
    random = np.random.default_rng(0)
    table = {
        "sale_id": np.arange(1, rows + 1),
        "customer": [*(f"Client {i}" for i in range(rows - 1)), "Zebulon Quist"],
        "email": [f"user{i}@example.com" for i in random.permutation(rows)],
        "area": random.choice(["North", "South", "East", "West"], rows),
        "sale_date": (np.datetime64("2020-01-01T00:00:00") + random.integers(0, 10**8, rows)).astype(str),
        "items": random.integers(1, 50, rows),
        "amount": [f"${amount:,.2f}" for amount in random.uniform(1, 9999, rows)],
        "cost": random.uniform(1, 999, rows).round(2),
        "score": random.random(rows),
        "status": random.choice(["open", "paid", "late"], rows),
    }
    return pa.table(
        table | {f"metric_{i}": random.integers(0, 10 ** (i % 6 + 1), rows) for i in range(columns - len(table))}
    )


def time_asking(models: Sequence[Path], rows: int, device: torch.device) -> Clock:
    clock, frame, model = Clock(), sales(rows), load(*models, device=str(device))
    with tempfile.TemporaryDirectory() as folder:
        csv.write_csv(frame, path := Path(folder) / "sales.csv")
        command = [sys.executable, "-m", "nlprog.ask", str(path), QUESTIONS[0], f"--device={device}"]
        command += [f"--model={folder}" for folder in models]
        clock.time(
            "`nlprog ask`, cold", "commands", 1, lambda: subprocess.run(command, check=True, capture_output=True)
        )
        model.ask(path, QUESTIONS[0])
        table = clock.time("`nlprog.read`, CSV", "rows", rows, lambda: read(path))
    clock.time("`nlprog.read`, Arrow", "rows", rows, lambda: read(frame))
    clock.time("`Model.ask`, table read each time", "questions", len, lambda: [model.ask(frame, q) for q in QUESTIONS])
    clock.time("`Model.ask`, warm", "questions", len, lambda: [model.ask(table, q) for q in QUESTIONS * 3])
    clock.time("`Model.ask_many`", "questions", len, lambda: model.ask_many(table, QUESTIONS * 3))
    return clock
