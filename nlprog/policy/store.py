"""Making, saving and loading a policy. A saved model is safetensors and JSON, so loading it runs no code."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import torch
from tokenizers import Tokenizer

from executors.errors import InputError
from executors.operators import OPERATORS
from nlprog.files import write_atomically
from nlprog.policy.bert import Bert, is_plain_bert
from nlprog.policy.config import HEADS, PolicyConfig
from nlprog.policy.features import FEATURE_SIZES
from nlprog.policy.inputs import Vocabulary
from nlprog.policy.network import Policy
from nlprog.policy.weights import load_weights, reading_model, save_weights
from nlprog.resources import PACKAGED, PACKAGED_MODEL
from nlprog.search.graph import Graph

FORMAT = 2
"""2 added optional architectures and 8-bit weights to 1, which it reads as it is."""


def new_policy(config: PolicyConfig, graphs: Iterable[Graph]) -> Policy:
    """An untrained policy. A from-scratch one learns its vocabulary from `graphs`."""
    import transformers

    if not config.encoder:
        vocabulary = Vocabulary.learn(graphs, config.scratch_min_tables)
        shape = transformers.BertConfig(
            vocab_size=vocabulary.tokenizer.get_vocab_size(),
            hidden_size=config.width,
            intermediate_size=2 * config.width,
            num_hidden_layers=config.scratch_layers,
            num_attention_heads=HEADS,
            pad_token_id=None,
        )
        return _assemble(config, transformers.AutoModel.from_config(_with_dropout(shape, config)), vocabulary)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        shape = _with_dropout(transformers.AutoConfig.from_pretrained(config.encoder, trust_remote_code=False), config)
        encoder = transformers.AutoModel.from_pretrained(
            config.encoder, config=shape, dtype=torch.float32, trust_remote_code=False
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(config.encoder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot load the encoder {config.encoder!r} (--config small needs none): {cause}") from None
    return _assemble(config, encoder, Vocabulary(tokenizer.backend_tokenizer))


def save_policy(policy: Policy, folder: Path, *, quantize: bool = False) -> None:
    description = {
        "format": FORMAT,
        "policy": msgspec.to_builtins(policy.config),
        "encoder": {key: value for key, value in policy.encoder.config.to_dict().items() if not key.startswith("_")},
        "operators": list(OPERATORS),
        "features": FEATURE_SIZES,
    }
    folder.mkdir(exist_ok=True)
    save_weights(policy, folder / "model.safetensors", quantize=quantize)
    write_atomically(folder / "tokenizer.json", policy.vocabulary.tokenizer.to_str().encode())
    write_atomically(folder / "model.json", json.dumps(description, indent=1).encode())


def model_folder(path: Path) -> Path:
    """A model's own folder, or that of a run's best model. The word "packaged" stands for nlprog's own."""
    if str(path) == PACKAGED and not any(path.glob("**/model.json")):
        return PACKAGED_MODEL
    folder = path / "model" if (path / "model").is_dir() else path
    if not (folder / "model.json").is_file():
        raise InputError(f"{path} is not a model folder, or a run that has saved one")
    return folder


def load_policy(path: Path) -> Policy:
    folder = model_folder(path)
    with reading_model(folder):
        description = json.loads((folder / "model.json").read_bytes())
        if description["format"] not in (1, FORMAT):
            raise InputError(f"its format is {description['format']}, and this nlprog reads {FORMAT}; upgrade nlprog")
        policy = _assemble(
            msgspec.convert(description["policy"], PolicyConfig),
            _empty_encoder(description["encoder"]),
            Vocabulary(Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())),
        )
        load_weights(policy, folder / "model.safetensors")
    return policy.eval()


def _empty_encoder(shape: dict[str, Any]) -> Any:
    if is_plain_bert(shape):
        return Bert(shape)
    import transformers

    config = transformers.AutoConfig.for_model(**shape)
    return transformers.AutoModel.from_config(config, trust_remote_code=False, attn_implementation=None)


def _with_dropout(shape: Any, config: PolicyConfig) -> Any:
    # Dropout on attention weights rules out the fused attention kernel on a CPU, which costs a sixth of the speed.
    shape.hidden_dropout_prob, shape.attention_probs_dropout_prob = config.dropout, 0.0
    return shape


def _assemble(config: PolicyConfig, encoder: Any, vocabulary: Vocabulary) -> Policy:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    encoder.get_input_embeddings().requires_grad_(not config.encoder)
    return Policy(config, encoder, vocabulary)
