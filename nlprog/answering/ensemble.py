"""One or more trained models that answer together."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import torch

from nlprog.answering.calibration import Calibration
from nlprog.dual.models import critic_of, load_partners
from nlprog.policy.beam import Prediction, Weighed, choose, weigh
from nlprog.policy.store import load_policy, model_folder
from nlprog.search.graph import Graph

_CHUNK = 2048
"""Questions whose beams are held at once."""


class Ensemble:
    """Each model has an equal vote, which it spreads over its beam. They may differ in every other way."""

    def __init__(self, paths: Sequence[Path], device: torch.device) -> None:
        folders = list(map(model_folder, paths))
        self.policies = [load_policy(folder).to(device) for folder in folders]
        self.partners = [found and found.to(device) for found in map(load_partners, folders)]
        self.calibrations = list(map(Calibration.load, folders))

    def weigh(self, graphs: Sequence[Graph]) -> Iterator[list[Weighed]]:
        for start in range(0, len(graphs), _CHUNK):
            chunk = graphs[start : start + _CHUNK]
            votes = [
                weigh(policy, list(map(policy.prepare, chunk)), critic_of(partners))
                for policy, partners in zip(self.policies, self.partners, strict=True)
            ]
            for beams in zip(*votes, strict=True):
                yield [(candidate, chance / len(beams)) for beam in beams for candidate, chance in beam]

    def choose(self, beam: Sequence[Weighed]) -> Prediction:
        """The best program, and the calibrated chance that its answer is right."""
        best = choose(beam)
        return best._replace(probability=fmean(own.confidence(beam, best) for own in self.calibrations))

    def predict(self, graphs: Sequence[Graph]) -> list[Prediction]:
        return list(map(self.choose, self.weigh(graphs)))
