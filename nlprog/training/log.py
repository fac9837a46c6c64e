"""A run's metrics."""

import time
from statistics import fmean

import psutil

from executors.errors import InputError
from nlprog.storage.runs import Record
from nlprog.training.config import Config
from nlprog.training.run import Run


class Log:
    """Writes the mean of recent steps' metrics to metrics.jsonl, and to TensorBoard if asked."""

    def __init__(self, run: Run, config: Config, records: list[Record], recent: list[Record]) -> None:
        self.run, self.records, self.recent = run, records, recent
        self._board = None
        if config.train.tensorboard:
            try:
                from torch.utils.tensorboard import SummaryWriter
            except ImportError:
                raise InputError("train.tensorboard needs the tensorboard package: pip install tensorboard") from None
            self._board = SummaryWriter(
                run.folder / "tensorboard", purge_step=records[-1]["step"] + 1 if records else 0
            )
        run.write_metrics(records)

    def start_clock(self, started: tuple[float, float], reused: float) -> None:
        """A new run is charged for its preparation. A resumed one carries on from its last record."""
        if self.records:
            last = self.records[-1]
            self._zero = time.monotonic() - last["seconds"], time.process_time() - last["cpu_seconds"]
        else:
            self._zero = started[0] - reused, started[1] - reused

    def write(self, step: int, epoch: float, scores: Record) -> Record:
        names = dict.fromkeys(name for metrics in self.recent for name in metrics)
        record = {
            "step": step,
            "epoch": round(epoch, 4),
            "seconds": round(time.monotonic() - self._zero[0], 2),
            "cpu_seconds": round(time.process_time() - self._zero[1], 2),
            "resident_gb": round(psutil.Process().memory_info().rss / 1e9, 3),
            **{name: round(fmean(m[name] for m in self.recent if name in m), 5) for name in names},
            **scores,
        }
        self.recent.clear()
        self.records.append(record)
        self.run.write_metrics(self.records)
        if self._board:
            for name, value in record.items():
                self._board.add_scalar(name, value, step)
        return record

    def close(self) -> None:
        if self._board:
            self._board.close()
