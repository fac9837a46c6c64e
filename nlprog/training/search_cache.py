"""Long searches, kept on disk so that the next run on the same questions need not repeat them.

A file holds positions of moves, and no text. Its name is a hash of all that the search depends on, its code included.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import msgspec

import executors
from nlprog.search.graph import Route
from nlprog.support.files import digest, write_atomically
from nlprog.support.resources import cache_folder

MIN_SECONDS = 5.0
"""A quicker search is not worth a file."""


def _language() -> Iterator[object]:
    yield sys.version, *map(version, ("countryinfo", "pycountry", "rapidfuzz"))
    folders = [Path(__file__).parent.with_name(name) for name in ("data", "linking", "search", "training")]
    for folder in (Path(executors.__file__).parent, *folders):
        yield from (path.read_bytes() for path in sorted(folder.rglob("*.py")))


_LANGUAGE = digest(_language())
"""Taken on import, so that editing the code during a run cannot mislabel that run's search."""


class Searched(msgspec.Struct):
    routes: list[list[Route]]
    cpu_seconds: float
    checksum: str
    """Of the file's name and its routes, so that no other content is ever taken for this search's."""


class SearchCache:
    def __init__(self, inputs: Iterable[object]) -> None:
        self._path = cache_folder() / "searches" / f"{digest(chain([_LANGUAGE], inputs))}.json"

    def load(self) -> Searched | None:
        try:
            searched = msgspec.json.decode(self._path.read_bytes(), type=Searched)
        except (OSError, ValueError, msgspec.DecodeError, RecursionError):
            return None
        return searched if searched.checksum == self._checksum(searched.routes) else None

    def save(self, routes: list[list[Route]], cpu_seconds: float) -> None:
        if cpu_seconds >= MIN_SECONDS:
            with suppress(OSError):  # A run does not need its cache.
                self._path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._path, msgspec.json.encode(Searched(routes, cpu_seconds, self._checksum(routes))))

    def _checksum(self, routes: list[list[Route]]) -> str:
        return digest([self._path.name, routes])
