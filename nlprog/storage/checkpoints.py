"""A checkpoint's file: a zip of tensors and plain values. Loading it runs no code."""

import io
import zipfile
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec
import torch
from msgspec import Meta

from executors.errors import InputError
from nlprog.storage.damage import check_format, loading
from nlprog.storage.upgrades import upgrade_checkpoint
from nlprog.support.files import write_atomically

FORMAT = 2
Checkpoint: TypeAlias = dict[str, Any]


class _Progress(msgspec.Struct):
    """What every checkpoint must hold, besides the trainer's own state."""

    step: Annotated[int, Meta(ge=0)]
    finished: bool
    data: dict[str, str]
    memories: str
    records: list[dict[str, float]]
    recent: list[dict[str, float]]


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    buffer = io.BytesIO()
    torch.save({"format": FORMAT, **checkpoint}, buffer)
    write_atomically(path, buffer.getbuffer())


def read_checkpoint(path: Path) -> Checkpoint:
    with loading(str(path)):
        try:
            with zipfile.ZipFile(path) as archive:  # Torch writes each member's checksum, but never checks it.
                if archive.testzip():
                    raise zipfile.BadZipFile
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
            found = checkpoint["format"]
        except MemoryError:
            raise
        except Exception:
            raise InputError("it is damaged, or is not a checkpoint") from None
        check_format(found, FORMAT)
        msgspec.convert(checkpoint, _Progress)
        return upgrade_checkpoint(checkpoint)
