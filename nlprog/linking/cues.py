"""Words that suggest an operator or a part of a cell. They prune the search; to the policy a cue is a feature."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from executors.tables.parts import Part
from executors.values.text import words

_LASTING = "long longer longest shortest shorter years duration old age"
PART_CUES = {
    Part.NUMBER: "how number what",
    Part.RIGHT: "score scored points goals end ended until last against opponent allowed leave left",
    Part.GAP: f"difference margin by closest deficit spread {_LASTING}",
    Part.TOTAL: "total combined scored scoring goals points",
    Part.YEAR: "year years when long",
    Part.MONTH: "month months",
    Part.DAY: "days",
    Part.YEARS: _LASTING,
    Part.DAYS: "days long longest shortest",
    Part.ITEMS: "many number most",
}


class Cued(Protocol):
    """An operator, or an action of a sketch."""

    @property
    def cues(self) -> str: ...


class Cues:
    """Those of some operators. A model reads questions by its own, so a new operator's cues change nothing for it."""

    def __init__(self, operators: Iterable[Cued]) -> None:
        self._suggested: dict[str, list[Cued | Part]] = {}
        listed: list[tuple[Cued | Part, str]] = [(operator, operator.cues) for operator in operators]
        for suggested, cues in [*listed, *PART_CUES.items()]:
            for cue in cues.split():
                self._suggested.setdefault(cue, []).append(suggested)
        self.words = frozenset(words(" ".join(filter(str.isalpha, self._suggested))))
        """The cues that are whole words, folded."""

    def find(self, tokens: Sequence[str]) -> dict[Cued | Part, list[int]]:
        """The positions of a question's cues, for each operator or part that has any."""
        found: dict[Cued | Part, list[int]] = {}
        for position, token in enumerate(map(str.lower, tokens)):
            for suggested in {one for form in _forms(token, position) for one in self._suggested.get(form, ())}:
                found.setdefault(suggested, []).append(position)
        return found


def _forms(token: str, position: int) -> Iterator[str]:
    """The ways in which a cue can name this token."""
    yield token
    if position == 0:
        yield f"^{token}"
    if len(token) > 5 and token.endswith("est"):
        yield "-est"
    if token == "s" or token.endswith("0s"):
        yield "-s"
