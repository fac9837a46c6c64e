"""A typed source's values and rows all come back as they were."""

import datetime
import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from itertools import pairwise

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from pyarrow import parquet

from executors import InputError
from executors.files import read_table, sheet
from executors.sql.export import save_database
from executors.values.numbers import as_decimal
from tests.executors.test_formats import values
from tests.strategies import arrow_tables


def restored(column, kind):
    """Each value, from the text or the number that an answer would give, and for times from its key too."""
    if pa.types.is_string(kind) or not any(column.cells):
        return [cell or None for cell in column.cells] if pa.types.is_string(kind) else column.values
    if pa.types.is_floating(kind):
        return [value and float(value) for value in column.values]
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return [value and as_decimal(value) for value in column.values]
    with duckdb.connect() as engine:
        cast = f"SELECT unnest(?::TEXT[])::{column.traits.stored_as.value}"
        found = [value for (value,) in engine.execute(cast, [column.values]).fetchall()]
    if not pa.types.is_boolean(kind):
        assert [key is None for key in column.keys] == [value is None for value in found]
        pairs = sorted((value, key) for value, key in zip(found, column.keys, strict=True) if key is not None)
        assert all((a < b) == (x < y) for (a, x), (b, y) in pairwise(pairs))
    return found


def assert_same(table, source):
    assert (list(table.by_name), table.body.bit_count(), table.notes) == (source.column_names, source.num_rows, ())
    for column, original in zip(table.columns, source.columns, strict=True):
        assert restored(column, original.type) == original.to_pylist()


@given(source=arrow_tables())
def test_through_arrow_parquet_pandas_polars_duckdb_and_dicts(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    parquet.write_table(source, folder / "t.parquet")
    with duckdb.connect(folder / "t.duckdb") as connection:
        connection.from_arrow(source).create("t")
        frames = (
            source.to_pandas(types_mapper=pd.ArrowDtype),
            source.to_pandas(integer_object_nulls=True),
            pl.from_arrow(source),
        )
        for way in (source, folder / "t.parquet", *frames, connection, folder / "t.duckdb", source.to_pylist()):
            assert_same(read_table(way), source)
    save_database(read_table(source), folder / "saved.duckdb", "duckdb")
    saved = read_table(folder / "saved.duckdb")
    assert [c.values for c in saved.columns[: source.num_columns]] == [c.values for c in read_table(source).columns]


@given(arrow_tables((pa.int64(), pa.float64(), pa.string())))
def test_through_sqlite(source):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t ({', '.join(source.column_names)})")
        rows = (list(row.values()) for row in source.to_pylist())
        connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * source.num_columns)})", rows)
        assert_same(read_table(connection), source)


def test_pandas_indexes_and_its_own_types_survive_parquet(tmp_path):
    frame = pd.DataFrame({"Sales": [3, 4], "Size": pd.Categorical([10, 2])})
    quarters = pd.period_range("2023Q4", periods=2, freq="Q")
    for indexed, first in (
        (frame.set_axis(["a", "b"]), {"index": ["a", "b"]}),
        (frame.rename_axis("Step"), {"Step": [0, 1]}),
        (frame.set_axis(quarters.rename("Quarter")), {"Quarter": ["2023Q4", "2024Q1"]}),
        (frame.set_axis([7, 3]), {}),
    ):
        indexed.to_parquet(tmp_path / "t.parquet")
        expected = list((first | {"Sales": [3, 4], "Size": [10, 2]}).items())
        assert list(values(tmp_path / "t.parquet").items()) == list(values(indexed).items()) == expected
    (bands,) = read_table(pd.DataFrame({"Band": pd.cut([70, 7], [0, 9, 100])})).columns
    assert (bands.values, bands.keys) == (["(9, 100]", "(0, 9]"], [9, 0])


def test_times_in_the_hour_that_clocks_repeat_keep_their_order():
    times = pd.to_datetime(["2024-10-27 00:30", "2024-10-27 01:10"], utc=True).tz_convert("Europe/Paris")
    first, second = read_table(pd.DataFrame({"At": times})).columns[0].keys
    assert first < second


def test_duckdbs_own_types():
    rows = f"(INTERVAL 30 DAYS, INTERVAL '1 month 2 days', {2**127 - 1}, {{'a': {{'b': 1}}}})"
    with duckdb.connect() as connection:
        connection.execute(
            f"CREATE TEMP TABLE t AS FROM (VALUES {rows}, ('50 days', '40 days', 1, NULL)) v(d, m, h, s)"
        )
        assert values(connection) == {
            "d": ["30 days", "50 days"],
            "m": ["1 month 2 days", "40 days"],
            "h": [2**127 - 1, 1],
            "s a b": [1, None],
        }
        assert all(column.keys[0] < column.keys[1] for column in read_table(connection).columns[:2])


def test_a_mixed_column_keeps_each_value_and_has_numbers_for_those_that_are():
    (column,) = read_table([{"v": value} for value in (1.5, "ask", 12, Decimal("0.10"), datetime.date.max)]).columns
    assert (column.values, column.keys) == (["1.5", "ask", "12", "0.10", "9999-12-31"], [1.5, None, 12, 0.1, None])


RECORDS = [{"id": 12345678901234567890, "who": {"home": {"town": "Hull"}}, "tags": ["a", "b"]}, {"id": 2, "who": None}]


@pytest.mark.parametrize("document", [RECORDS, {"total": 2, "page": {"items": RECORDS}}])
def test_nested_json(document, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(document, indent=1))
    expected = {"id": [12345678901234567890, 2], "who home town": ["Hull", None], "tags": ["a, b", None]}
    assert values(tmp_path / "t.json") == expected


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_json_as_pandas_writes_it(orient, tmp_path):
    data = {"Shop": ["Ash", "Elm"], "Sales": [1.5, 2]}
    pd.DataFrame(data).to_json(tmp_path / "t.json", orient=orient, **({"index": False} if orient == "table" else {}))
    assert values(tmp_path / "t.json") == data


def test_an_endless_or_deep_source_is_refused_before_it_is_loaded(monkeypatch, tmp_path):
    monkeypatch.setattr(sheet, "MAX_CELLS", 1000)
    monkeypatch.setattr("executors.files.formats.databases.MAX_ROWS", 2000)
    endless = "CREATE VIEW v AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        lite.execute(endless)
        duck.execute("CREATE VIEW v AS FROM range(1000000000000)")
        for connection in (lite, duck):
            with pytest.raises(InputError, match="more than 1,000 cells"):
                read_table(connection)
    (tmp_path / "t.json").write_text("[" + '{"a":' * 50 + "1" + "}" * 50 + "]")
    with pytest.raises(InputError, match="nested more than 32"):
        read_table(tmp_path / "t.json")
