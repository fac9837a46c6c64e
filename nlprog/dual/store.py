"""The question models in a model's folder."""

import json
from pathlib import Path
from typing import Any

import msgspec

from executors.errors import InputError
from nlprog.dual.models import QuestionModels
from nlprog.dual.prior import Prior
from nlprog.dual.words import Lexicon
from nlprog.search.grammar import Grammar
from nlprog.storage.damage import check_format, loading
from nlprog.storage.models import model_folder
from nlprog.storage.names import Renaming
from nlprog.storage.upgrades import upgrade_generator
from nlprog.storage.weights import load_weights, save_weights
from nlprog.support.files import write_atomically
from nlprog.training.dual_config import DualConfig

FORMAT = 2
_NAMED_WEIGHTS = {"generator.tags": "tags", "language_model.tags": "tags"}


def save_question_models(models: QuestionModels, folder: Path, *, quantize: bool = False) -> None:
    save_weights(models, folder / "generator.safetensors", quantize=quantize)
    write_atomically(folder / "generator.json", json.dumps({"format": FORMAT, **describe_models(models)}).encode())


def load_question_models(folder: Path, grammar: Grammar) -> QuestionModels | None:
    """None for a model that was trained without the loop. `grammar` is that of the folder's parser."""
    if not (folder / "generator.json").is_file():
        return None
    with loading(f"the generator in {folder}"):
        description = json.loads((folder / "generator.json").read_bytes())
        check_format(description["format"], FORMAT)
        description = upgrade_generator(description)
        models = build_models(description, grammar)
        models.load_state_dict(renaming_for(models, description)(load_weights(folder / "generator.safetensors")))
    return models.eval()


def require_question_models(model: Path, grammar: Grammar) -> QuestionModels:
    models = load_question_models(model_folder(model), grammar)
    if models is None:
        raise InputError(f"{model} has no question generator: train it with --dual")
    return models


def describe_models(models: QuestionModels) -> dict[str, Any]:
    """All but their weights."""
    return {
        "dual": msgspec.to_builtins(models.config),
        "words": models.lexicon.words,
        "prior": dict(models.prior.counts),
        "layout": models.row_names,
    }


def build_models(description: dict[str, Any], grammar: Grammar) -> QuestionModels:
    """Models that await their weights."""
    config, counts = (
        msgspec.convert(description["dual"], DualConfig),
        msgspec.convert(description["prior"], dict[str, int]),
    )
    return QuestionModels(config, Lexicon(description["words"], grammar), Prior(grammar, counts))


def renaming_for(models: QuestionModels, description: dict[str, Any]) -> Renaming:
    return Renaming(_NAMED_WEIGHTS, description["layout"], models.row_names)
