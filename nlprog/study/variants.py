"""Variants: an objective with some settings changed, written as `mapo+no-clipping` or `mml+search.budget=10`."""

import re
from typing import NamedTuple

from executors.errors import InputError

ABLATIONS = {
    "no-clipping": "objective.min_weight=0",
    "no-exploration": "search.budget=0",
    "small-budget": "search.budget=3",
    "sampled": "objective.inside=sample",
}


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
        return cls(text, objective, [ABLATIONS.get(change, change) for change in changes])

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w+=.-]", "_", self.name)
