"""The places where the optional architectures join the policy. With none switched on, each passes its input through."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from executors.operators import OPERATORS
from executors.program import Program
from nlprog.architectures.config import ArchitectureConfig
from nlprog.architectures.gated_attention import GatedAttention
from nlprog.architectures.question_update import QuestionUpdate
from nlprog.architectures.review import Review, margin_loss
from nlprog.architectures.value_iteration import Plan, Scorer, ValueIteration
from nlprog.policy.device import send
from nlprog.policy.inputs import Input
from nlprog.policy.prefix import Prefix

_REVIEW_WEIGHT = 1.0


class Notes(NamedTuple):
    operator_scores: Tensor | None = None
    plan: Plan | None = None


class Extras(nn.Module):
    def __init__(self, config: ArchitectureConfig, width: int) -> None:
        super().__init__()
        self.reader = GatedAttention(width, config.gated_attention) if config.gated_attention else None
        self.updater = QuestionUpdate(width, config.question_update) if config.question_update else None
        self.reviewer = Review(width, config.review, len(OPERATORS)) if config.review else None
        self.planner = ValueIteration(width, config.value_iteration) if config.value_iteration else None

    def refine(self, states: Tensor, inputs: Sequence[Input]) -> Tensor:
        """The encoder's states, before columns and spans are read from them."""
        if self.reader:
            states = self.reader(states, _mask([max(item.question_length, 1) for item in inputs], states.device))
        return states

    def summarize(self, summary: Tensor, columns: Tensor, inputs: Sequence[Input]) -> Tensor:
        """The vector from which the decoder starts."""
        if self.updater:
            summary = self.updater(summary, columns, _mask([len(item.column_pools) for item in inputs], summary.device))
        return summary

    def review(self, states: Tensor, mask: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, Notes]:
        """What the decoder attends to, and its mask."""
        if not self.reviewer:
            return states, mask, Notes()
        thoughts, scores = self.reviewer(states, mask, summary)
        mask = nn.functional.pad(mask, (0, thoughts.shape[1]), value=True)
        return torch.cat([states, thoughts], 1), mask, Notes(scores)

    def plan(self, notes: Notes, summary: Tensor, inputs: Sequence[Input], score: Scorer) -> Notes:
        if not self.planner:
            return notes
        return notes._replace(plan=self.planner(summary, [item.features for item in inputs], score))

    def look_ahead(self, scores: Tensor, notes: Notes, owners: NDArray[np.int64], prefixes: Sequence[Prefix]) -> Tensor:
        """The scores of the prefixes' options, in one flat list."""
        return scores + self.planner.look_ahead(notes.plan, owners, prefixes) if self.planner and notes.plan else scores

    def loss(self, notes: Notes, programs: Callable[[], Sequence[Program | None]]) -> Tensor | float:
        """[questions]: any supervision of their own, from each question's best known program."""
        if notes.operator_scores is None:
            return 0.0
        used = [{step.name for step in program.steps} if program else set() for program in programs()]
        present = [[name in names for name in OPERATORS] for names in used]
        return _REVIEW_WEIGHT * margin_loss(notes.operator_scores, send(present, notes.operator_scores.device))


def _mask(lengths: list[int], device: torch.device) -> Tensor:
    return torch.arange(max(lengths), device=device) < send(lengths, device)[:, None]
