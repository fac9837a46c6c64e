import json

import pytest

from executors import InputError
from nlprog.data.catalog import open_dataset
from nlprog.data.csv_table import read_table

CLEAN = 'Shop,Sales,Margin,Opened\nCafé Nord,"1,200.50",2.5%,2024-01-25\nBo\'s,90,4%,2024-02-03\nAl,-7,1%,2023-12-01\n'


def contents(path):
    return [(column.name, column.keys if column.kind else column.values) for column in read_table(path).columns]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        ("Sales report,,,\n\n" + CLEAN.replace("\nBo", "\n,,,\n\nBo")).encode(),
        CLEAN.replace("\n", ",\n").encode(),
        CLEAN.replace(",90,", ",9.0E+01,").replace("-7", "(7)").encode(),
        CLEAN.replace("2024-01-25", "25/01/2024").replace("2024-02-03", "03/02/2024").encode(),
        CLEAN.replace("2024-01-25", "1/25/2024").replace("2024-02-03", "3-Feb-2024").encode(),
        "sep=;\nShop;Sales;Margin;Opened\nCafé Nord;1.200,50;2,5 %;25.01.2024\nBo's;90;4 %;03.02.2024\n"
        "Al;-7;1 %;01.12.2023".encode(),
        CLEAN.replace('"1,200.50"', "1200.5").replace(",", "\t").encode(),
    ],
    ids="bom utf-16 cp1252 title-and-blanks trailing-comma exponent day-first month-first european tabs".split(),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, tmp_path):
    (tmp_path / "clean.csv").write_bytes(CLEAN.encode())
    (tmp_path / "saved.csv").write_bytes(saved)
    assert contents(tmp_path / "saved.csv") == contents(tmp_path / "clean.csv")
    assert contents(tmp_path / "clean.csv")[1] == ("Sales", [1200.5, 90, -7])


def test_a_row_of_units_joins_the_header_and_spreadsheet_errors_are_empty(tmp_path):
    (tmp_path / "t.csv").write_text("Part,Mass,Length\n,kg,m\nA,1,4\nB,2,5\nC,3,6\n")
    assert [name for name, _ in contents(tmp_path / "t.csv")] == ["Part", "Mass kg", "Length m"]
    (tmp_path / "t.csv").write_text("Part,Mass\nA,#DIV/0!\nB,2\n")
    assert contents(tmp_path / "t.csv")[1] == ("Mass", [None, 2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "header but no rows"),
        ("a,b\n1,2\n3,4\n1,2,3\n", "row 3 has 3 cells"),
        ('a,b\n1,"never closed\n2,3\n', "not valid CSV"),
        ("a,b\nx,01/02/2024\n", "day or month first"),
        ("a;b\nx;1,200\n", "decimals or thousands"),
        ("PK\3\4\0\0\0\1\2", "not a text file"),
    ],
)
def test_an_unreadable_or_ambiguous_table_names_the_cause(text, cause, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 3"),
        ('{"table": "t.csv", "question": "q"}', "line 3: .*answer"),
        ('{"table": "lost.csv", "question": "q", "answer": []}', "line 3: there is no table"),
    ],
)
def test_a_bad_line_is_named(line, cause, tmp_path):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode())
    good = json.dumps({"table": "t.csv", "question": "q", "answer": 3})
    (tmp_path / "train.jsonl").write_text(f"{good}\n\n{line}\n")
    with pytest.raises(InputError, match=cause):
        open_dataset(str(tmp_path)).load("train")


def test_one_label_typed_in_several_ways_is_one_value_but_codes_stay_apart(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Region,Code,Due date\nnorth.,a1b,45258\nNorth,A1B,\nNorth,mW,45259\nNORTH,MW,45260\n"
    )
    region, code, due = read_table(tmp_path / "t.csv").columns
    assert (region.values, code.values) == (["North"] * 4, ["a1b", "A1B", "mW", "MW"])
    assert due.values[:2] == ["2023-11-28", None]
