"""Pieces that the policy and the reranker share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nlprog.encoding.batch import Integers
from nlprog.policy.config import HEADS
from nlprog.policy.device import send


class Grid:
    """Moves rows between a flat list, grouped by question, and a padded [questions, rows] layout."""

    def __init__(self, owners: Integers, questions: int, device: torch.device) -> None:
        ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
        self.shape = (questions, int(ranks.max(initial=0)) + 1)
        self.cells = send(owners * self.shape[1] + ranks, device)

    def spread(self, flat: Tensor, padding: float = 0.0) -> Tensor:
        padded = flat.new_full((self.shape[0] * self.shape[1], *flat.shape[1:]), padding)
        return torch.unflatten(padded.index_copy(0, self.cells, flat), 0, self.shape)

    def gather(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.cells)


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """On a CPU, the fused kernel's backward pass is four times as fast in float32 as in bfloat16."""
    if not (queries.is_cpu and queries.requires_grad):
        return functional.scaled_dot_product_attention(queries, keys, values, mask)
    with torch.autocast("cpu", enabled=False):
        return functional.scaled_dot_product_attention(queries.float(), keys.float(), values.float(), mask)


class Attend(nn.Module):
    """A decoder layer: prefixes attend to their own question's tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.keys_values = nn.Linear(width, 2 * width)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.out = nn.Linear(width, width)
        self.feed = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def project(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """[questions, heads, tokens, width / heads]: keys and values, which every pass over a batch shares."""
        keys, values = self.keys_values(tokens).unflatten(2, (2, HEADS, -1)).permute(2, 0, 3, 1, 4)
        return keys, values

    def forward(self, states: Tensor, grid: Grid, keys_values: tuple[Tensor, Tensor], mask: Tensor) -> Tensor:
        queries = grid.spread(self.query(states)).unflatten(2, (HEADS, -1)).transpose(1, 2)
        attended = attention(queries, *keys_values, mask)
        states = states + self.out(grid.gather(attended.transpose(1, 2).flatten(2)))
        fed: Tensor = states + self.feed(states)
        return fed
