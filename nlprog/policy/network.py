"""The policy network: one encoder pass per question, then a distribution over the legal moves of any prefix.

The decoder keeps no state from step to step. It reads a prefix as a bag of moves, so a whole trie is one batch.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from executors.operators import OPERATORS
from nlprog.architectures.extras import Extras, Notes
from nlprog.policy import features
from nlprog.policy.config import PolicyConfig
from nlprog.policy.device import send
from nlprog.policy.features import FAMILIES, FEATURE_COUNT, Options
from nlprog.policy.inputs import POOLS, TAG_SIZES, Input, Vocabulary
from nlprog.policy.layers import Attend, Grid, pad
from nlprog.policy.prefix import Prefix, Steps
from nlprog.policy.reranker import Candidate, Reranker, describe, result_tokens
from nlprog.search.graph import Graph

_PLACES = 4


class Reading(NamedTuple):
    """A batch of questions after the encoder."""

    states: Tensor
    """[questions, tokens, width]"""
    summary: Tensor
    """[questions, width]"""
    keys_values: list[Tensor]
    """Per decoder layer, [2, questions, heads, tokens, width / heads]"""
    mask: Tensor
    """[questions, 1, 1, tokens]"""
    parts: Tensor
    """[questions, parts, width]: a vector for each column as each family reads it, and two for each span."""
    move_parts: NDArray[np.int64]
    """Each move's fixed features, then FEATURE_COUNT plus the places in `parts` of its two columns and two spans."""
    move_bias: Tensor
    """[moves]: how well each move's operator, column and span suit each other."""
    first_move: NDArray[np.int64]
    """[questions]: where each question's moves begin."""
    notes: Notes
    """What the optional architectures keep about the batch."""


class Policy(nn.Module):
    def __init__(self, config: PolicyConfig, encoder: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.encoder, self.vocabulary = config, encoder, vocabulary
        # RoBERTa and its kin spend two positions on padding.
        self.max_tokens: int = getattr(encoder.config, "max_position_embeddings", 512) - 2
        width, words = config.width, encoder.get_input_embeddings()
        self.tags = nn.Embedding(sum(TAG_SIZES), words.embedding_dim)
        nn.init.normal_(self.tags.weight, std=0.002 if config.encoder else 0.02)
        self.narrow = (
            nn.Identity() if encoder.config.hidden_size == width else nn.Linear(encoder.config.hidden_size, width)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.column = nn.Sequential(nn.Linear(POOLS * width, width), nn.GELU())
        self.span = nn.Sequential(nn.Linear(POOLS * width, width), nn.GELU())
        self.column_parts = nn.Linear(width, FAMILIES * width)
        self.span_parts = nn.Linear(width, 2 * width)
        self.column_operators = nn.Linear(width, len(OPERATORS))
        self.span_operators = nn.Linear(width, len(OPERATORS))
        self.span_columns = nn.Linear(width, width)
        self.features = nn.Parameter(0.3 * torch.randn(FEATURE_COUNT, width))
        self.feature_bias = nn.Parameter(torch.zeros(FEATURE_COUNT))
        self.history = nn.Linear(2 * width, width)
        self.layers = cast(list[Attend], nn.ModuleList(Attend(width) for _ in range(config.decoder_layers)))
        self.norm = nn.LayerNorm(width)
        self.reranker = Reranker(width, words.embedding_dim, config.dropout)
        self.extras = Extras(config.extras, width)

    @property
    def device(self) -> torch.device:
        return self.features.device

    def prepare(self, graph: Graph) -> Input:
        return Input(graph, self.vocabulary, self.config.cell_tokens, self.max_tokens)

    def read(self, inputs: Sequence[Input]) -> Reading:
        mask = self._tensor(pad([np.ones(len(item.tokens), bool) for item in inputs]))
        tokens, tags = (
            self._tensor(pad([getattr(item, name) for item in inputs])).long() for name in ("tokens", "tags")
        )
        tag_counts = torch.zeros(*tokens.shape, sum(TAG_SIZES), device=self.device).scatter_(2, tags, 1.0)
        embedded = self.encoder.get_input_embeddings()(tokens) + tag_counts @ self.tags.weight
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        states = self.extras.refine(self.dropout(self.narrow(states)), inputs)

        columns = self.column(self._pool([item.column_pools for item in inputs], states))
        spans = self.span(self._pool([item.span_pools for item in inputs], states))
        parts = torch.cat([self.column_parts(columns).flatten(1), self.span_parts(spans).flatten(1)], 1)

        sizes = np.array([len(item.features.fixed) for item in inputs])
        fixed = np.concatenate([item.features.fixed for item in inputs]).astype(np.int64)
        operator, family, column, other_column, span, other_span = fixed[:, : features.FIXED_FEATURES].T
        first_span = FAMILIES * columns.shape[1]
        places = np.stack(
            [
                FAMILIES * column + family,
                FAMILIES * other_column + features.SECOND_COLUMN,
                first_span + 2 * span,
                first_span + 2 * other_span + 1,
            ],
            1,
        )
        owner = np.repeat(np.arange(len(inputs)), sizes)
        pairings = self.span_columns(spans) @ columns.mT * self.config.width**-0.5
        move_bias = (
            self._look_up(self.column_operators(columns), owner, column, operator)
            + self._look_up(self.span_operators(spans), owner, span, operator)
            + self._look_up(pairings, owner, span, column)
        )
        summary = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        summary = self.extras.summarize(summary, columns[:, 1:], inputs)
        states, mask, notes = self.extras.review(states, mask, summary)
        reading = Reading(
            states=states,
            summary=summary,
            keys_values=[layer.project(states) for layer in self.layers],
            mask=mask[:, None, None],
            parts=parts.unflatten(1, (-1, self.config.width)),
            move_parts=np.concatenate([fixed[:, features.FIXED_FEATURES :], FEATURE_COUNT + places], 1),
            move_bias=move_bias,
            first_move=sizes.cumsum() - sizes,
            notes=notes,
        )
        return reading._replace(notes=self.extras.plan(notes, summary, inputs, partial(self._score, reading)))

    def forward(self, reading: Reading, owners: NDArray[np.int64], prefixes: Sequence[Prefix]) -> Tensor:
        """[prefixes, slots]: the log-probability of each option, padded with -inf. `owners` must be ascending."""
        grid = Grid(owners, len(reading.summary), self.device)
        states = self._history(reading, owners, [prefix.taken for prefix in prefixes])
        for layer, keys_values in zip(self.layers, reading.keys_values, strict=True):
            states = layer(states, grid, keys_values, reading.mask)
        states = self.norm(states) * self.config.width**-0.5
        scores, node = self._score(reading, states, owners, [prefix.options for prefix in prefixes], grid)
        scores = self.extras.look_ahead(scores, reading.notes, owners, prefixes)
        return Grid(node, len(prefixes), self.device).spread(scores, -torch.inf).log_softmax(1)

    def rerank(self, reading: Reading, inputs: Sequence[Input], beams: Sequence[Sequence[Candidate]]) -> Tensor:
        """[questions, candidates]: each beam's log-probabilities with the reranker's corrections, padded with -inf."""
        candidates = [candidate for beam in beams for candidate in beam]
        owners = np.repeat(np.arange(len(beams)), list(map(len, beams)))
        grid = Grid(owners, len(beams), self.device)
        if not torch.is_grad_enabled() and self.reranker.is_silent:
            return grid.spread(self._tensor([candidate.log_prob for candidate in candidates]), -torch.inf)
        with torch.no_grad():
            programs = self._history(reading, owners, [candidate.taken for candidate in candidates])
            tokens, real = map(self._tensor, result_tokens(beams, self.vocabulary))
            results = (self.encoder.get_input_embeddings()(tokens) * real[..., None]).sum(1)
        ids = self._tensor(np.concatenate([describe(i.graph, beam) for i, beam in zip(inputs, beams, strict=True)]))
        corrections = self.reranker(grid, reading.states.detach(), reading.mask, programs, results, ids)
        return grid.spread(corrections + self._tensor([c.log_prob for c in candidates]), -torch.inf)

    def _score(
        self, reading: Reading, states: Tensor, owners: NDArray[np.int64], options: Sequence[Options], grid: Grid
    ) -> tuple[Tensor, NDArray[np.int64]]:
        """The score of every option from each of `states`, in one flat list, and the state that each is from."""
        part_scores = torch.cat(
            [states @ self.features.T + self.feature_bias, grid.gather(grid.spread(states) @ reading.parts.mT)], 1
        ).float()
        node = np.repeat(np.arange(len(options)), [len(own.moves) for own in options])
        moves = np.concatenate([own.moves for own in options]) + reading.first_move[owners][node]
        parts = np.concatenate([reading.move_parts[moves], np.concatenate([own.features for own in options])], 1)
        parts += node[:, None] * part_scores.shape[1]
        scores = part_scores.flatten().gather(0, self._tensor(parts.ravel())).view(parts.shape).sum(1)
        return scores + reading.move_bias.gather(0, self._tensor(moves)), node

    def _history(self, reading: Reading, owners: NDArray[np.int64], prefixes: Sequence[Steps]) -> Tensor:
        """[prefixes, width]: the question, the sum of the last step's parts, and that of the earlier steps', mixed."""
        steps = [(2 * i + (step is taken[-1]), *step) for i, taken in enumerate(prefixes) for step in taken]
        bags = self.features.new_zeros(2 * len(prefixes), self.config.width)
        if steps:
            taken = np.array(steps)
            owner = owners[taken[:, 0] // 2]
            parts = reading.move_parts[reading.first_move[owner] + taken[:, 1]]
            shared = np.concatenate([parts[:, :-_PLACES], taken[:, 2:]], 1)
            own = parts[:, -_PLACES:] - FEATURE_COUNT + owner[:, None] * reading.parts.shape[1]
            vectors = _sum_rows(self.features, self._tensor(shared)) + _sum_rows(reading.parts, self._tensor(own))
            bags = bags.index_add(0, self._tensor(taken[:, 0]), vectors)
        history: Tensor = self.history(bags.view(len(prefixes), -1))
        return history + reading.summary.index_select(0, self._tensor(owners))

    def _pool(self, pools: list[NDArray[np.bool_]], states: Tensor) -> Tensor:
        """[questions, 1 + items, POOLS * width]: the mean state in each pool. Item 0 stands for none."""
        weights = functional.pad(self._tensor(pad(pools)).float(), (0, 0, 0, 0, 1, 0))
        weights = weights / weights.sum(3, keepdim=True).clamp(min=1)
        return (weights.flatten(1, 2) @ states).view(*weights.shape[:2], -1)

    def _look_up(self, scores: Tensor, *indices: NDArray[np.int64]) -> Tensor:
        return scores.flatten().float().gather(0, self._tensor(np.ravel_multi_index(indices, scores.shape)))

    def _tensor(self, array: Any) -> Tensor:
        return send(array, self.device)


def _sum_rows(vectors: Tensor, rows: Tensor) -> Tensor:
    return vectors.flatten(0, -2).index_select(0, rows.flatten()).view(*rows.shape, -1).sum(1)
