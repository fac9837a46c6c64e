"""The places where the optional architectures join the policy. With none switched on, each passes its input through."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nlprog.encoding.batch import Flags, Integers, OptionBatch, QuestionBatch
from nlprog.policy.device import send
from nlprog.policy.extras.config import ArchitectureConfig
from nlprog.policy.extras.gated_attention import GatedAttention
from nlprog.policy.extras.question_update import QuestionUpdate
from nlprog.policy.extras.review import Review, margin_loss
from nlprog.policy.extras.value_iteration import Plan, Scorer, ValueIteration


class ExtraState(NamedTuple):
    operator_scores: Tensor | None = None
    plan: Plan | None = None


class Architectures(nn.Module):
    def __init__(self, config: ArchitectureConfig, width: int, operators: int) -> None:
        super().__init__()
        self.reader = GatedAttention(width, config.gated_attention) if config.gated_attention else None
        self.updater = QuestionUpdate(width, config.question_update) if config.question_update else None
        self.reviewer = Review(width, config.review, operators) if config.review else None
        self.planner = ValueIteration(width, config.value_iteration) if config.value_iteration else None

    def refine(self, states: Tensor, batch: QuestionBatch) -> Tensor:
        """The encoder's states, before columns and spans are read from them."""
        if self.reader:
            states = self.reader(states, _mask(batch.question_lengths.clip(min=1), states.device))
        return states

    def summarize(self, summary: Tensor, columns: Tensor, batch: QuestionBatch) -> Tensor:
        """The vector from which the decoder starts."""
        if self.updater:
            summary = self.updater(summary, columns, _mask(batch.column_counts, summary.device))
        return summary

    def review(self, states: Tensor, mask: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, ExtraState]:
        """What the decoder attends to, and its mask."""
        if not self.reviewer:
            return states, mask, ExtraState()
        thoughts, scores = self.reviewer(states, mask, summary)
        mask = nn.functional.pad(mask, (0, thoughts.shape[1]), value=True)
        return torch.cat([states, thoughts], 1), mask, ExtraState(scores)

    def plan(self, state: ExtraState, summary: Tensor, batch: QuestionBatch, score: Scorer) -> ExtraState:
        return state._replace(plan=self.planner(summary, batch.maps, score)) if self.planner else state

    def look_ahead(self, scores: Tensor, state: ExtraState, options: OptionBatch) -> Tensor:
        """The options' scores, with the values of the states that they lead to."""
        return scores + self.planner.look_ahead(state.plan, options) if self.planner and state.plan else scores

    def loss(self, state: ExtraState, used_operators: Flags | None) -> Tensor | float:
        """[questions]: the review's supervision, from the operators of each question's best known program."""
        if state.operator_scores is None:
            return 0.0
        return margin_loss(state.operator_scores, send(used_operators, state.operator_scores.device))


def _mask(lengths: Integers, device: torch.device) -> Tensor:
    return torch.arange(int(lengths.max()), device=device) < send(lengths, device)[:, None]
