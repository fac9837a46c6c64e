"""A model's folder. It is safetensors and JSON, so loading it runs no code."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer

from executors.errors import InputError
from nlprog.decoding.calibration import Calibration, Evidence
from nlprog.decoding.parser import Parser
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.policy.config import PolicyConfig
from nlprog.policy.encoders import empty_encoder
from nlprog.policy.network import NAMED_WEIGHTS
from nlprog.search.grammar import Grammar
from nlprog.storage.damage import check_format, loading
from nlprog.storage.names import Renaming, StoredGrammar, require
from nlprog.storage.upgrades import upgrade_calibration, upgrade_model
from nlprog.storage.weights import load_weights, save_weights
from nlprog.support.files import write_atomically
from nlprog.support.resources import PACKAGED, PACKAGED_MODEL

FORMAT = 3
CALIBRATION_FORMAT = 2


def model_folder(path: Path) -> Path:
    """A model's own folder, or that of a run's best model. The word "packaged" stands for nlprog's own."""
    if str(path) == PACKAGED and not any(path.glob("**/model.json")):
        return PACKAGED_MODEL
    folder = path / "model" if (path / "model").is_dir() else path
    if not (folder / "model.json").is_file():
        raise InputError(f"{path} is not a model folder, or a run that has saved one")
    return folder


def save_parser(parser: Parser, folder: Path, *, quantize: bool = False) -> None:
    description = {"format": FORMAT, **describe_network(parser), **describe_language(parser)}
    folder.mkdir(exist_ok=True)
    save_weights(parser.policy, folder / "model.safetensors", quantize=quantize)
    write_atomically(folder / "tokenizer.json", description.pop("tokenizer").encode())
    write_atomically(folder / "model.json", json.dumps(description, indent=1).encode())


def load_parser(path: Path, to_learn: Grammar | None = None, *, steps_only: bool = False) -> Parser:
    """With `to_learn`, the parser also gets rows of zeros for whatever that grammar has and its own lacks.

    With `steps_only`, a model that writes both steps and sketches forgets its sketches.
    """
    folder = model_folder(path)
    with loading(f"the model in {folder}"):
        description = json.loads((folder / "model.json").read_bytes())
        check_format(description["format"], FORMAT)
        description = upgrade_model(description) | {"tokenizer": (folder / "tokenizer.json").read_text("utf-8")}
        grammar = grammar_in(description)
        if forgets := steps_only and bool(grammar.operators and grammar.actions):
            grammar = replace(grammar, actions=())
        parser = build_parser(description, grammar.including(to_learn) if to_learn else grammar)
        renaming = Renaming(NAMED_WEIGHTS, description["layout"], parser.policy.row_names, may_drop=forgets)
        parser.policy.load_state_dict(renaming(load_weights(folder / "model.safetensors")))
    parser.policy.eval()
    return parser


def describe_network(parser: Parser) -> dict[str, Any]:
    """What `build_parser` takes."""
    shape = parser.policy.encoder.config.to_dict()
    return {
        "policy": msgspec.to_builtins(parser.policy.config),
        "encoder": {key: value for key, value in shape.items() if not key.startswith("_")},
        "tokenizer": parser.featurizer.vocabulary.tokenizer.to_str(),
    }


def describe_language(parser: Parser) -> dict[str, Any]:
    return {"grammar": msgspec.to_builtins(StoredGrammar.of(parser.grammar)), "layout": parser.policy.row_names}


def grammar_in(description: dict[str, Any]) -> Grammar:
    return msgspec.convert(description["grammar"], StoredGrammar).resolve()


def build_parser(network: dict[str, Any], grammar: Grammar) -> Parser:
    """A parser that awaits its weights."""
    config = msgspec.convert(network["policy"], PolicyConfig)
    encoder, tokenizer = (
        empty_encoder(network["encoder"], config),
        Tokenizer.from_str(network["tokenizer"]),
    )
    words, rows = tokenizer.get_vocab_size(), encoder.get_input_embeddings().num_embeddings
    # A pretrained encoder may have spare rows.
    if words > rows or (words < rows and not config.encoder) or not words:
        raise InputError(f"its tokenizer has {words:,} words, but its encoder has {rows:,}")
    vocabulary = Vocabulary(tokenizer)
    vocabulary.pieces("\N{SNOWMAN}")  # A tokenizer that cannot take an unknown word fails here, and not on a question.
    return Parser(config, grammar, encoder, vocabulary)


def save_calibration(calibration: Calibration, folder: Path) -> None:
    stored = {
        "format": CALIBRATION_FORMAT,
        "weights": calibration.weights._asdict(),
        "questions": calibration.questions,
    }
    write_atomically(folder / "calibration.json", json.dumps(stored).encode())


def load_calibration(folder: Path) -> Calibration:
    """A model without one gets a calibration that changes nothing."""
    if not (path := folder / "calibration.json").exists():
        return Calibration()
    with loading(f"the calibration in {folder}"):
        stored = msgspec.json.decode(path.read_bytes())
        check_format(stored["format"], CALIBRATION_FORMAT)
        weights = msgspec.convert(upgrade_calibration(stored)["weights"], dict[str, float])
        require("kind of evidence", weights, Evidence._fields)
        return Calibration(Evidence(**weights), int(stored["questions"]))
