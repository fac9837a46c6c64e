import subprocess
import sys

import pytest

from executors import InputError, Table
from executors.tables.column import Kind
from executors.values.prose.dates import first_date
from executors.values.prose.numbers import first_number
from executors.values.types import Date


def column_of(*cells):
    return Table(["x"], [[cell] for cell in cells])


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$1,650.50", 1650.5),
        ("−0.6\n(30.9)", -0.6),
        ("B-52", 52),
        ("51 215", 51215),
        (".750", 0.75),
        ("1.5 million", 1.5e6),
        ("1:00:28", 3628),
        ("1:05 p.m.", 13 * 3600 + 300),
        ("none", None),
    ],
)
def test_first_number(text, number):
    assert first_number(text) == number


@pytest.mark.parametrize(
    "text", ["2001-05-03", "May 3, 2001", "3 May 2001", "3rd of may 2001", "5/3/2001", "03.05.2001"]
)
def test_spellings_of_a_date(text):
    assert first_date(text) == Date(2001, 5, 3)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "$2,000.50", "-"], Kind.NUMBER),
        (["007", "12"], Kind.MEASURE),
        (["12345678901234567890"], Kind.MEASURE),
        (["May 3", "June 2001", "TBA"], Kind.DATE),
        (["Apollo 11", "Gemini", "Mercury"], Kind.TEXT),
        ([], Kind.TEXT),
    ],
)
def test_kinds(cells, kind):
    assert column_of(*cells).columns[0].kind is kind


def test_identifiers_stay_as_typed():
    assert column_of("007", "12345678901234567890").columns[0].values == ["007", "12345678901234567890"]


def test_one_day_first_date_settles_the_whole_column():
    assert column_of("25/01/2024", "03/02/2024").columns[0].keys == [Date(2024, 1, 25), Date(2024, 2, 3)]


def test_units_convert_to_the_commonest():
    assert column_of("1.2 km", "3 km", "900 m").columns[0].keys == [1.2, 3, 0.9]


@pytest.mark.parametrize(
    ("cells", "part", "values"),
    [
        (["W 31-14", "L 2–3"], "right", [14, 3]),
        (["W 31-14", "L 2–3"], "total", [45, 5]),
        (["1996–97", "1999-01", "2001 to 2010"], "gap", [1, 2, 9]),
        (["Oslo, Norway", "Lima\nPeru", "Rome (Italy)"], "last item", ["Norway", "Peru", "Italy"]),
        (["Oslo, Norway", "Lima"], "first item", ["Oslo", "Lima"]),
        (["A, B and C", "D", "E; F"], "items", [3, 1, 2]),
        (["1970-01-31", "March 1, 1970"], "day number", [30, 59]),
    ],
)
def test_parts_of_cells(cells, part, values):
    assert column_of(*cells).parts_by_name[f"x ({part})"].values == values


def test_time_elapsed_between_neighbouring_columns():
    parts = Table(["From", "To"], [["1999-12-30", "2000-01-02"], ["2001-01-01", "2004-01-01"]]).parts_by_name
    assert parts["To (years elapsed)"].values == [1, 3]
    assert parts["To (days elapsed)"].values == [3, 1095]


def test_headers_become_distinct():
    assert list(Table(["a", "A", "", "two\nlines", "a"], []).by_name) == [
        "a",
        "A (2)",
        "column 3",
        "two lines",
        "a (3)",
    ]


@pytest.mark.parametrize(
    ("row", "position", "is_total"),
    [
        (["Total", "9", "x"], 3, True),
        (["Totals (3 films)", "", ""], 3, True),
        (["Subtotal", "3", ""], 2, True),
        (["Total takings", "7", "all"], 0, True),
        (["Total Recall", "5", "Carolco"], 3, False),
        (["Total Recall", "5", ""], 3, False),
        (["Total", "5", "France"], 1, False),
    ],
)
def test_total_rows_are_set_apart(row, position, is_total):
    rows = [["Up", "1", "a"], ["Her", "2", "b"], ["Jaws", "4", "c"]]
    rows.insert(position, row)
    table = Table(["Film", "Takings", "Studio"], rows)
    assert table.columns[0].values_at(table.total) == [row[0]] * is_total


def test_a_repeated_header_is_not_a_row():
    assert Table(["a", "b"], [["x", "1"], ["a", "b"], ["y", "2"]]).columns[1].values == [1, 2]


def test_a_row_longer_than_the_header_is_refused():
    with pytest.raises(InputError, match="row 2 has 3 cells"):
        Table(["a", "b"], [["1"], ["1", "2", "3"]])


def test_executors_import_neither_torch_nor_nlprog():
    code = "import sys, executors.scoring, executors.sql; sys.exit(bool({'torch', 'nlprog'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
