"""The packaged model on tables of the kinds that users bring."""

import gc
import io
import json
import os
import sqlite3
import subprocess
import sys
import weakref
from contextlib import closing
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from pyarrow import csv

import nlprog
from executors.values.printing import render
from nlprog.answering.prompt import Prompt
from nlprog.speed.asking import sales
from tests.school import SCRIPT

CREWS = """Crew,Depot,Started,Jobs,Takings,Remark
Ångström Roofing,Hull,2019-03-04,12,"$1,200.50",
Bexley & Daughters,York,2021-07-19,30,$900.00,"{long}"
Corvid Glass,Hull,2021-11-02,7,"$4,000.00",Fine
Dunlin Glass,Leeds,2023-01-25,19,$75.25,
Total,,,68,"$6,175.75",
""".format(long=(LONG := "The ladder was found to be short, so they went back for another one. " * 9 + "Done."))


@pytest.fixture
def crews(tmp_path):
    (tmp_path / "crews.csv").write_text(CREWS, "utf-8")
    return tmp_path / "crews.csv"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What are the total takings?", ["6175.75"]),
        ("Which depot is Angstrom Roofing in?", ["Hull"]),
        ("How many crews started in 2021?", ["2"]),
        ("What is the remark for Bexley & Daughters?", [LONG]),
        ("How many crews have jobs > 12?", ["2"]),
        ("How many crews have jobs >= 12?", ["3"]),
        ("total jobs where depot != Hull", ["49"]),
        ("jobs by depot", [["Hull", "19"], ["Leeds", "19"], ["York", "30"]]),
        ("How many jobs does Pelican Drains have?", []),
        ("Which depot is Pelican Glass in?", []),
        ("How many crews are in Bristol?", ["0"]),
        ("Which crew started on 2020-05-06?", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_ordinary_questions(question, answer, model, crews):
    result = model.ask(crews, question)
    assert (result.answer, result.declined) == (answer, "")


def test_a_question_that_cannot_be_answered_is_declined_with_its_word_and_guesses(model, run, crews):
    results = model.ask_many(crews, ["What is the average age of the crews?", "word " * 300, "how many crews"])
    assert '"age"' in results[0].declined and results[0].alternatives and not results[0].answer
    assert "200 words" in results[1].declined and results[2].answer == ["4"]
    with pytest.raises(SystemExit, match="2"):
        run("ask", crews, "Delete the crews in Hull")
    assert run.capsys.readouterr().out.startswith("declined: ")


def test_a_database_is_joined_along_its_keys_and_its_sql_runs_as_printed(run, tmp_path):
    with closing(sqlite3.connect(tmp_path / "school.sqlite")) as connection:
        connection.executescript(SCRIPT)
        result = run.json("ask", tmp_path / "school.sqlite", "total credits by teacher town")
        assert result["answer"] == [["Hull", "13"], ["Leeds", "17"], ["York", "12"]]
        assert connection.execute(result["sql"]).fetchall() == [("Hull", 13), ("Leeds", 17), ("York", 12)]
    assert "The tables are joined on course.teacher_id = teacher.teacher_id." in result["notes"]


def test_a_wrong_reading_is_put_right_by_an_alternative_a_program_or_a_glossary(model, run, crews, tmp_path):
    prompt = Prompt(lambda q, n: model.ask(crews, q, alternatives=n), partial(model.run, crews), lambda: "the columns")
    assert prompt.reply("biggest crew") and "1. " in prompt.reply(":alternatives") and prompt.reply(":1")
    other = model.ask(crews, "biggest crew", alternatives=1).alternatives[0]
    assert (prompt.reply(":program"), prompt.reply(":columns")) == (other.program, "the columns")
    assert run.json("ask", crews, "--program", other.program, "--out", tmp_path / "out.csv")["answer"] == other.answer
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + len(other.answer)
    (tmp_path / "terms.toml").write_text('[synonyms]\nhq = "Hull"\n[columns]\nworkload = "Jobs * 2"')
    assert run.json("ask", crews, "total workload in hq", "--glossary", tmp_path / "terms.toml")["answer"] == ["38"]


def test_mistakes_lose_no_data_and_show_no_password(model, run, crews):
    assert "elsewhere" in run.fails("ask", crews, "jobs by depot", "--out", crews) and crews.read_text("utf-8") == CREWS
    assert "hunter2" not in run.fails("ask", "postgresql//me:hunter2@/db", "how many")
    assert all(result.declined for result in model.ask_many(crews, ["???", "jobs \udcff"]))
    with pytest.raises(nlprog.InputError, match="a program is text such as"):
        model.run(crews, "SELECT count(*) FROM data")


def test_an_older_model_still_answers_about_one_table(crews, tmp_path):
    old = nlprog.load(Path(__file__).parents[1] / "frozen" / "model-2")
    assert "start(" not in old.ask(crews, "How many crews are there?").program
    with closing(sqlite3.connect(tmp_path / "school.sqlite")) as connection:
        connection.executescript(SCRIPT)
    with pytest.raises(nlprog.InputError, match="--table"):
        old.ask(tmp_path / "school.sqlite", "How many teachers are there?")


def test_notes_say_what_was_left_out_matched_loosely_or_not_found(model, crews):
    loose, absent = model.ask_many(crews, ["How many jobs does Corved Glass have?", "What depot is Pelican in?"])
    assert loose.answer == ["7"] and 'The total row 6 ("Total") was left out; --totals keep counts it.' in loose.notes
    assert any("loosely" in note and "Corvid Glass" in note for note in loose.notes)
    assert str(absent).startswith("no match") and any('"Pelican"' in note for note in absent.notes)


@pytest.mark.parametrize(("dialect", "connect"), [("duckdb", duckdb.connect), ("sqlite", sqlite3.connect)])
def test_the_printed_sql_gives_the_printed_answer_on_the_saved_table(dialect, connect, run, crews, tmp_path):
    questions = [
        "Which depots are listed?",
        "takings by depot",
        "Which crews started after 2020?",
        "What is the total jobs?",
    ]
    flags = ["--save-db", tmp_path / "out.db", "--dialect", dialect, "--json"]
    lines = [json.loads(line) for line in run("ask", crews, *questions, *flags).out.splitlines()]
    assert [line["question"] for line in lines] == questions
    with closing(connect(tmp_path / "out.db")) as connection:
        for line in lines:
            rows = [
                [c if isinstance(c, str) else render(float(c)) for c in row]
                for row in connection.execute(line["sql"]).fetchall()
            ]
            assert sorted(row if row[1:] else row[0] for row in rows) == sorted(line["answer"])
    assert "exists already" in run.fails("ask", crews, "How many crews?", *flags)


def test_questions_come_from_standard_input_and_a_bad_one_does_not_stop_the_rest(run, crews, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{'word ' * 300}\n\nHow many crews are there?\n"))
    with pytest.raises(SystemExit, match="2"):
        run("ask", crews, "--json")
    refused, answered = map(json.loads, run.capsys.readouterr().out.splitlines())
    assert "200 words" in refused["error"] and answered["answer"] == ["4"]


def test_unclear_dates_stop_only_the_questions_that_depend_on_them(run, tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "Shop,Opened,Staff\nAsh,01/02/2024,3\nBirch,03/01/2024,5\nCedar,04/05/2024,9\n"
    )
    assert run.json("ask", table, "What is the total staff?")["answer"] == ["17"]
    assert "--day-first" in run.fails("ask", table, "Which shop opened earliest?")
    for flag, shop in (("--day-first", "Birch"), ("--month-first", "Ash")):
        assert run.json("ask", table, "Which shop opened earliest?", flag)["answer"] == [shop]
        assert run.json("ask", table, "Which shop opened on 01/02/2024?", flag)["answer"] == ["Ash"]


def test_a_long_table_is_answered_from_all_of_its_rows(model, tmp_path):
    frame = sales(12_000)
    csv.write_csv(frame, tmp_path / "long.csv")
    table, last = nlprog.read(tmp_path / "long.csv"), frame.slice(11_999).to_pylist()[0]
    assert model.ask(table, "What is the email of Zebulon Quist?").answer == [last["email"]]
    assert model.ask(table, "How many sales have more than 45 items?").answer == [
        str(sum(n > 45 for n in frame["items"].to_pylist()))
    ]
    assert model.ask(table, "What is the cost of Zebulon Smith?").answer == []


def test_a_number_stays_with_its_header_and_an_empty_cell_is_not_a_zero(model):
    frame = pd.DataFrame({"Fee": [70, 400, 900], "Visits": [2, None, 6], "Vet": ["Ames", "Boyd", "Cole"]})
    assert model.ask(frame, "How many vets had more than 80 visits?").answer == ["0"]
    result = model.ask(frame, "What is the difference in visits between Cole and Boyd?")
    assert result.answer == [] and "empty" in result.notes[-1]
    with pytest.raises(nlprog.InputError, match="only one of those rows"):
        model.run(frame, 'either("Vet", "Cole", "Boyd") | range("Visits")')


def test_the_right_column_is_found_among_three_hundred(model):
    frame = sales(20, columns=300).to_pandas().assign(humidity=range(100, 120))
    assert model.ask(frame, "What is the humidity of Zebulon Quist?").answer == ["119"]
    assert model.ask(frame, "What is the total metric_217?").answer == [str(frame["metric_217"].sum())]


def test_cells_stay_text_in_a_notebook_and_a_terminal(model):
    frame = pd.DataFrame({"Shop": ["<script>x</script>\x1b[2J", "Elm"], "Staff": [9, 2]})
    result = model.ask(frame, "Which shop has the most staff?")
    assert result.answer == [frame["Shop"][0]]
    assert "<script>" not in result._repr_html_() and "\x1b" not in str(result)


def test_tables_that_were_asked_about_are_not_kept_for_ever(model, monkeypatch):
    monkeypatch.setattr("nlprog.answering.model._CACHED", 0)
    source = nlprog.read(sales(5))
    model.ask(source, "How many sales are there?")
    table = weakref.ref(source.readings[0])
    del source
    model.ask(sales(6), "How many sales are there?")
    gc.collect()
    assert table() is None


def test_bad_arguments_are_named(model, run, tmp_path):
    for table, question in ((42, "what?"), (pd.DataFrame({"a": []}), "what?"), (pd.DataFrame({"a": [1]}), None)):
        with pytest.raises(nlprog.InputError):
            model.ask(table, question)
    (tmp_path / "t.csv").write_text("a,b\n")
    assert "header but no rows" in run.fails("ask", tmp_path / "t.csv", "How many?")


def test_asking_does_not_import_transformers(crews):
    code = "import nlprog, sys; nlprog.load().ask(sys.argv[1], 'How many?'); sys.exit('transformers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, crews]).returncode == 0


def test_fine_tuning_from_python_starts_from_the_packaged_model_and_lists_unsolved_questions(crews, tmp_path):
    pairs = [("How many crews are there?", "4"), ("Who is best?", "Nobody at all")]
    lines = (json.dumps({"table": "crews.csv", "question": q, "answer": [a]}) for q, a in pairs)
    (tmp_path / "train.jsonl").write_text("\n".join(lines))
    tuned = nlprog.fit(tmp_path, tmp_path / "run", init="packaged", settings={"train.epochs": 1})
    assert tuned.ask(crews, "Which crew has the most jobs?").answer == ["Bexley & Daughters"]
    assert json.loads((tmp_path / "run" / "unsolved.jsonl").read_text())["id"] == "train.jsonl:2"


def test_a_code_is_not_matched_by_its_number_alone(model):
    frame = pd.DataFrame({"Code": ["AB100", "CD100", "EF300", "AB200"], "Item": ["Pen", "Ink", "Pad", "Nib"]})
    questions = ["Which item has code AB300?", "How many items have code AB100?", "Which item has code ef300?"]
    assert [result.answer for result in model.ask_many(frame, questions)] == [[], ["1"], ["Pad"]]


def test_a_height_in_a_question_is_read_as_its_column_is(model):
    frame = pd.DataFrame({"Name": ["Ann", "Bob", "Cy"], "Height": ["5 ft 9 in", "5 ft 11 in", "160 cm"]})
    questions = ["Who has a height over 5 ft 10 in?", "Who has a height of 5'9\"?", "Who has the lowest height?"]
    assert [result.answer for result in model.ask_many(frame, questions)] == [["Bob"], ["Ann"], ["Cy"]]


@pytest.mark.skipif(sys.platform != "linux", reason="limits a file's size as Linux does")
@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_saving_the_table_on_a_full_disk_gets_one_line_and_leaves_no_file(dialect, tmp_path):
    import resource

    (tmp_path / "t.csv").write_text("Name,Size\n" + "".join(f"n{i},{i}\n" for i in range(2000)))
    command = [sys.executable, "-m", "nlprog.ask", "t.csv", "--save-db", "t.db", "--dialect", dialect]
    done = subprocess.run(
        command,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "cannot write t.db" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
