from executors.language.operator import OPERATORS
from nlprog.data.catalog import open_dataset
from tools.write_demo import DEMO, write


def test_the_demo_is_what_its_writer_writes_and_uses_every_operator(tmp_path):
    programs = write(tmp_path)
    assert {step.name for program in programs for step in program.steps} == set(OPERATORS)
    for path in [*tmp_path.glob("*.jsonl"), *tmp_path.glob("tables/*")]:
        assert path.read_bytes() == (DEMO / path.relative_to(tmp_path)).read_bytes()


def test_dev_tables_are_unseen():
    train, dev = ({e.table.columns[0].name for e in open_dataset("demo").load(split)} for split in ("train", "dev"))
    assert dev
    assert not train & dev
