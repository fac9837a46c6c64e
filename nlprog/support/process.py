"""The garbage collector and the heap. A command may tune them for good; a library call leaves them as they were."""

import atexit
import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_is_command = False


@contextmanager
def as_a_command() -> Iterator[None]:
    """Collect garbage seldom. Imports alone make a million objects, and none of them is garbage, even at exit."""
    global _is_command
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    _is_command = True
    try:
        yield
    finally:
        _is_command = False


@contextmanager
def long_lived() -> Iterator[None]:
    """Pause collection while many lasting objects are made. A command then exempts them from later collections."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        if _is_command:
            gc.collect()
            gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


def return_freed_memory() -> None:
    """Batches of ever new shapes fragment glibc's heap, and it keeps the holes unless it is asked to give them back."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
