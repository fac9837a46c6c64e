"""A cell is understood whole, or it has no number."""

import pytest

from executors import Program, interpret
from executors.files import read_table, tidy_table
from executors.values.printing import answer_items


def column_of(cells, name="Figure"):
    rows = [["Name", name], *([f"n{'abcdefghij'[i % 10]}", cell] for i, cell in enumerate(cells))]
    return tidy_table(rows).columns[1]


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["$750k", "$2.5m", "$40,000", "$1bn"], [750e3, 2.5e6, 4e4, 1e9]),
        (["($3.5M)", "$200K", "- $40", "12-", "$ -", "−€5"], [-3.5e6, 2e5, -40, -12, 0, -5]),
        (["1.2 million people", "300 people", "7"], [1.2e6, 300, 7]),
        (["4.2e-130", "6E+03", ".5", "5."], [4.2e-130, 6000, 0.5, 5]),
        (["8.5×10^4", "2 x 10^-2"], [85000, 0.02]),
        (["28/Feb/2024:23:10:02 +0000"], [(2024, 2, 28, 83402)]),
        (["+1200", "-450", "+2500000", '="12"'], [1200, -450, 2500000, 12]),
        (["7,10 $", "1.200,05 $"], [7.1, 1200.05]),
        (["1'200.50", "1 300", "1,20,000", "１２"], [1200.5, 1300, 120000, 12]),
        (["800 ms", "2.5 s", "40 ms", "1 min"], [800, 2500, 40, 60000]),
        (["256 MiB", "1 GiB", "64 MiB"], [256, 1024, 64]),
        (["10 Mbps", "10 MBps", "20 Mbps"], [10, 80, 20]),
        (["12 m", "1.5 km", "30 m"], [12, 1500, 30]),
        (["45m", "1h 30m", "2 hours 5 min"], [45, 90, 125]),
        (["1 1/2 in", "3/8 in", "¼ in", "2½ in"], [1.5, 0.375, 0.25, 2.5]),
        (["4/5", "3.5/5", "1/5"], [4, 3.5, 1]),
        (["1st", "22nd", "3"], [1, 22, 3]),
        (["12*", "30 [a]", "7†"], [12, 30, 7]),
        (["1500:00:30", "2 days 1:00:00", "0:00:01.5"], [5400030, 176400, 1.5]),
        (["9:30 am", "12:15 AM", "1 pm", "14:00"], [34200, 900, 46800, 50400]),
        (["Week 9", "Week 10"], [9, 10]),
        (["10", "20", "see note 4", "ca. 7", "1.2.3", "30", "40"], [10, 20, None, None, None, 30, 40]),
        (["3 kg", "4 kg", "5 km", "6", "0"], [3, 4, None, None, 0]),
        (["5%", "7%", "0.06", "12"], [5, 7, None, 12]),
        (["1,5", "2,25", "3.5"], [1.5, 2.25, None]),
        (["3/8", "1/4"], [None, None]),
        (["1:59", "1:99", "2:30"], [119, None, 150]),
        (["1e999", "4", "5"], [None, 4, 5]),
        (["2023-02-28", "2023-02-30", "9999-12-31"], [(2023, 2, 28), None, (9999, 12, 31)]),
        (["12/31/29", "1/15/30"], [(2029, 12, 31), (1930, 1, 15)]),
        (["Mon, 3 Jun 2024", "4th of May 2001", "2019"], [(2024, 6, 3), (2001, 5, 4), (2019, 0, 0)]),
        (["2024-03-02T13:40:00", "2024-03-02", "2024-03-02 1:05 pm"], [(2024, 3, 2, s) for s in (49200, 0, 47100)]),
        (["3 May 2001", "4 May 2001", "May 5-9, 2001"], [(2001, 5, 3), (2001, 5, 4), None]),
    ],
    ids=str,
)
def test_keys(cells, keys):
    column = column_of(cells)
    assert column.keys == keys
    assert column.cells_at(column.unread) == [cell for cell, key in zip(cells, keys, strict=True) if key is None]


@pytest.mark.parametrize(
    "ascending",
    [
        ["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00", "2024-10-27T23:50:00+01:00"],
        ["2024-01-02T08:00:00+09:00", "2024-01-01T20:00:00-05:00", "2024-01-02T02:00:00Z"],
        ["9007199254740992", "9007199254740993", "123456789012345678901234567890.5"],
    ],
)
def test_order(ascending):
    keys = column_of(ascending).keys
    assert keys == sorted(set(keys))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Release", ["2.10", "2.9", "2.1"]),
        ("Contact", ["+3312345678", "+447700900456"]),
        ("Phone", ["555 123 456", "555 987 654"]),
        ("Area", ["02134", "90210"]),
        ("Part code", ["1E5", "2E3"]),
        ("Unit", ["kW", "KW", "Mbps", "MBps"]),
        ("Speed", ["Mbps", "MBps", "mbps"]),
        ("Username", ["sam", "Sam", "SAM"]),
        ("Language", ["C", "C++", "C#", "c"]),
    ],
)
def test_codes_stay_as_typed(name, cells):
    assert column_of(cells, name).values == cells


@pytest.mark.parametrize("others", [0, 12_000])
def test_labels_merge_at_any_size_and_a_note_says_so(others):
    names = ["".join(chr(97 + n // 26**i % 26) for i in range(4)) for n in range(others)]
    column = column_of([*names, "Acme Inc.", "Acme Inc.", "ACME, INC", "acme  inc", "McKay", "MCKAY"], "Vendor")
    assert column.values[others:] == ["Acme Inc."] * 4 + ["McKay"] * 2
    assert '"ACME, INC" as "Acme Inc."' in column.traits.notes[0]


@pytest.mark.parametrize(
    ("cells", "program", "answer"),
    [
        (["980.35", "-980.30"], 'sum("Figure")', "0.05"),
        (["0.7", "0.1", "-0.8"], 'sum("Figure")', "0"),
        (["987654321098.76", "0.01"], 'sum("Figure")', "987654321098.77"),
        (["987654321098.76", "987654321098.70"], 'range("Figure")', "0.06"),
        (["987654321098.76", "987654321098.70"], 'average("Figure")', "987654321098.73"),
        (["30000000000000001", "2"], 'sum("Figure")', "30000000000000003"),
        (["30000000000000001", "30000000000000002"], 'equals("Figure", 30000000000000002) | count()', "1"),
        (["0.30000000000000004", "0.6"], 'sum("Figure")', "0.9"),
    ],
)
def test_money_and_long_numbers_are_exact(cells, program, answer):
    table = tidy_table([cell] for cell in ["Figure", *cells])
    assert answer_items(interpret(Program.parse(program), table)) == [answer]


@pytest.mark.parametrize(
    ("name", "is_date", "is_doubtful"),
    [("Ship date", True, False), ("Pay at start date", False, False), ("Shipped", False, True)],
)
def test_day_counts_are_dates_only_under_a_header_that_says_so(name, is_date, is_doubtful):
    column = column_of(["45300", "45400"], name)
    assert (column.values[0], column.traits.may_be_days) == ("2024-01-09" if is_date else 45300, is_doubtful)
    assert read_table([{name: 45300}]).columns[0].values == [45300]


def test_an_accent_or_a_wide_letter_is_the_same_however_it_is_encoded():
    assert (
        column_of(["Zoë", "Zoë", "Zoe\u0308", "North", "North", "Ｎｏｒｔｈ"], "Shop").values
        == ["Zoë"] * 3 + ["North"] * 3
    )


def test_eight_digits_are_a_date_only_under_a_header_that_says_so():
    assert column_of(["20240215", "20231130"], "Posting date").keys == [(2024, 2, 15), (2023, 11, 30)]
    assert column_of(["20240215", "20231130"], "Posted").traits.may_be_days
