"""Variants: an objective with some settings changed, written as `mapo+no-clipping` or `mml+search.budget=10`."""

import re
from typing import NamedTuple

from executors.errors import InputError

_PIECES = ("question_loop", "program_loop", "three_task", "reconstruction", "regularizer", "inference")


def _only(piece: str) -> str:
    return " ".join(["dual.enabled=true", *(f"dual.{other}=0" for other in _PIECES if other != piece)])


ABLATIONS = {
    "no-clipping": "objective.min_weight=0",
    "no-exploration": "search.budget=0",
    "small-budget": "search.budget=3",
    "sampled": "objective.inside=sample",
    "dual": "dual.enabled=true",
    **{f"only-{piece.replace('_', '-')}": _only(piece) for piece in _PIECES},
    "self-training": f"{_only('question_loop')} dual.critic=0",
}
"""The settings that each name stands for."""


class Variant(NamedTuple):
    name: str
    objective: str
    assignments: list[str]

    @classmethod
    def parse(cls, text: str) -> "Variant":
        objective, *changes = re.split(r"\+(?=[a-z])", text)
        for change in changes:
            if "=" not in change and change not in ABLATIONS:
                raise InputError(f"{change!r} in {text!r} is neither KEY=VALUE nor one of {', '.join(ABLATIONS)}")
        return cls(text, objective, [s for c in changes for s in (ABLATIONS[c].split() if c in ABLATIONS else [c])])

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w+=.-]", "_", self.name)
