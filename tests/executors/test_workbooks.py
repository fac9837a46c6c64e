import datetime
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from executors import InputError
from executors.files import read_table
from tests.executors.test_formats import values

ROWS = [["Shop", "Staff"], ["Ash", 3], ["Elm", 9]]
EXPECTED = {"Shop": ["Ash", "Elm"], "Staff": [3, 9]}


@pytest.fixture
def written(tmp_path):
    def write(change=lambda book, page: None, **options):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", options) as book:
            page = book.add_worksheet()
            for number, row in enumerate(ROWS):
                page.write_row(number, 0, row)
            change(book, page)
        return tmp_path / "t.xlsx"

    return write


def rezipped(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return path


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_older_and_open_formats(suffix):
    table = values(Path(__file__).with_name("workbooks") / f"shops.{suffix}")
    assert table == EXPECTED | {"Opened": ["2024-01-25", "2023-12-01"]}


def test_a_formula_counts_only_if_it_was_computed(written):
    with pytest.raises(InputError, match="formula in B3 has no saved value"):
        read_table(written(lambda book, page: page.write_formula("B3", "=B2*3")))
    assert values(written(lambda book, page: page.write_formula("B3", "=B2*3", None, 9))) == EXPECTED


def test_a_far_format_is_nothing_and_a_far_value_is_refused(written):
    assert (
        values(written(lambda book, page: page.write_blank("XFD2", None, book.add_format({"bold": True})))) == EXPECTED
    )
    with pytest.raises(InputError, match="1,000 columns"):
        read_table(written(lambda book, page: page.write("XFD1048576", 1)))


def test_prefixed_xml_and_no_styles(written):
    def prefixed(name, content):
        if "worksheets/sheet" not in name:
            return content
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", content).replace(b"xmlns=", b"xmlns:x=")

    merged = written(lambda book, page: page.merge_range("A2:A3", "Ash"))
    assert values(rezipped(merged, prefixed)) == EXPECTED | {"Shop": ["Ash", "Ash"]}
    assert values(rezipped(written(), lambda name, content: None if name == "xl/styles.xml" else content)) == EXPECTED


def test_line_breaks_the_1904_epoch_and_hidden_rows(written):
    def change(book, page):
        page.write("A2", "Ash\r\nHull")
        page.write_column("C1", ["Opened"])
        page.write_datetime("C2", datetime.datetime(2024, 1, 25, 9, 30), book.add_format({"num_format": "d/m/yy h:mm"}))
        page.set_row(2, options={"hidden": True})

    table = read_table(written(change, date_1904=True))
    assert (table.columns[0].cells[0], table.columns[2].cells[0]) == ("Ash\nHull", "2024-01-25 09:30:00")
    assert (table.size, table.notes) == (2, ("Hidden rows were counted: 3.",))


@pytest.mark.parametrize("style", ['"CHF" #,##0.00', "#,##0\\ [$CHF-807]", '_-"CHF "* 0_-;-0'])
def test_a_currency_in_a_format_shows_where_the_column_has_another(style, tmp_path):
    page = (book := openpyxl.Workbook()).active
    for row in ROWS:
        page.append(row)
    page["B2"].number_format, page["B3"].number_format = style, '0 "€"'
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").columns[1].cells == ["CHF 3", "€9"]


def test_text_among_real_numbers_has_its_own_decimal_mark(written):
    def change(book, page):
        page.write_column("C1", ["Sales", "7,25", 40])
        page.write_column("D1", ["Rate", 1.125, 2.375])
        page.write("B3", "1.500")

    assert list(values(written(change)).values())[1:] == [[3, 1500], [7.25, 40], [1.125, 2.375]]
