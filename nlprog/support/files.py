"""Writing files safely, and hashing what they were made from."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """A crash or a full disk leaves the old content whole."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def digest(items: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for item in items:
        hashed.update(ascii(item).encode())
    return hashed.hexdigest()
