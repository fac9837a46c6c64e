"""Weights in safetensors files, whole or with 8 bits a number, and with a checksum."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from executors.errors import InputError
from nlprog.support.files import write_atomically

_SCALE = ".scale"
_MIN_QUANTIZED = 10_000
_DISK_BLOCK = 4096


def save_weights(module: nn.Module, path: Path, *, quantize: bool = False) -> None:
    """With `quantize`, each large matrix is stored as integers from -127 to 127 and a scale per row."""
    weights = {name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}
    for name, tensor in list(weights.items()):
        if quantize and tensor.dim() == 2 and tensor.numel() >= _MIN_QUANTIZED:
            scale = weights[name + _SCALE] = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            weights[name] = (tensor / scale).round().to(torch.int8)
    write_atomically(path, safetensors.torch.save(weights, {"crc32": _checksum(weights)}))


def load_weights(path: Path) -> dict[str, Tensor]:
    with safetensors.safe_open(path, "pt") as file:
        stored, checksum = {name: file.get_tensor(name) for name in file.keys()}, (file.metadata() or {}).get("crc32")  # noqa: SIM118
    is_damaged = _checksum(stored) != checksum if checksum else any(map(_has_hole, stored.values()))
    if is_damaged:
        raise InputError(f"{path.name} is damaged")
    return {
        name: tensor * stored[name + _SCALE] if name + _SCALE in stored else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALE)
    }


def _checksum(weights: Mapping[str, Tensor]) -> str:
    crc = 0
    for name in sorted(weights):
        crc = zlib.crc32(_bytes_of(weights[name]).data, crc)
    return f"{crc:08x}"


def _has_hole(weight: Tensor) -> bool:
    """For files from before checksums: whether a matrix has a disk block's worth of zeros, as a crash can leave.

    Training leaves none but in a padding row, or in a matrix that it never touched.
    """
    if weight.dim() != 2:
        return False
    size, content = max(_DISK_BLOCK // 2, 2 * weight[0].nbytes), _bytes_of(weight)
    is_written = content[: len(content) // size * size].reshape(-1, size).any(1)
    return bool(content.any() and not is_written.all())


def _bytes_of(weight: Tensor) -> NDArray[np.uint8]:
    return weight.reshape(-1).view(torch.uint8).numpy()
