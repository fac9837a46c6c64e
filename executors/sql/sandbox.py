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
from typing import IO, Any, NamedTuple, TypeAlias, cast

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


class _Job(NamedTuple):
    sql: str
    table: Table
    has_helpers: bool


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
        """Each query's rows, or its failure. One that fails for want of a helper column is run again with them."""
        results = self._run_all([_Job(sql, table, False) for sql, table in queries])
        again = [i for i, result in enumerate(results) if _lacks_a_helper(result, *queries[i])]
        for position, result in zip(again, self._run_all([_Job(*queries[i], True) for i in again]), strict=True):
            results[position] = result
        return results

    def _run_all(self, jobs: Sequence[_Job]) -> list[ResultRows | ProgramError]:
        """They run table by table, and each has the whole time limit."""
        too_long = ProgramError(f"the query is longer than {MAX_SQL:,} characters")
        results: list[ResultRows | ProgramError] = [too_long] * len(jobs)
        by_table: dict[Table, list[int]] = {}
        for position, job in enumerate(jobs):
            if len(job.sql) <= MAX_SQL:
                by_table.setdefault(job.table, []).append(position)
        waiting = deque(position for positions in by_table.values() for position in positions)
        with self._lock:
            while waiting:
                for result in self._run_some([jobs[position] for position in waiting]):
                    results[waiting.popleft()] = result
        return results

    def _run_some(self, queries: Sequence[_Job]) -> list[ResultRows | ProgramError]:
        """The first results: until the child has no room for another table, or a query kills it."""
        if self._child is None or self._child.poll() is not None or not self._has_room(queries[0]):
            self._start()
        child = cast("subprocess.Popen[bytes]", self._child)
        requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        results: list[ResultRows | ProgramError] = []
        is_in_step = False
        try:
            tables: list[object] = []
            jobs = [(self._number(job, tables), job.sql) for job in takewhile(self._has_room, queries)]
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

    def _has_room(self, job: _Job) -> bool:
        return self._bytes < TABLES_MB << 20 or job.table in self._loaded

    def _number(self, job: _Job, to_load: list[object]) -> int:
        """The child's number for the table that this query needs. One that it lacks is added to `to_load`."""
        _, table, has_helpers = job
        numbers = self._loaded.setdefault(table, {})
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


def _lacks_a_helper(result: ResultRows | ProgramError, sql: str, table: Table) -> bool:
    """Every helper's name but row_id ends in a bracket, so most failures are told at once."""
    if not (isinstance(result, ProgramError) and "Binder Error" in str(result) and ("row_id" in sql or ')"' in sql)):
        return False
    helpers = Schema.of(table).fields[len(table.columns) :]
    return any(field.name.replace('"', '""') in sql for field in helpers)


def _result(reply: Reply) -> ResultRows | ProgramError:
    return ProgramError(reply) if isinstance(reply, str) else reply


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(BrokenPipeError), child:
        pass
