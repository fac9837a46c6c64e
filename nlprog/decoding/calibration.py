"""From a beam to the chance that its answer is right, by logistic regression on held-out questions (Platt 1999)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from executors.language.operator import Gives
from executors.matching.answers import as_rows
from nlprog.decoding.prediction import Prediction, Weighed

_STIFFNESS = 2.0
"""How hard the fit is pulled towards changing nothing, which matters when there are few questions."""
_BINS = 10


class Evidence(NamedTuple):
    """What the confidence is worked out from. A stored calibration knows these names: never rename one."""

    constant: float = 0.0
    share_log_odds: float = 0.0
    """Of the answer's share of the beam."""
    log_probability: float = 0.0
    """Of its best program."""
    ignores_a_value: float = 0.0
    is_computed: float = 0.0
    is_empty_or_zero: float = 0.0
    has_several_items: float = 0.0
    log_answerable: float = 0.0
    """Of the policy's not declining."""
    unexplained_words: float = 0.0


class Calibration(NamedTuple):
    weights: Evidence = Evidence(share_log_odds=1.0, log_answerable=1.0)
    """By default, the confidence is the answer's share of the beam, less any wish to decline."""
    questions: int = 0
    """How many it was fitted on."""

    def confidence(self, beam: Sequence[Weighed], prediction: Prediction) -> float:
        return float(_sigmoid(np.dot(_evidence(beam, prediction), self.weights)))

    @classmethod
    def fit(
        cls, beams: Sequence[Sequence[Weighed]], predictions: Sequence[Prediction], right: Sequence[bool]
    ) -> "Calibration":
        evidence, unchanged = np.array(list(map(_evidence, beams, predictions))), np.array(cls().weights)
        weights = unchanged / 4
        for _ in range(30):  # Newton's method, damped.
            chances = _sigmoid(evidence @ weights)
            gradient = evidence.T @ (chances - right) + _STIFFNESS * (weights - unchanged)
            curvature = (evidence.T * chances * (1 - chances)) @ evidence + _STIFFNESS * np.eye(len(weights))
            weights -= np.linalg.solve(curvature, gradient) / 2
        return cls(Evidence(*weights.round(6).tolist()), len(right))


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(np.array(confidences) * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, np.array(confidences) - right)).sum() / len(right))


def _evidence(beam: Sequence[Weighed], prediction: Prediction) -> Evidence:
    candidate = next(candidate for candidate, _ in beam if candidate.program is prediction.program)
    share = min(max(prediction.probability, 1e-3), 1 - 1e-3)
    return Evidence(
        constant=1.0,
        share_log_odds=math.log(share / (1 - share)),
        log_probability=max(candidate.log_prob, -6.0),
        ignores_a_value=candidate.ignores_a_value,
        is_computed=candidate.program.steps[-1].operator.gives is Gives.NUMBER,
        is_empty_or_zero=not any(
            cell is not None and cell != 0 for row in as_rows(candidate.denotation) for cell in row
        ),
        has_several_items=len(candidate.denotation) > 1,
        log_answerable=math.log(max(1 - candidate.refusal.probability, 1e-3)) if candidate.refusal else 0.0,
        unexplained_words=min(candidate.unexplained.bit_count(), 3),
    )


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    squashed: np.ndarray = (1 + np.tanh(logits / 2)) / 2
    return squashed
