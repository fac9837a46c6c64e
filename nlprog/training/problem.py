"""A training question with its answer and its memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from executors.matching import Answer
from nlprog.encoding.inputs import Input
from nlprog.encoding.tries import Trie
from nlprog.search.graph import Route


@dataclass(slots=True)
class Problem:
    """A training question, its answer, and its memory: the programs known to earn a reward."""

    input: Input
    answer: Answer
    memory: Trie
    rewards: list[float] = field(default_factory=list)
    """One for each program of the memory. By default, all are 1."""

    def __post_init__(self) -> None:
        self.rewards = self.rewards or [1.0] * len(self.memory.programs)

    def remember(self, log_probs: Sequence[float], found: Mapping[Route, tuple[float, float]], capacity: int) -> None:
        """Add programs, each with its reward and log-probability. `log_probs` are those of the memory.

        A full memory drops those with the lowest reward and, among those, the least likely.
        """
        programs = {**dict(zip(self.memory.programs, zip(self.rewards, log_probs, strict=False), strict=True)), **found}
        kept = sorted(programs, key=programs.__getitem__, reverse=True)[:capacity]
        if set(kept) != set(self.memory.programs):
            self.memory, self.rewards = self.memory.with_programs(kept), [programs[route][0] for route in kept]
