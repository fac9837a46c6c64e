"""A training question with its answer and its memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from executors.errors import ProgramError
from executors.language.interpreter import Executor
from executors.matching import Answer
from nlprog.encoding.inputs import Input
from nlprog.encoding.tries import Prefix, Trie
from nlprog.search.graph import Route


@dataclass(slots=True)
class Problem:
    """A training question, its answer, and its memory: the programs known to give that answer."""

    input: Input
    answer: Answer
    memory: Trie

    @classmethod
    def of(cls, item: Input, answer: Answer, programs: Iterable[Route]) -> "Problem":
        return cls(item, answer, Trie(Prefix(item), programs))

    def reward(self, route: Route, executor: Executor) -> float:
        graph = self.input.graph
        try:
            return float(self.answer.matches(executor(graph.program(route), graph.table)))
        except ProgramError:
            return 0.0

    def remember(self, log_probs: Sequence[float], found: dict[Route, float], capacity: int) -> None:
        """Add newly rewarded programs. A full memory drops its least likely ones."""
        programs = dict(zip(self.memory.programs, log_probs, strict=False)) | found
        kept = sorted(programs, key=programs.__getitem__, reverse=True)[:capacity]
        if set(kept) != set(self.memory.programs):
            self.memory = self.memory.with_programs(kept)
