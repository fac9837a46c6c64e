import json

import pytest

from executors import InputError
from nlprog.data.catalog import open_dataset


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
