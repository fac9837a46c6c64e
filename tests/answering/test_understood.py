"""What was not understood is refused by name, and only when the question needs it."""

import datetime

import pandas as pd
import pytest

import nlprog
from executors import Program
from executors.files import tidy_table
from nlprog.answering.respelling import respelled
from nlprog.answering.understood import check_understood

STAMPS = "2024-03-02 08:00", "2024-03-02 15:30", "2024-03-03 07:00"
COSTS = [["Job", "Site", "Cost"], ["Roof", "East", "100"], ["Wall", "East", "250"], ["Door", "West", "ask Jo"]]


def table(name, *cells):
    return tidy_table([["Name", name], *zip(["Ann", "Bob", "Cy", "Di"], cells, strict=False)])


@pytest.mark.parametrize("copies", [1, 2000], ids=["short", "long"])
def test_a_cell_that_is_no_number_stops_only_the_questions_that_need_it(copies, model):
    source = nlprog.read(pd.DataFrame(COSTS[1:] * copies, columns=COSTS[0]))
    for question in ("What is the total cost?", "Which job has the highest cost?", "Which jobs cost more than 120?"):
        with pytest.raises(nlprog.InputError, match='Cost has "ask Jo"'):
            model.ask(source, question)
    assert model.ask(source, "What is the total cost for East?").answer == [str(350 * copies)]
    assert model.ask(source, "What is the cost of Door?").answer == ["ask Jo"]


@pytest.mark.parametrize(
    ("source", "program", "cause"),
    [
        (table("Level", "<5", "12", "80"), 'argmax("Level") | select("Name")', None),
        (table("Level", "<5", "12", "80"), 'greater("Level", 10) | count()', None),
        (table("Level", "<5", "2", "80"), 'argmin("Level") | select("Name")', "a range"),
        (table("Level", "<5", "12", "80"), 'sum("Level")', "a range"),
        (table("Age", "18-29", "30-44", "65+"), 'argmax("Age") | select("Name")', None),
        (table("Age", "18-29", "30-44", "65+"), 'greater("Age", 40) | count()', "a range"),
        (table("Time", "12", "DNF", "14"), 'argmin("Time") | select("Name")', None),
        (table("Zip", "02134", "90210"), 'sum("Zip")', "codes"),
        (table("Due", "2024-01-05", "2024-02-05", "next week"), 'count_by("Due (month)")', "not a date"),
        (table("Born", "6/13/29", "7/14/85"), 'argmin("Born") | select("Name")', "2029 or 1929"),
        (table("Due", "24/01/15", "23/12/28", "24/02/03"), 'argmin("Due") | count()', "year first"),
        (table("Born", "6/13/48", "7/14/05"), 'argmin("Born") | select("Name")', None),
    ],
)
def test_ranges_codes_and_centuries(source, program, cause):
    if cause is None:
        check_understood(Program.parse(program), source)
    elif cause != "2029 or 1929" or datetime.date.today().year < 2029:
        with pytest.raises(nlprog.InputError, match=cause):
            check_understood(Program.parse(program), source)


def test_day_counts_are_refused_as_dates_and_added_as_numbers(model):
    source = table("Shipped", "45300", "45400")
    with pytest.raises(nlprog.InputError, match="Shipped holds numbers such as 45300"):
        model.ask(source, "How many were shipped in April 2024?")
    assert model.ask(source, "What is the total shipped?").answer == ["90700"]


@pytest.mark.parametrize(
    ("source", "question", "answer"),
    [
        (table("Release", "2.10", "2.9", "2.1"), "Who has release 2.10?", ["Ann"]),
        (table("Blood", "B+", "B-", "AB-"), "Who has blood B-?", ["Bob"]),
        (table("Wait", "900 ms", "3 s", "40 ms"), "Who has a wait over 2 s?", ["Bob"]),
        (table("Budget", "$900k", "$1.2m", "$40k"), "Who has a budget over $1m?", ["Bob"]),
        (table("Start", "08:00:00", "10:15:00", "09:10:00"), "Who has a start after 9:30?", ["Bob"]),
        (table("Seen", *STAMPS), "Who was seen after 2024-03-02 12:00?", ["Bob", "Cy"]),
        (table("Seen", *STAMPS), "Who was seen before 1 pm on March 2, 2024?", ["Ann"]),
        (table("Sales ($M)", "3", "12", "4"), "Who has sales over $5M?", ["Bob"]),
        (table("Sales", "5", "5", "5"), "Who has the highest sales?", ["Ann", "Bob", "Cy"]),
    ],
)
def test_a_question_is_read_as_its_column_is(source, question, answer, model):
    assert model.ask(source, question).answer == answer


def test_the_flags_reach_the_reader_and_its_notes_reach_the_answer(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("Отчёт,\nTown,Sales\nПермь,1\nОмск,2\nTotal,3\n", "cp1251")
    result = run.json("ask", path, "What is the total sales?")
    assert result["answer"] == ["3"] and all(part in " ".join(result["notes"]) for part in ("row 5", "Row 1", "UTF-8"))
    result = run.json("ask", path, "What is the total sales?", "--totals=keep", "--encoding=cp1251", "--header=2")
    assert "UTF-8" not in " ".join(result["notes"]) and "left out" not in " ".join(result["notes"])


def test_a_time_of_day_without_its_date_is_compared_on_every_day(model):
    assert model.ask(table("Seen", *STAMPS), "Who was seen after 9:00?").answer == ["Bob"]


@pytest.mark.parametrize("question", ["Who had over 5 in March?", "Who won in the 1990s?", "Who has over 5 days?"])
def test_words_that_only_look_like_units_are_left_alone(question):
    source = tidy_table([["Height", "Wait", "Days"], ["170 cm", "5 min", "3"], ["180 cm", "7 min", "9"]])
    assert respelled(question, source) == question
