"""A long table must behave exactly as an ordinary one with the same cells."""

from random import Random

import pytest

from executors import Program, interpret
from executors.files import tidy
from executors.files.options import Options
from executors.files.sheet import from_rows
from executors.language.wording import in_words
from executors.sql import DuckDBExecutor, to_sql
from executors.tables import cells
from executors.tables.long.table import LongTable
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph

QUESTION = "which of the top 3 cafes or zoe 17 in the north made over 500 between march 2021 and 2022, yes or no?"


def rows(comma):
    random = Random(0)
    yield ["Name", "Region", "Paid", "When", "Code", "Weight", "Score"]
    for i in range(60):
        paid = random.choice([f"${random.uniform(-900, 9000):,.2f}".replace("$-", "-$"), f"{i}.25", "", "#N/A"])
        yield [
            f"{random.choice(['Café', 'Zoë', 'Bo'])} {random.choice(['Nord', 'Sud'])}" + f" {i}" * (i % 3 == 2),
            random.choice(["North", "North", "north", "South", "", "-"]),
            paid.translate(str.maketrans(",.", ".,")) if comma else paid,
            f"202{i % 3}-{i % 12 + 1:02}-{i % 28 + 1:02}T{i % 24:02}:00:00Z",
            f"A-{i:03}",
            random.choice([f"{i} kg", f"{i} kg", f"{i}00 g"]),
            f"{i % 7}-{i % 5}",
        ]
    yield ["Total", "", "", "", "", "", ""]


@pytest.mark.parametrize("few", [8, 1000], ids=["sampled", "whole"])
@pytest.mark.parametrize("comma", [False, True])
def test_every_move_gives_the_same_on_both_kinds_of_table(few, comma, monkeypatch):
    ordinary = tidy.table_in(from_rows(rows(comma)), Options())
    monkeypatch.setattr(tidy, "LONG", 10)
    monkeypatch.setattr(cells, "FEW", few)
    monkeypatch.setattr(cells, "_SAMPLE", 12)
    long = tidy.table_in(from_rows(rows(comma)), Options(), compact=True)
    assert isinstance(long, LongTable) and (long.body, long.total) == (ordinary.body, ordinary.total) != (0, 0)
    assert [(c.kind, c.values, c.keys) for c in long.columns] == [(c.kind, c.values, c.keys) for c in ordinary.columns]

    north, names = Program.parse('equals("Region", "North") | select("Code")').steps
    database = DuckDBExecutor()
    for i, move in enumerate(Graph(QUESTION, ordinary, Grammar()).moves):
        program = Program((north, move.step) if move.role == 2 else (north, move.step, names))
        assert interpret(program, long) == interpret(program, ordinary), program
        if i % 20 == 0:
            assert to_sql(program, long) == to_sql(program, ordinary)
            assert database(program, long) == interpret(program, long), program


def test_subtotals_are_found_among_many_rows(monkeypatch):
    monkeypatch.setattr(tidy, "LONG", 3)
    sheet = [["K", "V"], ["a", "1"], ["b", "2"], ["N Total", "3"], ["All", "9"], ["c", "4"], ["Grand Total", "16"]]
    assert interpret(Program.parse('sum("V")'), tidy.table_in(from_rows(sheet), Options(), compact=True)) == (16,)


def test_a_program_reads_in_plain_words():
    program = Program.parse('greater("Day", date("2024-03-00")) | equals("Shop", phrase("a{0}")) | sum_by("K", "V")')
    assert in_words(program) == (
        'Keep the rows where Day is after March 2024, then keep the rows where Shop contains "a{0}", '
        "then add up V for each K."
    )


def test_long_numbers_and_times_of_day_are_as_exact_in_a_long_table(monkeypatch):
    monkeypatch.setattr(tidy, "LONG", 3)
    sheet = [
        ["Id", "At", "Size"],
        *([str(2**60 + i), f"2024-03-02 09:00:00.00000{i}", f"{2**60 + i} B"] for i in range(6)),
    ]
    short, long = (tidy.table_in(from_rows(sheet), Options(), compact=compact) for compact in (False, True))
    for text in (
        f'greater("Id", {2**60 + 3}) | sum("Id")',
        'argmax("At") | select("Id")',
        'argmin("Size (number)") | count()',
    ):
        assert interpret(Program.parse(text), long) == interpret(Program.parse(text), short)
    assert interpret(Program.parse('argmax("At") | select("Id")'), long) == (2**60 + 5,)
