import json

from nlprog.data.folder import Folder
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import EVERYDAY
from nlprog.search.linker import link_question
from nlprog.training.judge import Judge
from tools.everyday.__main__ import SOURCE, write_folder
from tools.everyday.subjects import read_subjects


def test_every_subject_has_tables_and_questions():
    subjects = [subject for file in SOURCE.glob("*.txt") for subject in read_subjects(file)]
    assert len(subjects) > 200 and all(subject.fields and subject.questions for subject in subjects)


def test_a_written_sketch_is_its_questions_whole_memory_and_gives_its_answer(tmp_path):
    for name in ("commerce-1", "databases-1"):
        (tmp_path / f"{name}.txt").write_text((SOURCE / f"{name}.txt").read_text("utf-8").split("\n\n# ")[0], "utf-8")
    failures = write_folder(tmp_path / "data", sorted(tmp_path.glob("*.txt")), copies=2)
    examples = Folder(tmp_path / "data").load("train")
    lines = map(json.loads, (tmp_path / "data" / "train.jsonl").read_text("utf-8").splitlines())
    assert len(examples) > 200 and len(failures) <= 4
    for example, line in zip(examples, lines, strict=True):
        graph = link_question(example, EVERYDAY)
        (route,) = explore(graph, example.answer, SearchConfig())
        assert Judge()(graph, route, example.answer) == 1 and Judge()(graph, (0, *route), example.answer) == 0
        assert graph.declines(route[0]) if "answer" not in line else example.is_answered_by(graph.program(route))
