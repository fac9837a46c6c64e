import importlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from executors import Table
from executors.language.operator import OPERATORS
from executors.sql.translations import TRANSLATIONS
from nlprog.support.plugins import import_operators
from nlprog.support.resources import resource

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def benchmark_file():
    """A file of the real benchmarks, from the folder that NLPROG_TEST_DATA names."""

    def find(name):
        path = Path(os.environ.get("NLPROG_TEST_DATA", "../shared/data")) / name
        if not path.exists():
            pytest.skip(f"needs {name} in the folder that NLPROG_TEST_DATA names")
        return path.resolve()

    return find


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("NLPROG_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def medals():
    header = ["Nation", "Region", "Gold", "Silver", "Joined", "Best time", "Final"]
    rows = [
        ["Peru", "South", "3", "1", "May 3, 2001", "3:02.5", "W 3-1"],
        ["Italy", "North", "5", "", "12 July 2004", "2:59", "L 0-2"],
        ["Côte d'Ivoire", "South", "5", "4", "October 2004", "3:10", "W 7-2"],
        ["United States", "North", "1", "2", "1999-01-09", "DNF", "W 1-0"],
        ["Total", "", "14", "7", "", "", ""],
    ]
    return Table(header, rows)


class Commands:
    """Runs nlprog's commands in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, command, *flags):
        self.capsys.readouterr()
        importlib.import_module(f"nlprog.{command}").main([str(flag) for flag in flags])
        return self.capsys.readouterr()

    def json(self, *words):
        return json.loads(self(*words, "--json").out)

    def fails(self, *words):
        """The last line of a command that must exit with status 2."""
        with pytest.raises(SystemExit) as stop:
            self(*words)
        assert stop.value.code == 2
        return self.capsys.readouterr().err.splitlines()[-1]


@pytest.fixture
def run(capsys):
    return Commands(capsys)


@pytest.fixture
def tiny(tmp_path):
    """Flags for a few seconds' training on a slice of the demo, in a folder of its own. Only a CPU is exact."""
    folder = shutil.copytree(resource("datasets") / "demo", tmp_path / "data")
    for split in ("train", "dev"):
        lines = (folder / f"{split}.jsonl").read_bytes().splitlines(keepends=True)
        (folder / f"{split}.jsonl").write_bytes(b"".join(lines[::30]))
    (tmp_path / "tiny.toml").write_text(
        'extends = "small"\npolicy = { width = 16, scratch_layers = 1 }\n'
        "[train]\nepochs = 2\nrerank_epochs = 0.5\nbatch_size = 8\nlearning_rate = 0.01\n"
        "log_every = 3\ncheckpoint_every = 4\nevaluations = 2\n"
    )
    return ["--dataset", folder, "--config", tmp_path / "tiny.toml", "--device", "cpu"]


def doc_example(page, name):
    """The block of Python in a page of the docs that starts with the comment `# name`."""
    text = (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
    return f"# {name}\n" + text.split(f"```python\n# {name}\n")[1].split("```")[0]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The current folder, for a user's own modules. Whatever they declare is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    operators = dict(OPERATORS)
    yield tmp_path
    OPERATORS.clear()
    OPERATORS.update(operators)
    for operator in [operator for operator in TRANSLATIONS if not operator.is_built_in]:
        del TRANSLATIONS[operator]
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def median(users_folder):
    """The operator that the docs add, declared."""
    (users_folder / "my_operators.py").write_text(doc_example("language.md", "my_operators.py"))
    import_operators(["my_operators"])
    return OPERATORS["median"]
