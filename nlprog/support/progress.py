"""Progress and notices, on standard error so that standard output holds only results."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], label: str) -> Iterable[T]:
    """A bar on a terminal, once the loop has taken a second."""
    return tqdm(items, label, leave=False, delay=1, disable=None)


def notice(text: str) -> None:
    tqdm.write(text, file=sys.stderr)
