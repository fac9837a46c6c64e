from datetime import timedelta

import pytest

from executors import InputError
from executors.files import read_table, tidy_table
from executors.scoring import score_program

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
        ("a,b\n1,2\n3,4\n1,2,3\n", "row 4 has 3 cells"),
        ('a,b\n1,"never closed\n2,3\n', "not valid CSV"),
        ("a,b\nx,01/02/2024\n", "day or month first"),
        ("Ash,30,Hull\nBirch,41,York\n", "looks like data"),
        ("Ash,1985\nBirch,1990\nCedar,1972\nElm,2001\n", "looks like data"),
        ("Ash,N/A,120\nBirch,41,90\nCedar,25,300\n", "looks like data"),
        ("2024-01-05,Ash,3.50,4\n2024-01-06,Birch,1.25,9\n", "looks like data"),
        ("Shop,Staff\nAsh,1\nBirch,4\n\nRegion,Sales\nNorth,3\n", "second table seems to start at row 5"),
        ("Shop,Town,Staff\nAsh,Hull,1\nBirch,York,4\n\nTargets\nRegion,Goal\nNorth,3\n", "second table"),
        ("Fair A,\nStall,Sales\nJam,4\n\nFair B,\nStall,Sales\nJam,5\n", "second table seems to start at row 5"),
        ("Shop,Staff,Sales\nAsh,1,5\nElm,2,6\nRegion,Goal,Sales\nNorth,3,4\n", "second table"),
        ("Name,Town\nAnn,Hull\nBo,York\n\nRegion,Sales\nNorth,3\n", "second table"),
        ("Shop,Staff,,Region,Goal\nAsh,1,,North,4\nElm,2,,,\n", "second table seems to start in column 4"),
        ("Depot,Harbour,Shift,Late\nPart,Bay,Stock,By\nCog,A,5,Jo\nRod,B,6,Al\n", "row 2 could be a header or data"),
        ("7,Ida,30,41000\n8,Jon,44,52000\n", "looks like data"),
        ("Name    Age\nAnn     30\n", "lined up with spaces"),
        ("Shop\tPaid\nAsh\t1.200 €\nElm\t950 €\n", "decimals or thousands"),
        ('Shop\tPaid\n"Big Joe\t50\nElm\t7\nOak 12"\t3\n', "quotation mark in row 2"),
        ("Shop,Paid,,Shop,Paid\nAsh,1,,Oak,2\n", "second table"),
        ("a;b\nx;1,200\n", "decimals or thousands"),
        ("PK\3\4\0\0\0\1\2", "not a text file"),
    ],
)
def test_an_unreadable_or_ambiguous_table_names_the_cause(text, cause, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")


def test_one_label_typed_in_several_ways_is_one_value_but_codes_stay_apart(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Region,Code,Due date\nnorth.,a1b,45258\nNorth,A1B,\nNorth,mW,45259\nNORTH,MW,45260\n"
    )
    region, code, due = read_table(tmp_path / "t.csv").columns
    assert (region.values, code.values) == (["North"] * 4, ["a1b", "A1B", "mW", "MW"])
    assert due.values[:2] == ["2023-11-28", None]


@pytest.mark.parametrize(
    "text",
    [
        "K,V\na,10\nb,20\nc,6\nTotal,36\n\nSource: ONS,\n",
        "K,V\na,10\nb,20\nc,6\nTotal,36\nAverage,12\n",
        "K,V\na,10\nb,20\nc,6\nSum,36\n",
        "K,V\na,10\nb,20\nc,6\nGesamt,36\n",
        "K,V\nAll regions,36\na,10\nb,20\nc,6\n",
        "K,V\na,10\nb,20\n,30\nc,6\n,36\n",
        "K,V\na,10\nb,20\nc,6\n,36\n",
        "R,K,V\nN,a,10\nN,b,20\nN Total,,30\nS,c,6\nS Total,,6\nGrand Total,,36\n",
        'K,V\na,$(964.00)\nb,"$1,000.00"\nc,$-\n',
        'K,V\na,"-1,20,000"\nb,"1,20,030"\nAll,6\n',
        "Sales report,\nK,V\na,10\nb,20\nc,6\n",
        "Sales report\nGenerated,2024-01-01\nK,V,W\na,10,1\nb,20,2\nc,6,3\n",
    ],
)
def test_summaries_titles_and_footnotes_are_not_data(text, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    table = read_table(tmp_path / "t.csv")
    assert [score_program(program, table, 0).result for program in ('sum("V")', "count()")] == [["36"], ["3"]]


@pytest.mark.parametrize(
    ("text", "header"),
    [("K,,\nAlice,1,2\nBob,3,4\n", ["K", "column 2", "column 3"]), ("Name\nSmith, Jo\nLee, Al\n", ["Name"])],
)
def test_a_short_header_is_still_the_header(text, header, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    assert list(read_table(tmp_path / "t.csv").by_name) == header


@pytest.mark.parametrize(
    "ascending",
    [
        ["31-Dec-23", "5-Jan-24", "1-Feb-24"],
        ["Dec-23", "Jan-24"],
        ["2024-01", "2024-03", "2024-11"],
        ["2024-01-05T10:00:00Z", "2024-03-05T08:00:00Z"],
        ["$900K", "$1.2M", "$3B"],
        ["5 ft", "5 ft 2 in", "160 cm", "5 ft 9 in (175 cm)", "5'11\"", "6' 1"],
        ["45m", "1h 30m", "2h"],
    ],
)
def test_columns_in_one_special_format_sort_rightly_and_keep_their_text(ascending):
    (column,) = tidy_table([cell] for cell in ["V", *ascending]).columns
    assert column.keys == sorted(set(column.keys))
    assert column.values == ascending


def test_cells_may_be_python_values():
    table = tidy_table([["K", "V"], ["a", 1], ["b", 1e-7], ["c", None], ["d", float("nan")], ["e", "(2)"]])
    assert table.columns[1].values == [1, 1e-7, None, None, -2]


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["1.200,50", "300,25", "offen"], [1200.5, 300.25, None]),
        (["EUR 1.200,50", "EUR 300,25"], [1200.5, 300.25]),
        (["1.200,50 kr", "3,5 kr"], [1200.5, 3.5]),
        (["R$ 1.200,50", "-R$ 20,00"], [1200.5, -20]),
        (["$1.2M", "$900K", "TBD"], [1.2e6, 9e5, None]),
        (["1.2k", "900", "3M"], [1200, 900, 3e6]),
        (["5-Jan-24", "TBD", "9-Dec-24"], [(2024, 1, 5), None, (2024, 12, 9)]),
        (["12/2023", "02/2025"], [(2023, 12, 0), (2025, 2, 0)]),
        (["Q4 2023", "Q1 2025"], [(2023, 10, 0), (2025, 1, 0)]),
        (["05JAN2024", "03FEB2025"], [(2024, 1, 5), (2025, 2, 3)]),
        (["15. März 2024", "3. Okt. 2024"], [(2024, 3, 15), (2024, 10, 3)]),
        (["15-01-24", "03-02-25"], [(2024, 1, 15), (2025, 2, 3)]),
        ([timedelta(hours=1), timedelta(hours=26)], [3600, 93600]),
        (["30000", "45000"], [30000, 45000]),
    ],
    ids=str,
)
def test_figures_and_dates_as_offices_write_them(cells, keys):
    assert tidy_table([cell] for cell in ["Sales to date", *cells]).columns[0].keys == keys


def test_codes_with_spaces_or_letters_stay_as_typed():
    cells = ["ABC 100 200", "ABC 300 400"]
    assert tidy_table([cell] for cell in ["Code", *cells]).columns[0].values == cells


def test_headers_that_repeat_under_years_take_them():
    rows = [["", "2023", "", "2024", ""], ["Name", "Units", "Sales", "Units", "Sales"], *[["Ash", 1, 2, 3, 4]] * 3]
    assert list(tidy_table(rows).by_name) == ["Name", "2023 Units", "2023 Sales", "2024 Units", "2024 Sales"]


@pytest.mark.parametrize(
    "text",
    [
        "Size,6,7,8\nBoots,1,2,3\nClogs,4,5,6\n",
        "Shop,2023\nAsh,1\nBirch,4\n",
        "Shop,2024-01-01,2024-02-01\nAsh,1,2\nBirch,4,5\n",
        "0,1\n5,2\n4,5\n",
        "Runner,Time\nAl,12\n\nBo,DNF\nCy,14\n",
        "Shop,Staff\nAsh,1\nBirch,4\n\nShop,Staff\nCedar,3\n",
        "Name,Fee\nAl,12\nBo,3\n\nCy,waived\nDi,7\n",
        "Shop,Staff\nAsh,1\nBirch,4\n\nSouth,\nCedar,3\n",
    ],
)
def test_numbered_headers_and_gaps_between_rows_are_no_cause_to_refuse(text, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    assert ",".join(read_table(tmp_path / "t.csv").by_name) == text.split("\n")[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_euro_sign_is_not_taken_for_another_encoding(encoding, tmp_path):
    (tmp_path / "t.csv").write_text("Name,Amount\nAnn,$10\nBob,€20\nDi,$7\n", encoding)
    assert read_table(tmp_path / "t.csv").columns[1].cells[1] == "€20"
