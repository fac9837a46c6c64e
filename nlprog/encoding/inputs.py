"""A linked question, made ready for one model."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from nlprog.encoding.layout import Layout
from nlprog.encoding.move_features import MoveFeatures
from nlprog.encoding.relational.features import SketchFeatures
from nlprog.encoding.relational.tokens import SchemaWriter
from nlprog.encoding.state_map import StateMap, draw_map
from nlprog.encoding.tokens import Tokens, TokenWriter
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.search.grammar import Grammar
from nlprog.search.linker import AnyGraph
from nlprog.search.relational.graph import SketchGraph
from nlprog.support.files import digest


class Input(NamedTuple):
    """Everything that a policy needs to know about one question. It holds no answer."""

    graph: AnyGraph
    features: MoveFeatures | SketchFeatures
    tokens: Tokens
    state_map: StateMap | None
    """For a policy that plans by value iteration."""


class Featurizer:
    """The half of a model that is not a network: its grammar, its vocabulary and its layout."""

    def __init__(
        self, grammar: Grammar, vocabulary: Vocabulary, *, cell_tokens: int, max_tokens: int, plans: bool
    ) -> None:
        self.grammar, self.vocabulary, self.layout = grammar, vocabulary, Layout(grammar.operators, grammar.actions)
        self._cell_tokens, self._max_tokens, self._plans = cell_tokens, max_tokens, plans

    @cached_property
    def key(self) -> Hashable:
        """Featurizers with equal keys make equal inputs."""
        words = digest([self.vocabulary.tokenizer.to_str()])
        return self.grammar, words, self._cell_tokens, self._max_tokens, self._plans

    def prepare(self, graph: AnyGraph) -> Input:
        """The graph's grammar must be within this one's."""
        if isinstance(graph, SketchGraph):
            choices = SketchFeatures(graph, self.layout)
            tokens = SchemaWriter(graph, choices.spans, self.vocabulary, self.layout).write(self._max_tokens)
            return Input(graph, choices, tokens, None)
        features = MoveFeatures(graph, self.layout)
        writer = TokenWriter(graph, features.spans, self.vocabulary, self.layout.tags)
        state_map = draw_map(features) if self._plans else None
        return Input(graph, features, writer.write(self._cell_tokens, self._max_tokens), state_map)
