import json

import msgspec
import pytest
import torch
import transformers

from executors import InputError, Table
from nlprog.decoding.parser import Parser
from nlprog.decoding.prediction import predict
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.storage.models import load_parser, save_parser
from tests.spaces import TINY, small_space


def test_a_saved_model_is_safetensors_and_json_and_predicts_the_same(tmp_path):
    parser, item = small_space()
    save_parser(parser, tmp_path / "model")
    assert {path.name for path in (tmp_path / "model").iterdir()} == {
        "model.json",
        "model.safetensors",
        "tokenizer.json",
    }
    for loaded in (load_parser(tmp_path), load_parser(tmp_path / "model")):
        assert predict(loaded, [loaded.prepare(item.graph)]) == predict(parser, [item])


@pytest.mark.parametrize(
    "shape",
    [
        transformers.RobertaConfig(hidden_size=24, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8),
        transformers.DistilBertConfig(dim=24, n_layers=1, n_heads=2, hidden_dim=8),
    ],
)
def test_an_encoder_in_a_local_folder_is_not_needed_once_the_model_is_saved(shape, tmp_path):
    parser, item = small_space()
    transformers.AutoModel.from_config(shape).save_pretrained(tmp_path / "encoder")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=parser.featurizer.vocabulary.tokenizer)
    tokenizer.save_pretrained(tmp_path / "encoder")
    parser = Parser.untrained(msgspec.structs.replace(TINY, encoder=str(tmp_path / "encoder")), Grammar(), [])
    assert not parser.policy.encoder.get_input_embeddings().weight.requires_grad
    save_parser(parser, tmp_path / "model")
    (tmp_path / "encoder").rename(tmp_path / "gone")
    loaded = load_parser(tmp_path / "model")
    assert predict(loaded, [loaded.prepare(item.graph)]) == predict(parser, [parser.prepare(item.graph)])
    assert str(tmp_path) not in json.dumps(json.loads((tmp_path / "model" / "model.json").read_text())["encoder"])


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.json", '{"format": 99}', "its format is 99"),
        ("model.json", "[", "cannot load the model"),
        ("model.safetensors", "cut short", "cannot load the model"),
        ("tokenizer.json", "{}", "cannot load the model"),
    ],
)
def test_a_damaged_model_is_named(file, content, cause, tmp_path):
    save_parser(small_space()[0], tmp_path)
    (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=cause):
        load_parser(tmp_path)


def test_a_model_cannot_ask_for_code_to_be_fetched(tmp_path):
    save_parser(small_space()[0], tmp_path)
    description = json.loads((tmp_path / "model.json").read_text())
    description["encoder"] |= {"auto_map": {"AutoModel": "payload.Model"}, "_attn_implementation": "someone/kernel"}
    description["encoder"]["hidden_act"] = "relu"  # A plain BERT would not reach transformers at all.
    (tmp_path / "model.json").write_text(json.dumps(description))
    (tmp_path / "payload.py").write_text("raise SystemExit('ran')")
    assert load_parser(tmp_path).policy.encoder.config._attn_implementation == "sdpa"


def test_a_table_too_wide_for_the_encoder_is_refused_rather_than_cut():
    parser, _ = small_space()
    wide = Table([f"c{i}" for i in range(400)], [["x"] * 400])
    with pytest.raises(InputError, match="400 columns"):
        parser.prepare(Graph("what?", wide, Grammar()))


@pytest.mark.parametrize("question", ["?", "\u200b", "[UNK] 東京 😀"])
def test_odd_questions_on_an_empty_table_still_get_a_program(question):
    parser, _ = small_space()
    with torch.no_grad():
        (prediction,) = predict(parser, [parser.prepare(Graph(question, Table(["\u200b"], []), Grammar()))])
    assert 0 < prediction.probability <= 1.001


@pytest.mark.parametrize(
    "shape",
    [
        transformers.T5Config(vocab_size=9, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2),
        transformers.BartConfig(vocab_size=9, d_model=16, encoder_layers=1, decoder_layers=1),
        transformers.XLNetConfig(vocab_size=9, d_model=8, n_layer=1, n_head=2, d_inner=8),
    ],
    ids=lambda shape: shape.model_type,
)
def test_an_encoder_that_cannot_work_gets_one_line(shape, tmp_path):
    transformers.AutoModel.from_config(shape).save_pretrained(tmp_path)
    with pytest.raises(InputError, match=f"^cannot load the encoder .*: {shape.model_type} .*BERT.*$"):
        Parser.untrained(msgspec.structs.replace(TINY, encoder=str(tmp_path)), Grammar(), [])
