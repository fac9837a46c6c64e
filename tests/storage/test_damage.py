"""A stored file that is damaged, or holds the wrong thing, gets one line. Nothing good is overwritten."""

import json
import shutil
import zipfile

import pytest
import torch

from executors import InputError
from nlprog.storage.models import load_parser, save_parser
from nlprog.support.resources import PACKAGED_MODEL
from nlprog.training.run import Run
from tests.frozen.test_frozen import HERE, copy_of_run
from tests.spaces import small_space
from tests.training.test_resume import at_step, fill_the_disk


def zero_a_block(path, share=0.5):
    content = bytearray(path.read_bytes())
    start = int(share * len(content))
    content[start : start + 4096] = bytes(4096)
    path.write_bytes(content)


@pytest.fixture
def finished(run, tiny, tmp_path):
    run("train", *tiny, "--set=train.epochs=0.2", "--out", tmp_path / "run")
    return Run(tmp_path / "run")


def resume(run, folder):
    return run.fails("train", "--resume", "--out", folder, "--device", "cpu")


def test_a_disk_that_fills_before_the_first_checkpoint_leaves_a_run_to_resume(run, tiny, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        at_step(patch, 1, lambda trainer: fill_the_disk(patch, trainer))
        assert "use --resume" in run.fails("train", *tiny, "--out", tmp_path / "run")
    assert not (tmp_path / "run" / "checkpoint.pt").exists()
    assert "dev accuracy" in run("train", "--resume", "--out", tmp_path / "run", "--device", "cpu").out


def test_resuming_without_the_checkpoint_keeps_the_model(run, finished):
    before = (finished.model_path / "model.safetensors").read_bytes()
    finished.checkpoint_path.unlink()
    assert "has no checkpoint.pt" in resume(run, finished.folder)
    assert (finished.model_path / "model.safetensors").read_bytes() == before


def test_zeroed_bytes_in_a_checkpoint_are_noticed(run, finished, tmp_path):
    for folder in (finished.folder, copy_of_run("run-0.3.0", tmp_path)):
        with zipfile.ZipFile(folder / "checkpoint.pt") as archive:
            largest = max(archive.infolist(), key=lambda member: member.file_size)
        zero_a_block(
            folder / "checkpoint.pt", (largest.header_offset + 200) / (folder / "checkpoint.pt").stat().st_size
        )
        assert "damaged" in resume(run, folder)


def test_zeroed_bytes_in_a_model_are_noticed_with_a_checksum_or_without(finished, tmp_path):
    for folder in (finished.model_path, shutil.copytree(PACKAGED_MODEL, tmp_path / "old")):
        zero_a_block(folder / "model.safetensors")
        with pytest.raises(InputError, match="damaged"):
            load_parser(folder)


def test_a_checkpoint_of_the_wrong_content_is_named(run, finished):
    good = torch.load(finished.checkpoint_path)
    changes = [{"step": "x"}, {"policy": {}}, {"memories": "[1]"}, {"optimizer": 3}, {"network": "{}"}, {"format": 9}]
    for content in ([1, 2], {"weight": torch.ones(2)}, *(good | change for change in changes)):
        torch.save(content, finished.checkpoint_path)
        assert "cannot load" in resume(run, finished.folder)


def test_another_models_tokenizer_is_refused(tmp_path):
    save_parser(small_space()[0], tmp_path)
    shutil.copy(HERE / "model-1" / "tokenizer.json", tmp_path)
    with pytest.raises(InputError, match="its tokenizer has"):
        load_parser(tmp_path)


@pytest.mark.parametrize(
    ("section", "key", "cause"),
    [
        ("grammar", "operators", "needs the operator 'novel'"),
        ("grammar", "parts", "needs the part of a cell 'novel'"),
        ("layout", None, "'novel', which this nlprog lacks"),
    ],
)
def test_a_model_says_what_it_needs(section, key, cause, tmp_path):
    save_parser(small_space()[0], tmp_path)
    description = json.loads((tmp_path / "model.json").read_text())
    description[section][key or next(iter(description[section]))].append("novel")
    (tmp_path / "model.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match=cause):
        load_parser(tmp_path)
