"""The sandbox's child process. It reads a line of tables and queries, and writes a line of JSON for each query."""

import datetime
import json
import os
import secrets
import sys
from decimal import Decimal
from typing import Any, TypeAlias

import duckdb
import msgspec

from executors.errors import ProgramError
from executors.sql.duck import CLOSED_OFF, Packed, load
from executors.values.numbers import Exact, as_number

MAX_ROWS = 100_000
MAX_REPLY = 32 << 20
TABLES_MB = 256
"""For the tables that stay loaded."""
_HEADROOM_MB = 512
"""What Python and DuckDB may use beside the tables and the query's own memory."""
_READ_ONLY = "BEGIN TRANSACTION READ ONLY"

Reply: TypeAlias = list[list[Any]] | str
"""A query's rows, or why it failed."""
decode_reply = msgspec.json.Decoder(Reply).decode


def serve(megabytes: int) -> None:
    database, tables = _connect(megabytes + TABLES_MB), list[duckdb.DuckDBPyConnection]()
    _limit_memory(megabytes + TABLES_MB + _HEADROOM_MB)
    # DuckDB can be told to log to standard output, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(line: bytes) -> None:
        replies.write(line + b"\n")
        replies.flush()

    for line in sys.stdin.buffer:
        new_tables, jobs = json.loads(line)
        tables += (_open(database, Packed(*packed)) for packed in new_tables)
        send(b"loaded")
        for number, sql in jobs:
            send(_reply(tables[number], sql))


def _connect(megabytes: int) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"memory_limit": f"{megabytes}MB", "temp_directory": "", "threads": 1})
    # These go after connecting: with external access off, DuckDB would refuse to unset its spill folder.
    for name, value in {**CLOSED_OFF, "python_enable_replacements": False}.items():
        database.execute(f"SET GLOBAL {name} = {value}")
    return database.execute("SET lock_configuration = true")


def _limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        import psutil

        # What is mapped already grows with the machine's cores, since each thread has a stack.
        mapped = psutil.Process().memory_info().data
        resource.setrlimit(resource.RLIMIT_DATA, (mapped + (megabytes << 20),) * 2)


def _open(database: duckdb.DuckDBPyConnection, table: Packed) -> duckdb.DuckDBPyConnection:
    """A connection on which `data` is this table, and cannot be changed. Other queries cannot guess its schema."""
    connection, schema = database.cursor(), f"t{secrets.token_hex(8)}"
    load(connection.execute(f"CREATE SCHEMA {schema}; USE {schema}"), table)
    return connection.execute(_READ_ONLY)


def _reply(connection: duckdb.DuckDBPyConnection, sql: str) -> bytes:
    try:
        reply = msgspec.json.encode([list(map(_plain, row)) for row in _rows(connection, sql)])
        if len(reply) > MAX_REPLY:
            raise ProgramError(f"the result is larger than {MAX_REPLY >> 20} MiB")
        return reply
    except Exception as error:  # Whatever the text makes DuckDB raise is the query's failure.
        if not isinstance(error, ProgramError | duckdb.ParserException):
            connection.execute(f"ROLLBACK; {_READ_ONLY}")  # A failure may abort the transaction.
        return json.dumps(str(error).partition("\n")[0][:500] or "the query ran out of memory").encode()


def _rows(connection: duckdb.DuckDBPyConnection, sql: str) -> list[Any]:
    statements = connection.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise ProgramError("the text must be a single SELECT query")
    rows = connection.execute(statements[0]).fetchmany(MAX_ROWS + 1)
    if len(rows) > MAX_ROWS:
        raise ProgramError(f"the result has more than {MAX_ROWS:,} rows")
    return rows


def _plain(value: object) -> object:
    """What JSON can carry."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Decimal) and isinstance(as_number(value), Exact):
        return str(value)
    if isinstance(value, float | Decimal):
        return float(value) if abs(float(value)) < float("inf") else str(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return str(value).removesuffix(" 00:00:00")


if __name__ == "__main__":
    serve(int(sys.argv[1]))
