"""A parser: a policy, and the featurizer that makes its inputs."""

from collections.abc import Iterable
from typing import Any

import torch

from nlprog.encoding.inputs import Featurizer, Input
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.policy.config import PolicyConfig
from nlprog.policy.encoders import max_tokens, pretrained_encoder, scratch_encoder
from nlprog.policy.network import Policy
from nlprog.search.grammar import Grammar
from nlprog.search.linker import AnyGraph


class Parser:
    def __init__(self, config: PolicyConfig, grammar: Grammar, encoder: Any, vocabulary: Vocabulary) -> None:
        self.grammar = grammar
        """The moves that it knows. It is offered no others."""
        self.featurizer = Featurizer(
            grammar,
            vocabulary,
            cell_tokens=config.cell_tokens,
            max_tokens=max_tokens(encoder),
            plans=bool(config.extras.value_iteration),
        )
        self.policy = Policy(config, encoder, self.featurizer.layout.names)

    @classmethod
    def untrained(cls, config: PolicyConfig, grammar: Grammar, graphs: Iterable[AnyGraph]) -> "Parser":
        """One that is trained from scratch learns its vocabulary from `graphs`."""
        if config.encoder:
            encoder, tokenizer = pretrained_encoder(config)
            return cls(config, grammar, encoder, Vocabulary(tokenizer))
        vocabulary = Vocabulary.learn(graphs, config.scratch_min_tables)
        return cls(config, grammar, scratch_encoder(config, vocabulary.tokenizer.get_vocab_size()), vocabulary)

    def to(self, device: torch.device) -> "Parser":
        self.policy.to(device)
        return self

    def prepare(self, graph: AnyGraph) -> Input:
        return self.featurizer.prepare(graph)
