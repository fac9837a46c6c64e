"""Running and comparing queries as Spider's official evaluator does."""

import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

ResultRows: TypeAlias = list[tuple[Any, ...]]
_SECONDS = 60
_MAX_ROWS = 1_000_000
_MAX_VALUE_BYTES = 1 << 24
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_QUOTED_OR_DISTINCT = re.compile(r"""('[^']*'|"[^"]*"|`[^`]*`)|\bdistinct\b""", re.IGNORECASE)


class Engine:
    """A copy of a database, in memory. A query can only read it."""

    def __init__(self, content: bytes) -> None:
        self._connection = sqlite3.connect(":memory:")
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        self._connection.deserialize(content[:18] + b"\1\1" + content[20:])
        self._connection.text_factory = lambda raw: raw.decode(errors="ignore")
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        self._connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
        )

    def run(self, sql: str) -> ResultRows | None:
        """Its rows once DISTINCT is taken out, or None if it fails."""
        result = self.result(_QUOTED_OR_DISTINCT.sub(lambda match: match[1] or "", sql))
        return result[0] if result else None

    def result(self, sql: str) -> tuple[ResultRows, int] | None:
        """Its rows and how many columns they have, or None if it fails."""
        sql = re.sub(r"([<>!]) =", r"\1=", sql)
        deadline = time.monotonic() + _SECONDS
        self._connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        try:
            cursor = self._connection.execute(sql)
            rows = cursor.fetchmany(_MAX_ROWS + 1)
        except (sqlite3.Error, ValueError):
            return None
        return (rows, len(cursor.description)) if cursor.description and len(rows) <= _MAX_ROWS else None

    def close(self) -> None:
        self._connection.close()


def is_same_result(expected: ResultRows, found: ResultRows, *, ordered: bool) -> bool:
    """As lists or as bags of rows, under some order of the columns. Two empty results are the same."""
    if not expected or len(expected) != len(found) or len(expected[0]) != len(found[0]):
        return not expected and not found
    collect = list if ordered else Counter
    wanted, given = list(zip(*expected, strict=True)), list(zip(*found, strict=True))

    def arrangements(chosen: Sequence[tuple[Any, ...]], left: Counter[tuple[Any, ...]]) -> Iterator[bool]:
        """Each column in turn must keep the rows so far the same."""
        if collect(zip(*chosen, strict=True)) != collect(zip(*wanted[: len(chosen)], strict=True)):
            return
        if not left:
            yield True
        for column in left:
            yield from arrangements([*chosen, column], left - Counter([column]))

    return any(arrangements([], Counter(given)))
