"""The policy's settings, apart from the network so that reading a config does not import torch."""

from typing import Annotated

from msgspec import Meta

from nlprog.policy.extras.config import ArchitectureConfig
from nlprog.support.settings import Count, Settings, Share

HEADS = 4


class PolicyConfig(Settings, frozen=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face encoder or a local folder; "" trains an encoder and its vocabulary from scratch."""
    scratch_layers: Annotated[int, Meta(ge=1, le=48)] = 2
    scratch_min_tables: Count = 3
    """A from-scratch vocabulary keeps the words that are used about at least this many tables."""
    width: Annotated[int, Meta(ge=HEADS, le=4096, multiple_of=HEADS)] = 192
    """Of the decoder, and of a from-scratch encoder."""
    decoder_layers: Annotated[int, Meta(ge=1, le=48)] = 2
    cell_tokens: Annotated[int, Meta(ge=0)] = 2
    """How much of one cell per column the encoder reads."""
    dropout: Share = 0.1
    beam: Count = 8
    extras: ArchitectureConfig = ArchitectureConfig()
