import csv
import dataclasses
import json
import pickle
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from executors import Program, Table, interpret
from executors.errors import InputError
from executors.files.reading import read_table
from executors.language.operator import OPERATORS, Role
from executors.language.wording import in_words
from executors.tables.database import Database, Key
from executors.values.printing import answer_items
from executors.values.types import Relation
from nlprog.answering.outputs.columns import result_columns
from nlprog.answering.result import Result

ORDERS = """Region,Zip,Quantity,Price,Ordered,Lap
North,00501,2,1.10,15/01/2024,3:02.5
South,02134,3,2.25,02/02/2024,2:59
North,00501,,0.20,20/02/2024,3:10
South,10001,5,4.00,03/03/2024,3:00
"""
TYPED = {
    "paid": [True, None],
    "day": [date(2024, 1, 2), date(2024, 3, 4)],
    "at": [datetime(2024, 1, 2), datetime(2024, 3, 4, 5, 6, 7, 500_000)],
    "opens": [time(9, 30), time(17, 0, 1)],
    "took": [timedelta(days=1, hours=2), timedelta(seconds=90)],
    "price": [Decimal("1.15"), None],
    "units": [7, None],
    "code": ["007", "010"],
}
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "x;=1+1"]


def result_of(text, table, **fields):
    program = Program.parse(text)
    denotation = interpret(program, table)
    columns = result_columns(program, table, denotation)
    answer = answer_items(denotation)
    return Result("Question?", answer, [], text, in_words(program), "SELECT", 0.9, [], columns=columns, **fields)


def whole(**columns):
    return result_of("show()", read_table(pa.table(columns)))


def contents(result):
    """With each value's `repr`, since 1, 1.0 and Decimal("1.00") are all equal."""
    return {column.name: repr(column.values) for column in result.columns}


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    path = tmp_path_factory.mktemp("outputs") / "orders.csv"
    path.write_text(ORDERS)
    return read_table(path)


@pytest.fixture
def declined(orders):
    guesses = [result_of('sum_by("Region", "Quantity")', orders), result_of('select("Ordered")', orders)]
    return Result("Why?", [], [], "", "", "", 0.2, [], declined='"why" is not understood', alternatives=guesses)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ('select("Zip")', {"Zip": ["00501", "02134", "10001"]}),
        ('select("Quantity")', {"Quantity": [2, 3, 5]}),
        ('nth(2) | select("Ordered")', {"Ordered": [date(2024, 2, 2)]}),
        ('last() | select("Ordered (year)")', {"year of Ordered": [2024]}),
        ('first() | select("Lap")', {"Lap": [timedelta(seconds=182.5)]}),
        ('range("Lap")', {"range of Lap": [timedelta(seconds=11)]}),
        ('sum("Price")', {"total Price": [Decimal("7.55")]}),
        ('average_by("Region", "Quantity")', {"Region": ["North", "South"], "average Quantity": [2.0, 4.0]}),
        ('group("Region") | count()', {"count": [2]}),
        ('group("Region") | whether("yes", "no")', {"answer": ["yes"]}),
        ('group("Region") | show()', {"Region": ["North", "South"]}),
        ('show("Quantity")', {"Quantity": [2, 3, None, 5]}),
        ('show(max("Ordered"), count())', {"highest Ordered": [date(2024, 3, 3)], "count": [4]}),
        ('show(sum(times("Price", "Quantity")))', {"total Price times Quantity": [Decimal("28.95")]}),
        ('show(share(greater("Quantity", 2)))', {"percent where Quantity is above 2": [50.0]}),
        ('group("Region") | show(sum(sum("Quantity")))', {"sum of total Quantity": [10]}),
        ('group("Region") | show(average(sum("Quantity")))', {"average total Quantity": [5.0]}),
        (
            'group(month("Ordered")) | show(month("Ordered"), percent_of(count(), overall(sum(count()))))',
            {"month of Ordered": [1, 2, 3], "count as percent of overall total count": [25.0, 50.0, 25.0]},
        ),
    ],
)
def test_columns_have_plain_names_and_typed_values(orders, program, expected):
    assert contents(result_of(program, orders)) == {name: repr(values) for name, values in expected.items()}


@pytest.mark.parametrize("name", [n for n, o in OPERATORS.items() if o.role is Role.OUTPUT and o.is_built_in])
def test_every_output_has_a_column_for_each_cell_of_its_answer(name):
    table = Table(["Team", "Q1", "Q2", "Q3"], [["Ajax", 1, 2, 3], ["Bari", 4, 5, 7], ["Ajax", 2, 2, 2]])
    operator = OPERATORS[name]
    arguments = ['"Q1"', '"Q2"'][: len(operator.columns)] + ['"yes"', '"no"'][: len(operator.literals)]
    result = result_of(f"{name}({', '.join(arguments)})", table)
    assert result.to_arrow().shape == (len(result.answer), len(result.headers) or 1)
    assert not any("_" in column.name for column in result.columns)


def test_a_column_across_a_key_has_its_path_only_where_that_is_needed():
    people = Table(["id", "Name", "city", "age"], [[1, "Ann", "Oslo", 30]])
    shops = Table(["id", "city"], [[1, "Rome"]])
    keys = [Key("sales", ("who",), "people", ("id",)), Key("sales", ("where",), "shops", ("id",))]
    database = Database({"people": people, "shops": shops, "sales": Table(["who", "where"], [[1, 1]])}, keys)
    text = 'start("sales") | show("people.age", "people.Name", "people.city", "shops.city", "who", "who")'
    assert result_of(text, database).headers == ["age", "people Name", "people city", "shops city", "who", "who (2)"]


def test_an_engine_may_give_values_that_the_table_lacks(orders):
    columns = result_columns(Program.parse('show("Ordered", "Price")'), orders, Relation([("01/12/1999", 0.125)]))
    assert [column.values for column in columns] == [[date(1999, 12, 1)], [Decimal("0.125")]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-01-05", "TBD", "2024-01-07"], ["2024-01-05", "TBD", "2024-01-07"]),
        (["March 2024", "April 2024"], ["March 2024", "April 2024"]),
        (["12 km", "3 km"], ["12 km", "3 km"]),
        (["9:30 pm", "8:00 am"], [time(21, 30), time(8)]),
        (["2024-01-05T10:00+02:00", "2024-01-05T10:00Z"], [datetime(2024, 1, 5, h, tzinfo=UTC) for h in (8, 10)]),
    ],
)
def test_text_gets_a_type_only_if_no_cell_is_lost(cells, expected):
    assert whole(when=cells).to_arrow()["when"].to_pylist() == expected


def test_types_survive_into_frames_and_parquet(tmp_path):
    result = whole(**TYPED)
    result.save(tmp_path / "out.parquet")
    assert contents(result) == {name: repr(values) for name, values in TYPED.items()}
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == result.to_polars().to_dict(as_series=False) == TYPED
    assert result.to_polars().schema["price"] == pl.Decimal(38, 2)
    frame = result.to_pandas()
    assert [frame[name].dtype.kind for name in ("paid", "day", "at", "took", "units")] == list("bMMmi")
    assert frame["price"].sum() == Decimal("1.15")


def test_the_latest_time_of_day_is_a_time():
    assert result_of('show(max("opens"))', read_table(pa.table(TYPED))).columns[0].values == [time(17, 0, 1)]


def test_no_match_keeps_its_columns_and_types(orders):
    result = result_of('greater("Quantity", 9) | show("Quantity", "Ordered")', orders)
    assert result.to_arrow().schema == pa.schema({"Quantity": pa.int64(), "Ordered": pa.date32()})
    assert str(result).startswith("no match\n")


def test_long_numbers_keep_every_digit(tmp_path):
    result = result_of('sum("n")', read_table(pa.table({"n": [2**62 + 1] * 3})))
    result.save(tmp_path / "out.xlsx")
    assert result.to_arrow()[0].to_pylist() == [3 * (2**62 + 1)]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == str(3 * (2**62 + 1))


def test_a_workbook_has_typed_cells_and_no_formulas(tmp_path):
    whole(**TYPED).save(tmp_path / "typed.xlsx")
    header, first, _ = openpyxl.load_workbook(tmp_path / "typed.xlsx").active.values
    assert header == tuple(TYPED)
    assert first == (True, datetime(2024, 1, 2), datetime(2024, 1, 2), time(9, 30), timedelta(hours=26), 1.15, 7, "007")
    whole(**{"=name": [*FORMULAS, "a\x1bb"]}).save(tmp_path / "text.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "text.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *FORMULAS, "a_x001B_b"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_csv_file_has_no_formulas_and_keeps_codes_and_signs(tmp_path):
    whole(**{"=name": FORMULAS, "code": ["007", "é", "B-", "-", "x"], "n": [-1, 2, 3, 4, 5]}).save(tmp_path / "o.csv")
    with (tmp_path / "o.csv").open(encoding="utf-8-sig", newline="") as file:
        names, codes, numbers = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "x;'=1+1")
    assert (codes[1:], numbers[1]) == (("007", "é", "B-", "-", "x"), "-1")


def test_a_refused_save_leaves_the_old_file(tmp_path):
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(InputError, match="32,767 characters"):
        whole(text=["x" * 40_000, "y"]).save(tmp_path / "out.xlsx")
    with pytest.raises(InputError, match=r"\.csv, \.parquet or \.xlsx"):
        whole(n=[1]).save(tmp_path / "out.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_table_lines_its_numbers_up(orders):
    result = result_of('group("Region") | show("Region", sum("Price"), divide(sum("Quantity"), 3))', orders)
    assert str(result).splitlines()[:4] == [
        "Region      total Price    total Quantity per 3",
        "--------  -------------  ----------------------",
        "North              1.30                  0.6667",
        "South              6.25                  2.6667",
    ]


def test_long_results_are_cut_and_say_so():
    result = whole(**{"name": [f"{'long ' * 30}{i}" for i in range(60)]} | {f"n{i}": range(60) for i in range(13)})
    lines = str(result).splitlines()
    assert lines[2].startswith("long " * 7 + "long…  ") and lines[52] == "and 10 more rows and 2 more columns"
    assert lines[52] in result._repr_html_()
    assert str(whole(n=range(51))).splitlines()[48:51] == ["48", "49", "and 1 more row"]


def test_one_wide_row_is_printed_down_the_page():
    lines = str(whole(**{name: values[:1] for name, values in TYPED.items()})).splitlines()
    assert [line.split()[0] for line in lines[2:10]] == list(TYPED)


def test_cells_cannot_drive_a_terminal_or_a_notebook():
    hostile = whole(**{"<b>\x1b[1m": ["<script>\x1b[2J", "two\nlines\u202e"], "n": [1, 2]})
    result = dataclasses.replace(hostile, alternatives=[hostile])
    assert all(line.isprintable() for line in str(result).split("\n")) and "two lines" in str(result)
    assert "<script>" not in result._repr_html_() and "other readings" in result._repr_html_()


def test_a_declined_result_prints_its_reason_and_guesses(declined):
    assert str(declined).splitlines() == [
        'declined: "why" is not understood',
        "  best guesses:",
        "    1. Add up Quantity for each Region.",
        "       gives North, 2; South, 8",
        "    2. Give Ordered.",
        "       gives 15/01/2024; 02/02/2024; 20/02/2024 (4 rows)",
    ]
    assert "<li>Give Ordered." in declined._repr_html_()


def test_a_declined_result_has_nothing_to_export(declined, tmp_path):
    calls = (declined.to_arrow, declined.to_pandas, declined.to_polars, declined.plot)
    for call in (*calls, lambda: declined.save(tmp_path / "out.csv")):
        with pytest.raises(InputError, match='declined: "why"'):
            call()


def test_columns_stay_out_of_json_and_survive_copies(declined):
    printed = json.loads(json.dumps(dataclasses.asdict(declined)))
    assert printed == declined.to_json() and "columns" not in printed
    assert printed["alternatives"][0]["headers"] == ["Region", "total Quantity"]
    guess = declined.alternatives[1]
    assert dataclasses.replace(guess, notes=["x"]).columns == pickle.loads(pickle.dumps(guess)).columns == guess.columns
    assert dataclasses.replace(guess, columns=[]) == guess


def test_periods_make_a_line_for_each_value_of_the_other_key(orders):
    keys = '"Region", year_month("Ordered")'
    (axes,) = result_of(f'group({keys}) | show({keys}, sum("Price"))', orders).plot().axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("month of Ordered", "total Price")
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["North", "South"]
    assert [text.get_text() for text in axes.get_xticklabels()] == ["2024-01", "2024-02", "2024-03"]
    assert list(axes.lines[1].get_ydata()[1:]) == [2.25, 4]


def test_labels_identifiers_and_rankings_make_bars(orders):
    (axes,) = result_of('sum_by("Region", "Quantity")', orders).plot().axes
    assert [bar.get_height() for bar in axes.patches] == [2, 8]
    assert len(result_of('sort(down("Price")) | show("Ordered", "Price")', orders).plot().axes[0].patches) == 4
    assert len(whole(CustomerId=[1, 2, 3], n=[5, 9, 7]).plot().axes[0].patches) == 3
    assert list(whole(size=[3, 1, 2], n=[7, 5, 9]).plot().axes[0].lines[0].get_ydata()) == [5, 9, 7]


@pytest.mark.parametrize("hours", [(1, 2, 3), (1, 2, 9)])
def test_moments_and_times_of_day_make_lines(hours, tmp_path):
    for when in ([datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in hours], [time(hour) for hour in hours]):
        (axes,) = whole(when=when, took=[timedelta(minutes=n) for n in (5, 9, 7)]).plot(tmp_path / "chart.svg").axes
        assert (axes.get_ylabel(), list(axes.lines[0].get_ydata())) == ("took (minutes)", [5, 9, 7])


def test_many_bars_lie_flat_and_are_capped():
    figure = whole(name=[f"shop {chr(200 + i)}" for i in range(41)], n=[7 * i % 41 for i in range(41)]).plot()
    assert [bar.get_width() for bar in figure.axes[0].patches] == list(range(40, 10, -1))
    assert figure.get_supxlabel() == "Shown: the largest 30 of 41 values of name."


def test_dollars_are_not_mathematics(tmp_path):
    bad = r"$\nonsense{$"  # Drawing it as mathematics would raise an error.
    result = whole(**{f"a {bad}": [bad, bad, "x", "x"], f"b {bad}": [bad, "_y"] * 2, f"c {bad}": [1, 2, 3, 4]})
    figure = dataclasses.replace(result, question=bad).plot(tmp_path / "chart.png")
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == [bad, "_y"]
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("count()", "a single value"),
        ('select("Region")', "no figures"),
        ('select("Price")', "without labels"),
        ('greater("Price", 9) | count_by("Region")', "no row matches"),
        ('show("Region", "Zip", "Price")', "Region repeats"),
    ],
)
def test_a_result_without_a_fitting_chart_says_why(orders, program, cause):
    with pytest.raises(InputError, match=cause):
        result_of(program, orders).plot()


def test_importing_loads_no_heavy_library_and_drawing_needs_no_pyplot():
    code = """import sys, nlprog.answering.result
print([name for name in ("matplotlib", "openpyxl", "pandas", "polars", "tabulate", "torch") if name in sys.modules])
import nlprog.answering.outputs.drawing
print("matplotlib.pyplot" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "False"]
