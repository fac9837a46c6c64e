"""From a beam to the chance that its answer is right, by logistic regression on held-out questions (Platt 1999)."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from executors.operators import Gives
from nlprog.files import write_atomically
from nlprog.policy.beam import Prediction, Weighed
from nlprog.policy.weights import reading_model

_FILE = "calibration.json"
_UNCHANGED = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0)
_STIFFNESS = 2.0
"""How hard the fit is pulled towards changing nothing, which matters when there are few questions."""
_BINS = 10


class Calibration(msgspec.Struct, frozen=True):
    format: Literal[1] = 1
    weights: tuple[float, float, float, float, float, float, float] = _UNCHANGED
    questions: int = 0
    """How many it was fitted on."""

    def confidence(self, beam: Sequence[Weighed], prediction: Prediction) -> float:
        return float(_sigmoid(np.dot(_signs(beam, prediction), self.weights)))

    @classmethod
    def fit(
        cls, beams: Sequence[Sequence[Weighed]], predictions: Sequence[Prediction], right: Sequence[bool]
    ) -> "Calibration":
        signs, weights = np.array(list(map(_signs, beams, predictions))), np.array(_UNCHANGED) / 4
        for _ in range(30):  # Newton's method, damped.
            chances = _sigmoid(signs @ weights)
            gradient = signs.T @ (chances - right) + _STIFFNESS * (weights - _UNCHANGED)
            curvature = (signs.T * chances * (1 - chances)) @ signs + _STIFFNESS * np.eye(len(weights))
            weights -= np.linalg.solve(curvature, gradient) / 2
        return cls(weights=tuple(weights.round(6).tolist()), questions=len(right))

    def save(self, folder: Path) -> None:
        write_atomically(folder / _FILE, msgspec.json.encode(self))

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        """A model without one gets a calibration that changes nothing."""
        with reading_model(folder):
            return msgspec.json.decode((folder / _FILE).read_bytes(), type=cls) if (folder / _FILE).exists() else cls()


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(np.array(confidences) * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, np.array(confidences) - right)).sum() / len(right))


def _signs(beam: Sequence[Weighed], prediction: Prediction) -> list[float]:
    """The answer's share of the beam, its program's own probability, and how the program sits with the question."""
    candidate = next(candidate for candidate, _ in beam if candidate.program is prediction.program)
    graph, share = candidate.prefix.features.graph, min(max(prediction.probability, 1e-3), 1 - 1e-3)
    return [
        1.0,
        math.log(share / (1 - share)),
        max(candidate.log_prob, -6.0),
        min(graph.unused_topics(candidate.prefix.state.used_tokens), 1),
        candidate.program.steps[-1].operator.gives is Gives.NUMBER,
        not any(value is not None and value != 0 for value in candidate.denotation),
        len(candidate.denotation) > 1,
    ]


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    squashed: np.ndarray = (1 + np.tanh(logits / 2)) / 2
    return squashed
