"""The training questions with their memories, a batch at a time."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from nlprog.policy.network import Policy
from nlprog.search.graph import Route
from nlprog.training.batches import Batches
from nlprog.training.config import Config
from nlprog.training.objectives import find_objective
from nlprog.training.prepared import Examples
from nlprog.training.step import Problem


class Problems:
    def __init__(
        self, sets: Sequence[Examples], policy: Policy, config: Config, memories: Sequence[list[Route]] | None
    ) -> None:
        """`memories` has a list per question, through all the sets. Without it, the search fills them."""
        self._sets, self._policy, self._config = sets, policy, config
        self._memories: list[list[list[Route]]] = []
        stored = iter(memories or ())
        for examples in sets:
            if memories is not None:
                self._memories.append(list(islice(stored, len(examples.items))))
            elif find_objective(config.objective.name).memory:
                self._memories.append(list(examples.search(config.search)))
            else:
                self._memories.append([[] for _ in examples.items])
        self._problems = [examples.problems(policy, own) for examples, own in zip(sets, self._memories, strict=True)]
        self._places = [(i, j) for i, examples in enumerate(sets) for j in range(len(examples.items))]

    @property
    def memories(self) -> list[list[Route]]:
        return [memory for own in self._memories for memory in own]

    def batch(self, step: int) -> list[Problem]:
        return [self._problems[i][j] for i, j in map(self._places.__getitem__, self._batches[step])]

    def note(self, step: int, problems: Sequence[Problem]) -> dict[int, list[Route]]:
        """Record the memories of a step's batch, and return those that changed, by their positions."""
        changes = {}
        for position, problem in zip(self._batches[step], problems, strict=True):
            i, j = self._places[position]
            if self._memories[i][j] != problem.memory.programs:
                changes[position] = self._memories[i][j] = problem.memory.programs
        return changes

    def replace(self, position: int, memory: list[Route]) -> None:
        """Record a memory that another process holds."""
        i, j = self._places[position]
        self._memories[i][j] = memory

    @cached_property
    def _batches(self) -> Batches:
        lengths = [length for examples in self._sets for length in examples.lengths(self._policy)]
        return Batches(lengths, self._config.train.batch_size, self._config.seed)
