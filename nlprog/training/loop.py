"""The training loop: step, log, evaluate, save. It can be stopped at any moment and resumed."""

import json
import threading
import time
from contextlib import ExitStack, closing
from statistics import fmean

import torch

from executors.errors import InputError
from nlprog.decoding.beam import Diverged
from nlprog.storage.checkpoints import write_checkpoint
from nlprog.support.files import write_atomically
from nlprog.support.interrupts import deferred_interrupt
from nlprog.support.process import return_freed_memory
from nlprog.support.progress import notice, progress
from nlprog.training.config import Config
from nlprog.training.corpus import Corpus
from nlprog.training.log import Log
from nlprog.training.run import Run
from nlprog.training.starting import fingerprints
from nlprog.training.trainer import MakeTrainer, Trainer

_TRIM_EVERY = 25


def train(
    config: Config,
    corpus: Corpus,
    run: Run,
    device: torch.device,
    *,
    resume: bool,
    make_trainer: MakeTrainer,
) -> Trainer:
    """Train to the end, or raise KeyboardInterrupt after saving a checkpoint."""
    with run.claim(config, resume=resume), ExitStack() as stack:
        corpus.work.reused_seconds()  # Whatever was used before this run is not its cost.
        started = time.monotonic(), time.process_time()
        checkpoint = run.checkpoint(fingerprints(config, corpus))
        run.write_config(config)
        trainer = stack.enter_context(closing(make_trainer(config, corpus, device, checkpoint)))
        log = Log(run, config, *((checkpoint["records"], checkpoint["recent"]) if checkpoint else ([], [])))
        stack.callback(log.close)
        log.start_clock(started, corpus.work.reused_seconds())
        del checkpoint

        memories = trainer.problems.memories
        coverage = f", {fmean(map(bool, memories)):.1%} with a program in memory" if trainer.objective.memory else ""
        notice(
            f"{len(memories):,} questions{coverage}; steps {trainer.step + 1:,} to {trainer.total_steps:,} on {device}"
            if trainer.step < trainer.total_steps
            else f"{run.folder} is already finished"
        )
        if trainer.objective.memory and config.search.budget and not trainer.step:
            _list_unsolved(trainer, run)
        try:
            with deferred_interrupt() as interrupted:
                _loop(trainer, run, log, interrupted)
        except Diverged as error:
            advice = f"try a lower learning rate; {run.folder} keeps its last checkpoint, if it made one"
            raise InputError(f"{error}: {advice if trainer.step else 'check the objective'}") from None
    return trainer


def _list_unsolved(trainer: Trainer, run: Run) -> None:
    examples = trainer.corpus.training(trainer.config, trainer.parser.grammar)[0].items
    if unsolved := [e for e, memory in zip(examples, trainer.problems.memories, strict=False) if not memory]:
        lines = (json.dumps({"id": e.id, "question": e.question}, ensure_ascii=False) + "\n" for e in unsolved)
        write_atomically(run.unsolved_path, "".join(lines).encode())
        notice(f"the search found no program for {len(unsolved):,} of them, listed in {run.unsolved_path}")


def _loop(trainer: Trainer, run: Run, log: Log, interrupted: threading.Event) -> None:
    config, total = trainer.config.train, trainer.total_steps
    evaluations = {total} | {trainer.policy_steps * (i + 1) // config.evaluations for i in range(config.evaluations)}
    for step in progress(range(trainer.step + 1, total + 1), "train"):
        if step in evaluations and not run.checkpoint_path.exists():
            _save(trainer, run, log)  # So that a model without a checkpoint always means that one was deleted.
        log.recent.append(trainer.train_step())
        if step in evaluations:
            best = max((record.get("dev/accuracy", -1.0) for record in log.records), default=-1.0)
            scores = trainer.evaluate()
            if scores:
                run.write_verdicts(trainer.verdicts)
            if not scores or scores["dev/accuracy"] > best:
                trainer.save(run.model_path)
            record = log.write(step, step / trainer.steps_per_epoch, scores)
            shown = [f"{name} {record[name]:.3f}" for name in ("train/reward", "dev/accuracy") if name in record]
            notice(", ".join([f"step {step:,}", *shown, f"{record['seconds']:.0f} s"]))
        elif step % config.log_every == 0:
            log.write(step, step / trainer.steps_per_epoch, {})
        if step % _TRIM_EVERY == 0:
            return_freed_memory()
        stopping = interrupted.is_set() and step < total
        if stopping or step == total or step % config.checkpoint_every == 0:
            _save(trainer, run, log)
        if stopping:
            notice(f"saved step {step:,}; continue with --resume --out {run.folder}")
            raise KeyboardInterrupt


def _save(trainer: Trainer, run: Run, log: Log) -> None:
    write_checkpoint(run.checkpoint_path, trainer.state() | {"records": log.records, "recent": log.recent})
