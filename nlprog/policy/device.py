"""Choosing the device, and working on it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from executors.errors import InputError

_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which builds a plan for each new shape. Nearly every batch here has a new shape."""


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"--device {name} is not available here") from None


def send(values: Any, device: torch.device) -> torch.Tensor:
    """An array or a list as a tensor on the device, without waiting for the work that is queued there."""
    return torch.as_tensor(values).to(device, non_blocking=device.type == "cuda")


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """bfloat16 where it is native. It has float32's range, so no loss scaling is needed."""
    attention = sdpa_kernel(_ATTENTION) if device.type == "cuda" else nullcontext()
    with torch.autocast(device.type, torch.bfloat16, has_native_bfloat16(device)), attention:
        yield


def has_native_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(cpu_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def cpu_capabilities() -> Mapping[str, Any]:
    """Nothing is known of them before torch 2.11."""
    return torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}


@contextmanager
def restoring_torch(device: torch.device) -> Iterator[None]:
    """Leave torch's threads and random generators as the caller had them."""
    if device.type == "cuda":
        torch.cuda.init()
    threads, generators = torch.get_num_threads(), [torch.default_generator, *torch.cuda.default_generators]
    states = [generator.get_state() for generator in generators]
    try:
        yield
    finally:
        for generator, state in zip(generators, states, strict=True):
            generator.set_state(state)
        if torch.get_num_threads() != threads:
            torch.set_num_threads(threads)
