"""Weights in safetensors files, whole or with 8 bits a number."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from executors.errors import InputError
from nlprog.files import write_atomically

_SCALE = ".scale"
_MIN_QUANTIZED = 10_000


def save_weights(module: nn.Module, path: Path, *, quantize: bool = False) -> None:
    """With `quantize`, each large matrix is stored as integers from -127 to 127 and a scale per row."""
    weights = {name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}
    for name, tensor in list(weights.items()):
        if quantize and tensor.dim() == 2 and tensor.numel() >= _MIN_QUANTIZED:
            scale = weights[name + _SCALE] = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            weights[name] = (tensor / scale).round().to(torch.int8)
    write_atomically(path, safetensors.torch.save(weights))


def load_weights(module: nn.Module, path: Path) -> None:
    stored = safetensors.torch.load_file(path)
    module.load_state_dict(
        {
            name: tensor * stored[name + _SCALE] if name + _SCALE in stored else tensor
            for name, tensor in stored.items()
            if not name.endswith(_SCALE)
        }
    )


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Turn whatever a damaged file raises into one line that names the model."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot load the model in {folder}: {str(error).splitlines()[0]}") from None
