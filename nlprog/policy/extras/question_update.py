"""Question representation update (Li and Jia 2016), with columns in the place of image regions."""

import torch
from torch import Tensor, nn


class QuestionUpdate(nn.Module):
    """In each layer the question is updated against every column, and the updates are pooled by attention."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.updates = nn.ModuleList(nn.Sequential(nn.Linear(width, width), nn.Tanh()) for _ in range(layers))
        self.attentions = nn.ModuleList(nn.Linear(width, 1, bias=False) for _ in range(layers))

    def forward(self, question: Tensor, columns: Tensor, real: Tensor) -> Tensor:
        """`question`: [questions, width]. `columns`: [questions, columns, width]. `real` is False for padding."""
        for update, attention in zip(self.updates, self.attentions, strict=True):
            updates = update(question[:, None] * columns)
            weights = attention(updates).masked_fill(~real[..., None], -torch.inf).softmax(1)
            question = question + (weights * updates).sum(1)
        return question
