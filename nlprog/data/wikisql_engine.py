"""WikiSQL's official engine: SQLite over lower-cased cells, quirks included. Only the benchmark's scorer uses it."""

import re
import sqlite3
from collections.abc import Sequence
from typing import Any

import msgspec

AGGREGATES = ("", "MAX", "MIN", "COUNT", "SUM", "AVG")
COMPARISONS = ("=", ">", "<")
_NUMBER_LIKE = re.compile(r"[-+]?\d*\.\d+|\d+")


class RawTable(msgspec.Struct):
    id: str
    header: list[str]
    types: list[str]
    rows: list[list[str | int | float | None]]


class WikiQuery(msgspec.Struct):
    sel: int
    agg: int
    conds: list[tuple[int, int, str | int | float]]

    @property
    def logical_form(self) -> object:
        """What the benchmark's README compares: conditions in order, and text, in any case, never equal to a number."""
        return self.sel, self.agg, [(column, op, _lower(value)) for column, op, value in self.conds]

    @property
    def unordered_form(self) -> object:
        """What later versions of the official scorer compare: conditions in any order, and values as text."""
        return self.sel, self.agg, {(column, op, str(value).lower()) for column, op, value in self.conds}


class Engine:
    """One table in an in-memory database. Use it in `contextlib.closing`."""

    def __init__(self, table: RawTable, rows: Sequence[Sequence[object]] | None = None) -> None:
        self._real = [kind == "real" for kind in table.types]
        self._db = sqlite3.connect(":memory:")
        columns = ", ".join(f"col{i} {'real' if real else 'text'}" for i, real in enumerate(self._real))
        self._db.execute(f"CREATE TABLE t ({columns})")
        lowered = ([_lower(cell) for cell in row] for row in rows or table.rows)
        self._db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(self._real))})", lowered)

    def close(self) -> None:
        self._db.close()

    def rows(self) -> list[tuple[Any, ...]]:
        """The cells as SQLite holds them. In a real column, "12,500" is still text."""
        return self._db.execute("SELECT * FROM t").fetchall()

    def amounts(self, column: int) -> list[float]:
        """What SUM makes of each cell: 12, for "12,500"."""
        return [amount for (amount,) in self._db.execute(f"SELECT CAST(col{column} AS real) FROM t")]

    def run(self, query: WikiQuery) -> list[Any] | None:
        """The query's result, or None if the official engine would fail on it."""
        width = range(len(self._real))
        if query.sel not in width or query.agg not in range(len(AGGREGATES)):
            return None
        conditions, values = [], {}
        for column, op, value in query.conds:
            if column not in width or op not in range(len(COMPARISONS)):
                return None
            bound = _lower(value)
            if self._real[column] and isinstance(bound, str):
                if (number := _read_number(bound)) is None:
                    return None
                bound = number
            # The parameter is named after the column, so two conditions on one column both take the last value.
            conditions.append(f"col{column} {COMPARISONS[op]} :col{column}")
            values[f"col{column}"] = bound
        where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
        try:
            found = self._db.execute(f"SELECT {AGGREGATES[query.agg]}(col{query.sel}) FROM t{where}", values)
        except (sqlite3.Error, OverflowError):
            return None
        return [value for (value,) in found]


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _read_number(text: str) -> float | None:
    try:
        return float(text.replace(",", ""))
    except ValueError:
        piece = _NUMBER_LIKE.search(text)
        return float(piece[0]) if piece else None
