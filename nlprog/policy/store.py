"""Making, saving and loading a policy. A saved model is safetensors and JSON, so loading it runs no code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch
import transformers
from tokenizers import Tokenizer

from executors.errors import InputError
from executors.operators import OPERATORS
from nlprog.files import write_atomically
from nlprog.policy.config import HEADS, PolicyConfig
from nlprog.policy.features import FEATURE_SIZES
from nlprog.policy.inputs import Vocabulary
from nlprog.policy.network import Policy
from nlprog.search.graph import Graph

FORMAT = 1


def new_policy(config: PolicyConfig, graphs: Sequence[Graph]) -> Policy:
    """An untrained policy. A from-scratch one learns its vocabulary from `graphs`."""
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


def save_policy(policy: Policy, folder: Path) -> None:
    description = {
        "format": FORMAT,
        "policy": msgspec.to_builtins(policy.config),
        "encoder": {key: value for key, value in policy.encoder.config.to_dict().items() if not key.startswith("_")},
        "operators": list(OPERATORS),
        "features": FEATURE_SIZES,
    }
    weights = {name: tensor.cpu().contiguous() for name, tensor in policy.state_dict().items()}
    folder.mkdir(exist_ok=True)
    write_atomically(folder / "model.safetensors", safetensors.torch.save(weights))
    write_atomically(folder / "tokenizer.json", policy.vocabulary.tokenizer.to_str().encode())
    write_atomically(folder / "model.json", json.dumps(description, indent=1).encode())


def model_folder(path: Path) -> Path:
    """A model's own folder, or that of a run's best model."""
    folder = path / "model" if (path / "model").is_dir() else path
    if not (folder / "model.json").is_file():
        raise InputError(f"{path} is not a model folder, or a run that has saved one")
    return folder


def load_policy(path: Path) -> Policy:
    folder = model_folder(path)
    try:
        description = json.loads((folder / "model.json").read_bytes())
        if description["format"] != FORMAT:
            raise InputError(f"its format is {description['format']}, and this nlprog reads {FORMAT}; upgrade nlprog")
        shape = transformers.AutoConfig.for_model(**description["encoder"])
        policy = _assemble(
            msgspec.convert(description["policy"], PolicyConfig),
            transformers.AutoModel.from_config(shape, trust_remote_code=False, attn_implementation=None),
            Vocabulary(Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())),
        )
        policy.load_state_dict(safetensors.torch.load_file(folder / "model.safetensors"))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot load the model in {folder}: {str(error).splitlines()[0]}") from None
    return policy.eval()


def _with_dropout(shape: Any, config: PolicyConfig) -> Any:
    # Dropout on attention weights rules out the fused attention kernel on a CPU, which costs a sixth of the speed.
    shape.hidden_dropout_prob, shape.attention_probs_dropout_prob = config.dropout, 0.0
    return shape


def _assemble(config: PolicyConfig, encoder: Any, vocabulary: Vocabulary) -> Policy:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    encoder.get_input_embeddings().requires_grad_(not config.encoder)
    return Policy(config, encoder, vocabulary)
