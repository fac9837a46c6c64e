"""The review network (Yang et al. 2016)."""

import torch
from torch import Tensor, nn


class Review(nn.Module):
    """An LSTM attends to the encoder's states for a few steps. Its outputs are the thought vectors."""

    def __init__(self, width: int, steps: int, labels: int) -> None:
        super().__init__()
        self.steps = steps
        self.query = nn.Linear(width, width)
        self.cell = nn.LSTMCell(width, width)
        self.norm = nn.LayerNorm(width)
        self.labels = nn.Linear(width, labels)

    def forward(self, states: Tensor, mask: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
        """The thoughts, [questions, steps, width], and each label's highest score among them, [questions, labels]."""
        hidden, cell, steps = summary, torch.zeros_like(summary), []
        for _ in range(self.steps):
            seen = nn.functional.scaled_dot_product_attention(
                self.query(hidden)[:, None], states, states, mask[:, None]
            )
            hidden, cell = self.cell(seen[:, 0], (hidden, cell))
            steps.append(hidden)
        thoughts = self.norm(torch.stack(steps, 1))
        return thoughts, self.labels(thoughts).amax(1).float()


def margin_loss(scores: Tensor, present: Tensor) -> Tensor:
    """[questions]: discriminative supervision. Each label that appears should beat each other one by a margin of 1."""
    pairs = present[:, :, None] & ~present[:, None]
    shortfalls = (1 - scores[:, :, None] + scores[:, None]).relu()
    return (shortfalls * pairs).sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)
