"""The policy network: one encoder pass per question, then a distribution over the legal moves of any prefix.

The decoder keeps no state from step to step. It reads a prefix as a bag of moves, so a whole trie is one batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from executors.operators import OPERATORS
from nlprog.policy import features
from nlprog.policy.config import HEADS, PolicyConfig
from nlprog.policy.features import FAMILIES, FEATURE_COUNT
from nlprog.policy.inputs import POOLS, TAG_SIZES, Input, Vocabulary
from nlprog.policy.prefix import Prefix
from nlprog.search.graph import Graph


class Reading(NamedTuple):
    """A batch of questions after the encoder."""

    summary: Tensor
    """[questions, width]"""
    keys_values: list[Tensor]
    """Per decoder layer, [2, questions, heads, tokens, width / heads]"""
    mask: Tensor
    """[questions, 1, 1, tokens]"""
    parts: Tensor
    """[questions, parts, width]: a vector for each column as each family reads it, and two for each span."""
    move_parts: NDArray[np.int64]
    """[moves, 7]: each move's fixed features, then FEATURE_COUNT plus the places of its column and spans in `parts`."""
    move_bias: Tensor
    """[moves]: how well each move's operator, column and span suit each other."""
    first_move: NDArray[np.int64]
    """[questions]: where each question's moves begin."""


class Attend(nn.Module):
    """A decoder layer: prefixes attend to their own question's tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.keys_values = nn.Linear(width, 2 * width)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.out = nn.Linear(width, width)
        self.feed = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, states: Tensor, grid: "Grid", keys_values: Tensor, mask: Tensor) -> Tensor:
        queries = grid.spread(self.query(states)).unflatten(2, (HEADS, -1)).transpose(1, 2)
        attended = functional.scaled_dot_product_attention(queries, *keys_values, attn_mask=mask)
        states = states + self.out(grid.gather(attended.transpose(1, 2).flatten(2)))
        fed: Tensor = self.feed(states)
        return states + fed


class Grid:
    """Moves rows between a flat list, grouped by question, and a padded [questions, rows] layout."""

    def __init__(self, owners: NDArray[np.int64], questions: int, device: torch.device) -> None:
        ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
        self.shape = (questions, int(ranks.max(initial=0)) + 1)
        self.cells = torch.as_tensor(owners * self.shape[1] + ranks, device=device)

    def spread(self, flat: Tensor, padding: float = 0.0) -> Tensor:
        padded = flat.new_full((self.shape[0] * self.shape[1], *flat.shape[1:]), padding)
        return padded.index_copy(0, self.cells, flat).unflatten(0, self.shape)

    def gather(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.cells)


class Policy(nn.Module):
    def __init__(self, config: PolicyConfig, encoder: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.encoder, self.vocabulary = config, encoder, vocabulary
        # RoBERTa and its kin spend two positions on padding.
        self.max_tokens: int = getattr(encoder.config, "max_position_embeddings", 512) - 2
        width, words = config.width, encoder.get_input_embeddings()
        self.tags = nn.Embedding(sum(TAG_SIZES), words.embedding_dim)
        nn.init.normal_(self.tags.weight, std=0.002 if config.encoder else 0.02)
        self.narrow = nn.Identity() if encoder.config.hidden_size == width else nn.Linear(encoder.config.hidden_size, width)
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
        self.layers = nn.ModuleList(Attend(width) for _ in range(config.decoder_layers))
        self.norm = nn.LayerNorm(width)

    @property
    def device(self) -> torch.device:
        return self.features.device

    def prepare(self, graph: Graph) -> Input:
        return Input(graph, self.vocabulary, self.config.cell_tokens, self.max_tokens)

    def read(self, inputs: Sequence[Input]) -> Reading:
        mask = self._tensor(_pad([np.ones(len(item.tokens), bool) for item in inputs]))
        tokens, tags = (self._tensor(_pad([getattr(item, name) for item in inputs])).long() for name in ("tokens", "tags"))
        tag_counts = torch.zeros(*tokens.shape, sum(TAG_SIZES), device=self.device).scatter_(2, tags, 1.0)
        embedded = self.encoder.get_input_embeddings()(tokens) + tag_counts @ self.tags.weight
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        states = self.dropout(self.narrow(states))

        columns = self.column(self._pool([item.column_pools for item in inputs], states))
        spans = self.span(self._pool([item.span_pools for item in inputs], states))
        parts = torch.cat([self.column_parts(columns).flatten(1), self.span_parts(spans).flatten(1)], 1)

        sizes = np.array([len(item.features.fixed) for item in inputs])
        fixed = np.concatenate([item.features.fixed for item in inputs]).astype(np.int64)
        operator, family, column, span, other_span = fixed[:, : features.FIXED_FEATURES].T
        first_span = FAMILIES * columns.shape[1]
        places = np.stack([FAMILIES * column + family, first_span + 2 * span, first_span + 2 * other_span + 1], 1)
        owner = np.repeat(np.arange(len(inputs)), sizes)
        pairings = self.span_columns(spans) @ columns.mT * self.config.width**-0.5
        move_bias = (
            self._look_up(self.column_operators(columns), owner, column, operator)
            + self._look_up(self.span_operators(spans), owner, span, operator)
            + self._look_up(pairings, owner, span, column)
        )
        return Reading(
            summary=(states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True),
            keys_values=[
                layer.keys_values(states).unflatten(2, (2, HEADS, -1)).permute(2, 0, 3, 1, 4) for layer in self.layers
            ],
            mask=mask[:, None, None],
            parts=parts.unflatten(1, (-1, self.config.width)),
            move_parts=np.concatenate([fixed[:, features.FIXED_FEATURES :], FEATURE_COUNT + places], 1),
            move_bias=move_bias,
            first_move=sizes.cumsum() - sizes,
        )

    def forward(self, reading: Reading, owners: NDArray[np.int64], prefixes: Sequence[Prefix]) -> Tensor:
        """[prefixes, slots]: the log-probability of each option, padded with -inf. `owners` must be ascending."""
        grid = Grid(owners, len(reading.summary), self.device)
        states = reading.summary.index_select(0, self._tensor(owners)) + self._history(reading, owners, prefixes)
        for layer, keys_values in zip(self.layers, reading.keys_values, strict=True):
            states = layer(states, grid, keys_values, reading.mask)
        states = self.norm(states) * self.config.width**-0.5
        part_scores = torch.cat(
            [states @ self.features.T + self.feature_bias, grid.gather(grid.spread(states) @ reading.parts.mT)], 1
        ).float()

        sizes = np.array([len(prefix.options.moves) for prefix in prefixes])
        node = np.repeat(np.arange(len(prefixes)), sizes)
        moves = np.concatenate([prefix.options.moves for prefix in prefixes]) + reading.first_move[owners][node]
        parts = np.concatenate([reading.move_parts[moves], np.concatenate([p.options.features for p in prefixes])], 1)
        parts += node[:, None] * part_scores.shape[1]
        scores = part_scores.flatten().gather(0, self._tensor(parts.ravel())).view(parts.shape).sum(1)
        scores = scores + reading.move_bias.gather(0, self._tensor(moves))
        return Grid(node, len(prefixes), self.device).spread(scores, -torch.inf).log_softmax(1)

    def _history(self, reading: Reading, owners: NDArray[np.int64], prefixes: Sequence[Prefix]) -> Tensor:
        """[prefixes, width]: the sum of the parts of each prefix's last step, mixed with that of its earlier ones."""
        steps = [
            (2 * i + (step is prefix.taken[-1]), *step) for i, prefix in enumerate(prefixes) for step in prefix.taken
        ]
        bags = self.features.new_zeros(2 * len(prefixes), self.config.width)
        if steps:
            taken = np.array(steps)
            owner = owners[taken[:, 0] // 2]
            parts = reading.move_parts[reading.first_move[owner] + taken[:, 1]]
            shared = np.concatenate([parts[:, :-3], taken[:, 2:]], 1)
            own = parts[:, -3:] - FEATURE_COUNT + owner[:, None] * reading.parts.shape[1]
            vectors = _sum_rows(self.features, self._tensor(shared)) + _sum_rows(reading.parts, self._tensor(own))
            bags = bags.index_add(0, self._tensor(taken[:, 0]), vectors)
        history: Tensor = self.history(bags.view(len(prefixes), -1))
        return history

    def _pool(self, pools: list[NDArray[np.bool_]], states: Tensor) -> Tensor:
        """[questions, 1 + items, POOLS * width]: the mean state in each pool. Item 0 stands for none."""
        weights = functional.pad(self._tensor(_pad(pools)).float(), (0, 0, 0, 0, 1, 0))
        weights = weights / weights.sum(3, keepdim=True).clamp(min=1)
        return (weights.flatten(1, 2) @ states).view(*weights.shape[:2], -1)

    def _look_up(self, scores: Tensor, *indices: NDArray[np.int64]) -> Tensor:
        return scores.flatten().float().gather(0, self._tensor(np.ravel_multi_index(indices, scores.shape)))

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)


def _sum_rows(vectors: Tensor, rows: Tensor) -> Tensor:
    return vectors.flatten(0, -2).index_select(0, rows.flatten()).unflatten(0, rows.shape).sum(1)


def _pad(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """Stack arrays of different shapes, with zeros after each."""
    padded = np.zeros((len(arrays), *map(max, zip(*(array.shape for array in arrays), strict=True))), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return padded
