import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from executors import InputError
from executors.matching import SetAnswer
from nlprog.data import archive
from nlprog.data.catalog import open_dataset

QUESTIONS = (
    'id\tutterance\tcontext\ttargetValue\nq1\twho said "hi?\tcsv/1.csv\ta\\pb|c\\\\n\nq2\twhich?\tcsv/1.csv\tSeason 2\n'
)
FILES = {
    "data/random-split-1-train.tsv": QUESTIONS,
    "data/pristine-unseen-tables.tsv": QUESTIONS,
    "tagged/data/pristine-unseen-tables.tagged": "id\ttargetCanon\nq2\t2.0\n",
    "csv/1.tsv": 'Name\\nin full\t\n"Ann\t1\n',
    "../../escaped.tsv": "x",
}


def zipped(files=FILES):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        for name, text in files.items():
            file.writestr(f"WikiTableQuestions/{name}", text)
    return content.getvalue()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A manifest that points at a server on loopback. The test sets what the server does."""
    content = zipped()
    state = {"status": 200, "body": content, "requests": 0}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state["requests"] += 1
            self.send_response(state["status"])
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(state["body"])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/wtq.zip"
        (tmp_path / "wtq.toml").write_text(f'url = "{url}"\nsha256 = "{hashlib.sha256(content).hexdigest()}"')
        monkeypatch.setattr(archive, "resource", lambda folder: tmp_path)
        monkeypatch.setenv("NLPROG_CACHE", str(tmp_path / "deep" / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_the_archive_is_downloaded_once_and_never_unpacked(served, tmp_path):
    assert len(open_dataset("wtq").load("train")) == len(open_dataset("wtq").load("test")) == 2
    assert served["requests"] == 1
    assert files_in(tmp_path) == ["wtq.toml", "wtq.zip"]


@pytest.mark.parametrize(
    "fault", [{"status": 404}, {"body": zipped()[:50]}, {"body": zipped()[::-1]}], ids=str.split("404 cut corrupt")
)
def test_a_failed_download_leaves_nothing_and_points_to_data(fault, served, tmp_path):
    served.update(fault)
    with pytest.raises(InputError, match="--data"):
        open_dataset("wtq")
    assert files_in(tmp_path) == ["wtq.toml"]


def test_an_interrupted_download_leaves_nothing(served, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("tqdm.tqdm.update", interrupt)
    with pytest.raises(InputError, match="--data"):
        open_dataset("wtq")
    assert files_in(tmp_path) == ["wtq.toml"]


@pytest.mark.parametrize("form", ["zip", "folder", "tar"])
@pytest.mark.parametrize("tagged", [True, False])
def test_a_local_copy_is_read_with_or_without_tagged_files(form, tagged, tmp_path):
    (tmp_path / "zip").write_bytes(zipped({n: t for n, t in FILES.items() if tagged or "tagged" not in n}))
    with zipfile.ZipFile(tmp_path / "zip") as file, tarfile.open(tmp_path / "tar", "w:gz") as tar:
        file.extractall(tmp_path / "folder")
        tar.add(tmp_path / "folder", ".")
    first, second = open_dataset("wtq", tmp_path / form).load("test")
    assert (first.question, first.answer.items) == ('who said "hi?', ("a|b", "c\\n"))
    assert [(c.name, c.cells) for c in first.table.columns] == [("Name in full", ['"Ann']), ("column 2", ["1"])]
    assert second.answer.matches((2.0,)) is tagged


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"junk", "not a zip or tar"), (zipped({"a.tsv": ""}), "not this benchmark")],
    ids=["junk", "other"],
)
def test_a_wrong_archive_is_named(content, cause, tmp_path):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_dataset("wtq", tmp_path / "data")


def test_omitted_questions_count_as_wrong_and_unknown_ones_are_refused(tmp_path):
    (tmp_path / "zip").write_bytes(zipped())
    dataset = open_dataset("wtq", tmp_path / "zip")
    examples = dataset.load("train")
    assert dataset.score_lines("train", examples, ["q2\tseason 2"]) == {"correct": 1, "total": 2, "accuracy": 0.5}
    for lines in (["q9\tx"], ["q2\tx", "q2\tseason 2"]):
        with pytest.raises(InputError, match=f"line {len(lines)}"):
            dataset.score_lines("train", examples, lines)


def test_the_mapo_authors_predictions_score_as_with_the_official_evaluator(benchmark_file, run):
    data, predictions = map(benchmark_file, ["WikiTableQuestions.zip", "checks/wtq-test-mapo-ensemble.tsv"])
    scores = run.json("evaluate", "--dataset", "wtq", "--data", data, "--split", "test", "--score", predictions)
    assert (scores["correct"], scores["total"]) == (2006, 4344)


def test_derived_canonical_answers_nearly_always_equal_the_official_ones(benchmark_file):
    examples = open_dataset("wtq", benchmark_file("WikiTableQuestions.zip")).load("test")
    agreeing = sum(example.answer._gold == SetAnswer(example.answer.items)._gold for example in examples)
    assert agreeing / len(examples) > 0.98
