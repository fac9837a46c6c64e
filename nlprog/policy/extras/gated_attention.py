"""The gated-attention reader (Dhingra et al. 2016)."""

import torch
from torch import Tensor, nn


class GatedAttention(nn.Module):
    """In each hop, every header and cell token is multiplied by its own attention over the question.

    The paper puts a GRU between hops. Here a hop is a residual layer, which starts as the identity.
    """

    def __init__(self, width: int, hops: int) -> None:
        super().__init__()
        self.queries = nn.ModuleList(nn.Linear(width, width) for _ in range(hops))
        self.outputs = nn.Parameter(torch.zeros(hops, width, width))

    def forward(self, states: Tensor, in_question: Tensor) -> Tensor:
        """`states`: [questions, tokens, width]. `in_question`: [questions, the longest question's tokens]."""
        question = states[:, : in_question.shape[1]]
        in_table = ~nn.functional.pad(in_question, (0, states.shape[1] - in_question.shape[1]))
        for query, output in zip(self.queries, self.outputs, strict=True):
            gates = nn.functional.scaled_dot_product_attention(query(states), question, question, in_question[:, None])
            states = states + in_table[..., None] * ((states * gates) @ output)
        return states
