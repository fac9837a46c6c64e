import datetime
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from executors import InputError
from executors.files import read_table, sheet

DATA = {
    "Code": ["007", "010", "123"],
    "Shop": ["Café Nord", "Bo's", None],
    "Sales": [1.234, 90.0, None],
    "Units": [3, 4, 5],
    "Opened": [datetime.date(2024, 1, 25), datetime.date(2024, 2, 3), datetime.date(2023, 12, 1)],
}
ROWS = list(zip(*DATA.values(), strict=True))
EXPECTED = DATA | {"Opened": list(map(str, DATA["Opened"]))}


def values(source, name=None):
    return {column.name: column.values for column in read_table(source, name).columns}


def save_excel(path):
    book = openpyxl.Workbook()
    for row in [["Quarterly report"], [], list(DATA), *ROWS]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path)


def save_json_lines(path):
    records = ({key: value for key, value in zip(DATA, row, strict=True) if value is not None} for row in ROWS)
    path.write_text("\n\n".join(json.dumps(record, default=str) for record in records))


def save_duckdb(path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(pa.table(DATA)).create("shops")


def save_sqlite(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f'CREATE TABLE "my ""shops" ({", ".join(DATA)})')
        connection.executemany('INSERT INTO "my ""shops" VALUES (?, ?, ?, ?, ?)', zip(*EXPECTED.values(), strict=True))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.xlsx", save_excel),
        ("t[1].parquet", lambda path: parquet.write_table(pa.table(DATA), path)),
        ("t.jsonl", save_json_lines),
        ("t.db", save_duckdb),
        ("t?.db", save_sqlite),
    ],
)
def test_every_format_gives_the_same_table_and_a_damaged_file_a_message(name, save, tmp_path):
    save(path := tmp_path / name)
    before = path.read_bytes()
    assert values(path) == EXPECTED
    assert path.read_bytes() == before
    path.write_bytes(before[:40])
    with pytest.raises(InputError, match=name[-3:]):
        read_table(path)


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pa.table, lambda data: pd.DataFrame(data).convert_dtypes()]
)
def test_frames_give_the_same_table(make):
    assert values(make(DATA)) == EXPECTED


def test_a_pandas_index_is_kept_if_it_means_something_and_the_frame_is_untouched():
    frame = pd.DataFrame(DATA).set_index(["Code", "Shop"])
    before = frame.copy(deep=True)
    assert values(frame) == EXPECTED
    pd.testing.assert_frame_equal(frame, before)
    assert list(values(pd.DataFrame(DATA).iloc[[2, 0]])) == list(DATA)


def test_odd_dtypes_are_read_as_they_print():
    frame = pd.DataFrame(
        {
            "mixed": ["a", 1],
            "category": pd.Categorical(["x", None]),
            "local": pd.to_datetime(["2024-01-01 23:30", None]).tz_localize("America/New_York"),
            "midnight": pd.to_datetime(["2024-01-01", "2024-01-02"]),
            "period": pd.period_range("2024-01", periods=2, freq="M"),
            "flag": [True, False],
            "single": pd.array([0.1, float("inf")], "float32"),
            "money": [Decimal("1.50"), Decimal("2")],
            "huge": [2**70, 1],
            0: [[1, 2], []],
        }
    )
    assert values(frame) == {
        "mixed": ["a", "1"],
        "category": ["x", None],
        "local": ["2024-01-01 23:30:00", None],
        "midnight": ["2024-01-01", "2024-01-02"],
        "period": ["2024-01", "2024-02"],
        "flag": ["true", "false"],
        "single": ["0.1", "inf"],
        "money": [1.5, 2],
        "huge": [2**70, 1],
        "0": ["1, 2", None],
    }
    assert values(pl.DataFrame({"k": pl.Series(["a", "b"], dtype=pl.Categorical)})) == {"k": ["a", "b"]}


def test_excel_formats_that_change_the_meaning_are_followed_and_a_sheet_is_chosen_by_name(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["x"])
    page = book.create_sheet("Rates")
    for row in (["Id", "Rate", "Sum"], [7, 0.025, 0.1 + 0.2]):
        page.append(row)
    page["A2"].number_format, page["B2"].number_format = "000", "0.0%"
    book.save(tmp_path / "t.xlsx")
    assert values(tmp_path / "t.xlsx", "Rates") == {"Id": ["007"], "Rate": [2.5], "Sum": [0.3]}
    with pytest.raises(InputError, match=r"2 sheets; name one \(--table\): Sheet, Rates"):
        read_table(tmp_path / "t.xlsx")


def test_a_merged_label_fills_its_rows_and_a_formula_without_a_value_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Area", "Name", "Budget"], ["North", "Ash", 50], [None, "Birch", None], ["South", "Cedar", 7]):
        book.active.append(row)
    for cells in ("A2:A3", "C2:C3"):
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "t.xlsx")
    assert (values(path)["Area"], values(path)["Budget"]) == (["North", "North", "South"], [50, None, 7])
    book.active["C4"] = "=C2*2"
    book.save(path)
    with pytest.raises(InputError, match="formula in C4"):
        read_table(path)


def test_another_column_or_the_caller_settles_the_order_of_day_and_month(tmp_path):
    (path := tmp_path / "t.csv").write_text("Sent,Paid\n01/02/2024,25/02/2024\n")
    assert read_table(path).columns[0].keys == [(2024, 2, 1)]
    path.write_text("Sent,Units\n01/02/2024,3\n")
    assert [read_table(path, day_first=order).columns[0].keys for order in (True, False)] == [
        [(2024, 2, 1)],
        [(2024, 1, 2)],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\n" + "1\n" * 11, "more than 10 rows"), ("a," * 1001, "1,000 columns"), ("a,b\n1," + "x" * (2 << 20), "limit")],
    ids=["rows", "columns", "cell"],
)
def test_a_table_past_a_limit_is_refused_and_not_cut(text, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 10)
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")
