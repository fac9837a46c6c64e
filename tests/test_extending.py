"""An operator, a dataset and a file format are each added in one or two places."""

import ast
import json
import shutil
import tomllib
from pathlib import Path

import pytest
import torch

from executors import InputError, Program, interpret
from executors.files import reading
from executors.files.formats.records import read_records
from executors.language import OPERATORS, Number, Numeric, Rows, output
from executors.sql import DuckDBExecutor
from nlprog.data import catalog
from nlprog.data.folder import Folder
from nlprog.storage.models import load_parser
from tests.frozen.test_frozen import HERE

ROOT = Path(__file__).parents[1]


def test_the_docs_operator_runs_in_both_executors(median, medals):
    program = Program.parse('median("Gold")')
    assert interpret(program, medals) == DuckDBExecutor()(program, medals) == (4.0,)


def test_a_user_trains_with_an_operator_and_asks(run, median, users_folder):
    lines = []
    for n in range(1, 25):
        pay = [n, n + 3, 10 * n + 50, n + 1, 7 * n + 20]
        (users_folder / f"{n}.csv").write_text(
            "Name,Pay\n" + "".join(f"{a},{b}\n" for a, b in zip("abcde", pay, strict=True))
        )
        lines.append(json.dumps({"table": f"{n}.csv", "question": "What is the median pay?", "answer": n + 3}))
    (users_folder / "train.jsonl").write_text("\n".join(lines))
    flags = ["--config=small", "--set=train.epochs=25", "--set=train.learning_rate=0.02", "--device=cpu"]
    run("train", "--dataset=.", "--init", HERE / "model-1", "--operators=my_operators", *flags, "--out=run")
    result = run.json("ask", "5.csv", "What is the median pay?", "--model=run", "--operators=my_operators")
    assert (result["answer"], result["explanation"]) == (["8"], "Give the median Pay.")
    assert "MEDIAN" in result["sql"]
    del OPERATORS["median"]
    assert "pass --operators my_operators" in run.fails("ask", "5.csv", "Median pay?", "--model=run")


def test_init_keeps_the_old_rows_and_gives_a_new_name_zeros(median):
    old = load_parser(HERE / "model-1")
    grown = load_parser(HERE / "model-1", to_learn=type(old.grammar)(operators=(median,)))
    assert grown.grammar.operators == (*old.grammar.operators, median)
    before, after = (parser.policy.state_dict() for parser in (old, grown))
    longer = [name for name in before if before[name].shape != after[name].shape]
    assert longer
    for name in longer:
        torch.testing.assert_close(after[name].abs().sum(), before[name].abs().sum())


def test_an_operator_cannot_replace_another_or_leave_its_types_out(users_folder):
    def count(rows: Rows) -> Number:
        return (0.0,)

    def untyped(rows, column: Numeric) -> Number:
        return (0.0,)

    for function in (count, untyped):
        with pytest.raises((InputError, TypeError, ValueError), match=function.__name__):
            output(words="give nothing")(function)


def test_no_module_knows_an_operator_by_string():
    """Names that are everyday words, such as "count", have other uses."""
    names = {name for name in OPERATORS if "_" in name or name.startswith("arg")}
    for path in [*(ROOT / "executors").rglob("*.py"), *(ROOT / "nlprog").rglob("*.py")]:
        constants = [node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant)]
        assert names.isdisjoint(constants), path


def test_a_dataset_is_a_class_and_a_line_in_the_catalog(run, tmp_path, monkeypatch):
    folder = shutil.copytree(HERE / "data", tmp_path / "data")
    monkeypatch.setitem(catalog.BUNDLED, "mine", lambda: Folder(folder))
    assert run.json("explore", "--dataset", "mine", "--split", "train")["coverage"] > 0.9


def test_a_file_format_is_a_reader_and_a_line_in_the_registry(tmp_path, monkeypatch):
    def read_toml(path, options):
        return read_records(tomllib.loads(path.read_text())["rows"])

    monkeypatch.setattr(reading, "FORMATS", [*reading.FORMATS, reading.Format(read_toml, ".toml")])
    (tmp_path / "t.toml").write_text("rows = [{ n = 1 }, { n = 2 }]")
    assert interpret(Program.parse('sum("n")'), reading.read_table(tmp_path / "t.toml")) == (3,)
