"""Running untrusted SQL text.

DuckDB's own limits miss a single runaway function call, so queries run in a child process that can be killed.
`serve` is that child: it reads a JSON request per line, and writes a JSON reply.
"""

import json
import os
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, cast

import duckdb

from executors.errors import ProgramError
from executors.sql.duck import CLOSED_OFF, load, pack
from executors.sql.schema import Schema
from executors.tables.table import Table

MAX_SQL = 100_000
MAX_ROWS = 100_000
MAX_REPLY = 32 << 20
_HEADROOM_MB = 512
"""What Python and DuckDB may use beside the query's own memory."""


class Sandbox:
    def __init__(self, seconds: float = 5.0, megabytes: int = 512) -> None:
        self._seconds, self._megabytes = seconds, megabytes
        self._lock = threading.Lock()
        self._child: subprocess.Popen[str] | None = None
        self._loaded: Table | None = None

    def run(self, sql: str, table: Table) -> list[list[Any]]:
        """The rows of a single query on `table`. Raises `ProgramError`, with the cause, if it fails or is refused."""
        if len(sql) > MAX_SQL:
            raise ProgramError(f"the query is longer than {MAX_SQL:,} characters")
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                self._start()
            if table is not self._loaded:
                self._loaded = None
                self._ask({"table": pack(Schema.of(table))}, None)
                self._loaded = table
            return self._ask({"sql": sql}, self._seconds)

    def _start(self) -> None:
        command = [sys.executable, "-c", "from executors.sql.sandbox import serve; serve()", str(self._megabytes)]
        pipe, root = subprocess.PIPE, Path(__file__).parents[2]
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, cwd=root)
        self._stop = weakref.finalize(self, _stop, self._child)
        self._loaded = None

    def _ask(self, request: dict[str, Any], seconds: float | None) -> list[list[Any]]:
        assert self._child
        requests, replies = cast(IO[str], self._child.stdin), cast(IO[str], self._child.stdout)
        timer = threading.Timer(seconds or threading.TIMEOUT_MAX, self._child.kill)
        line, started = "", time.monotonic()
        timer.start()
        try:
            with suppress(BrokenPipeError):
                print(json.dumps(request), file=requests, flush=True)
                line = replies.readline()
        finally:
            timer.cancel()
            if not line.endswith("\n"):  # Also after Ctrl-C, or the next query would read this one's reply.
                self._stop()
        if not line.endswith("\n"):
            timed_out = seconds and time.monotonic() - started >= seconds
            raise ProgramError(
                f"the query took more than {seconds:g} s" if timed_out else "the query ran out of memory"
            )
        reply = json.loads(line)
        if "error" in reply:
            raise ProgramError(reply["error"])
        return cast(list[list[Any]], reply["rows"])


def _stop(child: "subprocess.Popen[str]") -> None:
    child.kill()
    with suppress(BrokenPipeError), child:
        pass


def serve() -> None:
    megabytes = int(sys.argv[1])
    connection = duckdb.connect(config={"memory_limit": f"{megabytes}MB", "temp_directory": "", "threads": 1})
    # These go after connecting: with external access off, DuckDB would refuse to unset its spill folder.
    for name, value in {**CLOSED_OFF, "python_enable_replacements": False, "enable_progress_bar": False}.items():
        connection.execute(f"SET {name} = {value}")
    connection.execute("SET lock_configuration = true")
    if sys.platform == "linux":
        import resource

        import psutil

        # What is mapped already grows with the machine's cores, since each thread has a stack.
        mapped = psutil.Process().memory_info().data
        resource.setrlimit(resource.RLIMIT_DATA, (mapped + ((megabytes + _HEADROOM_MB) << 20),) * 2)
    # DuckDB can be told to log to standard output, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        try:
            reply = json.dumps({"rows": _answer(connection, json.loads(line))}, default=_plain)
            if len(reply) > MAX_REPLY:
                raise ProgramError(f"the result is larger than {MAX_REPLY >> 20} MiB")
        except Exception as error:  # Whatever the text makes DuckDB raise is the query's failure.
            reply = json.dumps({"error": str(error).partition("\n")[0][:500] or "the query ran out of memory"})
        print(reply, file=replies, flush=True)


def _answer(connection: duckdb.DuckDBPyConnection, request: dict[str, Any]) -> list[Any]:
    if "table" in request:
        load(connection, *request["table"])
        return []
    statements = connection.extract_statements(request["sql"])
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise ProgramError("the text must be a single SELECT query")
    rows = connection.execute(statements[0]).fetchmany(MAX_ROWS + 1)
    if len(rows) > MAX_ROWS:
        raise ProgramError(f"the result has more than {MAX_ROWS:,} rows")
    return rows


def _plain(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value).removesuffix(" 00:00:00")
