"""The policy's encoder: from scratch, pretrained, or empty for stored weights. Transformers is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from tokenizers import Tokenizer

from executors.errors import InputError, first_line
from nlprog.policy.bert import Bert, is_plain_bert
from nlprog.policy.config import HEADS, PolicyConfig

_MIN_TOKENS = 16


def scratch_encoder(config: PolicyConfig, vocabulary_size: int) -> Any:
    import transformers

    shape = transformers.BertConfig(
        vocab_size=vocabulary_size,
        hidden_size=config.width,
        intermediate_size=2 * config.width,
        num_hidden_layers=config.scratch_layers,
        num_attention_heads=HEADS,
        pad_token_id=None,
    )
    return _adapted(transformers.AutoModel.from_config(_with_dropout(shape, config)), config)


def pretrained_encoder(config: PolicyConfig) -> tuple[Any, Tokenizer]:
    import transformers

    name = config.encoder
    try:
        with _quietly(transformers.logging):
            shape = _with_dropout(transformers.AutoConfig.from_pretrained(name, trust_remote_code=False), config)
            if shape.is_encoder_decoder:
                raise ValueError(f"{shape.model_type} has a decoder too; choose a plain encoder such as BERT")
            encoder = transformers.AutoModel.from_pretrained(
                name, config=shape, dtype=torch.float32, trust_remote_code=False
            )
            _try_out(encoder)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ValueError("it has no fast tokenizer")
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"cannot load the encoder {name!r} (--config small needs none): {first_line(error)}") from None
    return _adapted(encoder, config), tokenizer.backend_tokenizer


def empty_encoder(shape: dict[str, Any], config: PolicyConfig) -> Any:
    """A plain BERT is built without Transformers."""
    if is_plain_bert(shape):
        return _adapted(Bert(shape), config)
    import transformers

    described = transformers.AutoConfig.for_model(**shape)
    return _adapted(
        transformers.AutoModel.from_config(described, trust_remote_code=False, attn_implementation=None), config
    )


def max_tokens(encoder: Any) -> int:
    """RoBERTa and its kin spend two positions on padding."""
    return int(getattr(encoder.config, "max_position_embeddings", 512)) - 2


def _try_out(encoder: Any) -> None:
    """Call it as the policy will, so that one which cannot work is refused before the search and not after it."""
    try:
        with torch.no_grad():
            embedded = encoder.get_input_embeddings()(torch.zeros(1, _MIN_TOKENS, dtype=torch.long))
            output = encoder(inputs_embeds=embedded, attention_mask=torch.ones(1, _MIN_TOKENS, dtype=torch.bool))
        works = output.last_hidden_state.shape == (1, _MIN_TOKENS, encoder.config.hidden_size)
    except Exception:  # Each architecture fails in its own way.
        works = False
    if not works or max_tokens(encoder) < _MIN_TOKENS:
        raise ValueError(f"{encoder.config.model_type} does not read text as BERT does; choose an encoder of that kind")


@contextmanager
def _quietly(logging: Any) -> Iterator[None]:
    verbosity, shows_progress = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if shows_progress:
            logging.enable_progress_bar()


def _with_dropout(shape: Any, config: PolicyConfig) -> Any:
    # Dropout on attention weights rules out the fused attention kernel on a CPU, which costs a sixth of the speed.
    shape.hidden_dropout_prob, shape.attention_probs_dropout_prob = config.dropout, 0.0
    return shape


def _adapted(encoder: Any, config: PolicyConfig) -> Any:
    """Without its pooler and, if it is pretrained, with its word embeddings frozen."""
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    if not isinstance(encoder, Bert) and is_plain_bert(shape := encoder.config.to_dict()):
        weights = encoder.state_dict()
        with torch.device("meta"):
            encoder = Bert(shape)
        encoder.load_state_dict(weights, assign=True)
    encoder.get_input_embeddings().requires_grad_(not config.encoder)
    return encoder
