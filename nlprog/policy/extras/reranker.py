"""The reranker: a second look at finished programs, which also sees what each one returns.

It adds a correction to the policy's log-probability, so it starts as a no-op. It reads the policy's encoder and move
vectors but never changes them.
"""

from torch import Tensor, nn

from nlprog.policy.layers import Attend, Grid


class Reranker(nn.Module):
    def __init__(self, width: int, word_width: int, features: int, dropout: float) -> None:
        super().__init__()
        self.features = nn.Embedding(features, width)
        nn.init.normal_(self.features.weight, std=0.3)
        self.program = nn.Linear(width, width)
        self.result = nn.Sequential(nn.LayerNorm(word_width), nn.Dropout(dropout), nn.Linear(word_width, width))
        self.attend = Attend(width)
        last = nn.Linear(width, 1, bias=False)
        self.score = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout), nn.Linear(width, width), nn.GELU(), last)
        self.silence()

    @property
    def is_silent(self) -> bool:
        return not self.score.get_parameter("4.weight").any()

    def silence(self) -> None:
        """Make every correction zero."""
        nn.init.zeros_(self.score.get_parameter("4.weight"))

    def forward(
        self, grid: Grid, states: Tensor, mask: Tensor, programs: Tensor, results: Tensor, ids: Tensor
    ) -> Tensor:
        """[candidates]: corrections. `programs`, `results` and the feature `ids` have a row per candidate."""
        described = self.program(programs) + self.result(results) + self.features(ids).sum(1)
        scores: Tensor = self.score(self.attend(described, grid, self.attend.project(states), mask))
        return scores[:, 0].float()
