"""Running untrusted SQL text.

DuckDB's own limits miss a single runaway function call, so queries run in a child process that can be killed.
"""

import json
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

from executors.errors import ProgramError
from executors.sql.duck import pack
from executors.sql.sandbox_server import TABLES_MB, Reply, decode_reply
from executors.sql.schema import Field, Schema, plain_fields
from executors.tables.table import Table

MAX_SQL = 100_000
_COLUMN_BYTES = 40_000
"""What DuckDB sets aside for a column, however short."""
_CELL_BYTES = 16
ResultRows: TypeAlias = list[list[Any]]


class Sandbox:
    """Tables stay loaded until there is no room for another. Then the child is replaced."""

    def __init__(self, seconds: float = 5.0, megabytes: int = 512) -> None:
        self._seconds, self._megabytes = seconds, megabytes
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._loaded = weakref.WeakKeyDictionary[Table, dict[bool, int]]()
        """For each table, the child's number for it, with its helper columns and without."""
        self._tables = self._bytes = 0
        self._deadline = 0.0

    def run(self, sql: str, table: Table) -> ResultRows:
        """The rows of a single query on `table`. Raises `ProgramError`, with the cause, if it fails or is refused."""
        (result,) = self.run_many([(sql, table)])
        if isinstance(result, ProgramError):
            raise result
        return result

    def run_many(self, queries: Sequence[tuple[str, Table]]) -> list[ResultRows | ProgramError]:
        """Each query's rows, or its failure. They run table by table, and each has the whole time limit."""
        too_long = ProgramError(f"the query is longer than {MAX_SQL:,} characters")
        results: list[ResultRows | ProgramError] = [too_long] * len(queries)
        by_table: dict[Table, list[int]] = {}
        for position, (sql, table) in enumerate(queries):
            if len(sql) <= MAX_SQL:
                by_table.setdefault(table, []).append(position)
        waiting = deque(position for positions in by_table.values() for position in positions)
        with self._lock:
            while waiting:
                for result in self._run_some([queries[position] for position in waiting]):
                    results[waiting.popleft()] = result
        return results

    def _run_some(self, queries: Sequence[tuple[str, Table]]) -> list[ResultRows | ProgramError]:
        """The first results: until the child has no room for another table, or a query kills it."""
        if self._child is None or self._child.poll() is not None or not self._has_room(queries[0]):
            self._start()
        child = cast("subprocess.Popen[bytes]", self._child)
        requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        results: list[ResultRows | ProgramError] = []
        is_in_step = False
        try:
            tables: list[object] = []
            jobs = [(self._number(sql, table, tables), sql) for sql, table in takewhile(self._has_room, queries)]
            with suppress(BrokenPipeError):
                requests.write(json.dumps([tables, jobs]).encode() + b"\n")
                requests.flush()
            if not replies.readline():  # It says when the tables are loaded.
                return [ProgramError("the table does not fit in the sandbox's memory")]
            with self._watching(child):
                for line in islice(replies, len(jobs)):
                    if line.endswith(b"\n"):
                        self._deadline = time.monotonic() + self._seconds
                        results.append(_result(decode_reply(line)))
            is_in_step = len(results) == len(jobs)
            if not is_in_step:
                is_late = time.monotonic() >= self._deadline
                cause = f"took more than {self._seconds:g} s" if is_late else "ran out of memory"
                results.append(ProgramError(f"the query {cause}"))
            return results
        finally:
            if not is_in_step:  # Also after Ctrl-C, or the next query would read this one's reply.
                self._stop()

    def _has_room(self, query: tuple[str, Table]) -> bool:
        return self._bytes < TABLES_MB << 20 or query[1] in self._loaded

    def _number(self, sql: str, table: Table, to_load: list[object]) -> int:
        """The child's number for the table that this query needs. One that it lacks is added to `to_load`."""
        numbers, has_helpers = self._loaded.setdefault(table, {}), _names_a_helper(sql, table)
        if has_helpers not in numbers:
            fields: list[Field] = Schema.of(table).fields if has_helpers else plain_fields(table)
            to_load.append(packed := pack(fields))
            numbers[has_helpers] = self._tables
            self._tables += 1
            self._bytes += sum(_COLUMN_BYTES + _CELL_BYTES * table.size + len(column) for column in packed.columns)
        return numbers[has_helpers]

    @contextmanager
    def _watching(self, child: "subprocess.Popen[bytes]") -> Iterator[None]:
        """Kill the child if the deadline passes. Each reply moves the deadline."""
        self._deadline, done = time.monotonic() + self._seconds, threading.Event()

        def watch() -> None:
            while not done.wait(max(self._deadline - time.monotonic(), 0)):
                if time.monotonic() >= self._deadline:
                    return child.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _start(self) -> None:
        if self._child:
            self._stop()
        command = [sys.executable, "-m", "executors.sql.sandbox_server", str(self._megabytes)]
        pipe, root = subprocess.PIPE, Path(__file__).parents[2]
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=root)
        self._stop: Callable[[], object] = weakref.finalize(self, _stop, self._child)
        self._loaded.clear()
        self._tables = self._bytes = 0


def _names_a_helper(sql: str, table: Table) -> bool:
    """As a program's SQL may. Every helper's name but row_id ends in a bracket, so most queries are told at once."""
    if "row_id" not in sql and ')"' not in sql:
        return False
    helpers = Schema.of(table).fields[len(table.columns) :]
    return any(field.name.replace('"', '""') in sql for field in helpers)


def _result(reply: Reply) -> ResultRows | ProgramError:
    return ProgramError(reply) if isinstance(reply, str) else reply


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(BrokenPipeError), child:
        pass
