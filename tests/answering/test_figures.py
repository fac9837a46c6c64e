from contextlib import nullcontext

import openpyxl
import pandas as pd
import pytest

import nlprog
from executors import Program, Table
from nlprog.answering.figures import check_figures


@pytest.mark.parametrize("copies", [1, 2000], ids=["short", "long"])
def test_amounts_in_different_currencies_or_on_both_sides_of_an_account_are_not_combined(copies, model):
    shops = {"Town": ["Leeds", "Leeds", "Lyon"] * copies, "Sales": ["£5", "£7", "€9"] * copies}
    table = nlprog.read(pd.DataFrame(shops | {"Balance": ["4.00 CR", "3.00", "1.00"] * copies}))
    assert model.ask(table, "What is the total sales for Leeds?").answer == [str(12 * copies)]
    assert model.ask(table, "total sales by town").answer == [["Leeds", str(12 * copies)], ["Lyon", str(9 * copies)]]
    for program in ('sum("Sales")', 'argmax("Sales") | select("Town")', 'greater("Sales", 6) | count()'):
        with pytest.raises(nlprog.InputError, match="Sales mixes GBP and EUR"):
            check_figures(Program.parse(program), table.readings[0])
    with pytest.raises(nlprog.InputError, match="Balance mixes CR and plain amounts"):
        model.ask(table, "What is the total balance?")


@pytest.mark.parametrize(
    ("amounts", "beside", "is_mixed"),
    [
        (["A$10", "US$20"], ["a", "b"], True),
        (["10 usd", "20 euros"], ["a", "b"], True),
        (["100 zł", "€20"], ["a", "b"], True),
        (["CR 100", "DR 40"], ["a", "b"], True),
        (["10", "2000"], ["USD", "JPY"], True),
        (["10", "20"], ["Debit", "Credit"], True),
        (["C$10", "$5"], ["a", "b"], False),
        (["¥100", "RMB 5"], ["a", "b"], False),
        (["10", "20"], ["EUR", "EUR"], False),
        (["10", "20"], ["Dr Ames", "Credit control"], False),
    ],
)
def test_currencies_are_known_however_they_are_written(amounts, beside, is_mixed):
    table = Table(["Amount", "Kind"], zip(amounts, beside, strict=True))
    with pytest.raises(nlprog.InputError, match="Amount mixes") if is_mixed else nullcontext():
        check_figures(Program.parse('sum("Amount")'), table)


def test_currencies_that_only_excel_formats_show_are_not_added(model, tmp_path):
    page = (book := openpyxl.Workbook()).active
    for row in (["Name", "Fee", "Tip"], ["Ann", -10, 1], ["Bob", 2000, 2]):
        page.append(row)
    page["B2"].number_format = page["C2"].number_format = page["C3"].number_format = '"$"#,##0.00'
    page["B3"].number_format = "[$¥-411]#,##0"
    book.save(tmp_path / "t.xlsx")
    table = nlprog.read(tmp_path / "t.xlsx")
    assert [column.cells for column in table.readings[0].columns[1:]] == [["-$10", "¥2000"], ["1", "2"]]
    with pytest.raises(nlprog.InputError, match="Fee mixes"):
        model.ask(table, "What is the total fee?")


def test_credit_and_debit_cards_are_not_the_sides_of_an_account(model):
    frame = pd.DataFrame({"Amount": [10, 20], "Card": ["Credit", "Debit"]})
    assert model.ask(frame, "What is the total amount?").answer == ["30"]


@pytest.mark.parametrize("cell", ["İNR $5", "5 ıusd"])
def test_a_long_column_with_letters_that_regular_expressions_fold_differently_is_checked(cell):
    table = nlprog.read(pd.DataFrame({"Amount": [cell, "€9", "€7"] * 2000})).readings[0]
    with pytest.raises(nlprog.InputError, match="Amount mixes"):
        check_figures(Program.parse('sum("Amount")'), table)


def test_a_column_of_units_beside_the_figures_is_heeded():
    table = Table(["Weight", "Unit", "Price"], [["1", "kg", "3"], ["200", "g", "4"]])
    check_figures(Program.parse('sum("Price")'), table)
    with pytest.raises(nlprog.InputError, match="Weight mixes g and kg"):
        check_figures(Program.parse('sum("Weight")'), table)
