import json
import sqlite3
from contextlib import closing

import duckdb
import pytest

from executors import InputError, Program
from executors.tables.database import Database
from nlprog.data.catalog import open_dataset

SHOP = """CREATE TABLE customers (id INT, name TEXT); CREATE TABLE orders (customer_id INT, amount INT);
    INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo'); INSERT INTO orders VALUES (1, 5), (2, 7), (2, 7);"""
SOURCES = ("shop.sqlite", "shop.duckdb", "shop")


@pytest.fixture
def folder(tmp_path):
    """Opens a folder with these lines, beside one shop in three forms and a lone table."""
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as lite, duckdb.connect(tmp_path / "shop.duckdb") as duck:
        lite.executescript(SHOP)
        duck.execute(SHOP)
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "customers.csv").write_text("id,name\n1,Ann\n2,Bo\n")
    (tmp_path / "shop" / "orders.csv").write_text("customer_id,amount\n1,5\n2,7\n2,7\n")
    (tmp_path / "t.csv").write_text("who,day\nAnn,3 May 2024\nBo,9 June 2023\n")

    def open_with(**splits):
        for split, lines in splits.items():
            texts = (json.dumps({"table": "t.csv", "question": "q"} | line) for line in lines)
            (tmp_path / f"{split}.jsonl").write_text("\n".join(texts))
        return open_dataset(str(tmp_path))

    return open_with


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 3"),
        ('{"table": "t.csv", "question": "q"}', "line 3: .*answer"),
        ('{"table": "lost.csv", "question": "q", "answer": []}', "line 3: .*lost.csv: there is no such table"),
    ],
)
def test_a_bad_line_is_named(line, cause, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    good = json.dumps({"table": "t.csv", "question": "q", "answer": 3})
    (tmp_path / "train.jsonl").write_text(f"{good}\n\n{line}\n")
    with pytest.raises(InputError, match=cause):
        open_dataset(str(tmp_path)).load("train")


def test_a_folder_of_single_tables_and_answers_is_not_relational(folder):
    dataset = folder(train=[{"answer": ["Ann", 2], "sql": {"sel": 0}}, {"answer": [["Ann", 1]], "sql": "SELECT 1"}])
    examples = dataset.load("train")
    assert not dataset.relational and not isinstance(examples[0].table, Database)
    assert [repr(example.answer) for example in examples] == ["SetAnswer(['Ann', '2'])", "SetAnswer(['Ann\\t1'])"]


@pytest.mark.parametrize(
    "line", [{"sql": "SELECT 1"}, {"answer": 1, "ordered": False}, *({"table": name, "answer": 1} for name in SOURCES)]
)
def test_one_line_of_train_makes_every_split_relational(line, folder):
    dataset = folder(train=[{"answer": 1}, line], dev=[{"answer": ["Ann", None, "Ann"]}], unlabeled=[{}])
    (example,), (asked,) = dataset.load("dev"), dataset.unlabeled()
    assert dataset.relational and list(example.table.tables) == list(asked.table.tables) == ["data"]
    assert example.answer.rows == [("ann",), (None,), ("ann",)]


@pytest.mark.parametrize("source", SOURCES)
def test_sql_gives_the_answer_and_is_forgotten(source, folder):
    sql = "SELECT sum(amount), name FROM orders JOIN customers ON id = customer_id GROUP BY 2 ORDER BY 1 DESC"
    dataset = folder(train=[{"table": source, "sql": sql}])
    (example,) = dataset.load("train")
    grouped, shown = 'start("orders") | group("customers.name")', 'show("customers.name", sum("amount"))'
    assert dataset.is_right(example, Program.parse(f'{grouped} | sort(down(sum("amount"))) | {shown}'))
    assert not dataset.is_right(example, Program.parse(f"{grouped} | {shown}"))
    assert "SELECT" not in repr((example, vars(example.answer), vars(dataset)))


@pytest.mark.parametrize(
    ("line", "ordered"),
    [
        ({"sql": "SELECT who FROM data order  by who"}, True),
        ({"sql": "SELECT who FROM data ORDER BY who", "ordered": False}, False),
        ({"sql": "SELECT who FROM data", "ordered": True}, True),
        ({"sql": "SELECT 'order by' FROM (SELECT * FROM data ORDER BY who) -- ORDER BY 1"}, False),
        ({"sql": "SELECT rank() OVER (ORDER BY who) FROM data"}, False),
    ],
)
def test_only_the_outermost_order_counts(line, ordered, folder):
    assert folder(train=[line]).load("train")[0].answer.ordered is ordered


def test_sql_sees_a_file_s_dates_as_dates_and_its_answer_keeps_their_spelling(folder):
    lines = [{"sql": f"SELECT day, who FROM data WHERE year(day) = {year}"} for year in (2024, 1999)]
    found, nothing = (example.answer for example in folder(train=lines).load("train"))
    assert found.written == [["3 May 2024", "Ann"]]
    assert (nothing.rows, nothing.width) == ([], 2)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("DELETE FROM orders", "single SELECT"),
        ("", "single SELECT"),
        ("SELECT 1; SELECT 2", "single SELECT|one statement"),
        ("ATTACH '{folder}/new.db' AS new", "single SELECT"),
        ("SELECT * FROM read_csv('{folder}/t.csv')", "disabled|no such table"),
        ("SELECT price FROM orders", "price"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n", "more than 0.2 s"),
        ("SELECT * FROM orders", "more than 2 rows"),
    ],
)
def test_sql_can_only_read_its_own_source_and_within_limits(sql, cause, source, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("executors.files.queries.SECONDS", 0.2)
    monkeypatch.setattr("executors.files.queries.MAX_ROWS", 2)
    dataset = folder(train=[{"table": source, "sql": sql.format(folder=tmp_path)}])
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    with pytest.raises(InputError, match=f"line 1: the sql.*({cause})"):
        dataset.load("train")
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({}, 'it needs an "answer"'),
        ({"answer": [[1, 2], [3]]}, "every row must have the same number of cells"),
        ({"answer": 1, "ordered": "yes"}, "Expected `bool"),
        ({"answer": 1, "table": "."}, "the questions would be read as tables"),
    ],
)
def test_a_bad_relational_line_is_named(line, cause, folder):
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        folder(train=[{"sql": "SELECT 1"}, line]).load("train")


@pytest.mark.parametrize("line", [{"sql": "SELECT 1"}, {"table": "shop.sqlite", "answer": 1}])
def test_a_relational_line_in_dev_alone_is_told_the_remedy(line, folder):
    with pytest.raises(InputError, match='add "ordered": false'):
        folder(train=[{"answer": 1}], dev=[line]).load("dev")


def test_predictions_are_rows_as_json(folder):
    dataset = folder(train=[{"id": name, "table": "shop", "answer": [["Bo", 7], ["Bo", 7]]} for name in "abc"])
    program = Program.parse('start("orders") | equals("amount", 7) | show("amount", "customers.name")')
    line = dataset.prediction_line(dataset.load("train")[0], program)
    assert line == 'a\t[[7.0, "Bo"], [7.0, "Bo"]]'
    assert dataset.score_file("train", [line, "", 'b\t[["Bo", 7]]']) == {"correct": 1, "total": 3, "accuracy": 1 / 3}
    for lines, cause in [([line, line], "twice"), (["z\t[]"], "not the id"), (["a\tBo 7"], "rows as JSON")]:
        with pytest.raises(InputError, match=cause):
            dataset.score_file("train", lines)
