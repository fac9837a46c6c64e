import json
import os
from pathlib import Path

import pytest

from executors.language.operators import selections
from nlprog.training import examples, search_cache
from nlprog.training.run import Run
from tests.training.test_resume import outcome


@pytest.fixture
def train(run, tiny, tmp_path, monkeypatch):
    """Trains into a folder of the given name, and tells whether that took a search."""
    monkeypatch.setattr(search_cache, "MIN_SECONDS", 0)
    explore, calls = examples.explore, []
    monkeypatch.setattr(examples, "explore", lambda *arguments: calls.append(1) or explore(*arguments))

    def searches(name, *flags):
        calls.clear()
        run("train", *tiny, "--set=train.epochs=0.3", "--set=train.rerank_epochs=0", *flags, "--out", tmp_path / name)
        return bool(calls)

    return searches


def stored():
    (path,) = Path(os.environ["NLPROG_CACHE"]).glob("searches/*")
    return path


def test_a_second_run_reads_the_search_and_is_charged_for_it(train, tmp_path):
    assert train("first")
    stored().write_text(json.dumps(json.loads(stored().read_text()) | {"cpu_seconds": 1e6}))
    assert not train("second")
    assert outcome(tmp_path / "second") == outcome(tmp_path / "first")
    assert Run(tmp_path / "second").metrics()[0]["cpu_seconds"] > 1e6


def test_other_settings_data_or_code_search_again(train, tmp_path, monkeypatch):
    train("first")
    assert not train("objective", "--objective=mml", "--seed=1")
    assert train("budget", "--set=search.budget=7")
    table = tmp_path / "data" / "tables" / "shops-1.csv"
    table.write_bytes(table.read_bytes().replace(b"Harbour", b"Port"))
    assert train("table")
    assert Path(selections.__file__).read_bytes() in search_cache._language()
    monkeypatch.setattr(search_cache, "_LANGUAGE", "another")
    assert train("code")


def test_a_damaged_or_unwritable_cache_only_costs_the_search(train, tmp_path, monkeypatch):
    train("first")
    stored().write_bytes(stored().read_bytes()[:100])
    assert train("damaged")
    stored().write_text(json.dumps(json.loads(stored().read_text()) | {"routes": [[[99999]]]}))
    assert train("wrong content")
    monkeypatch.setenv("NLPROG_CACHE", str(tmp_path / "tiny.toml"))
    assert train("unwritable")
