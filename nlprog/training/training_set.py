"""The training questions with their memories, a batch at a time."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from nlprog.decoding.parser import Parser
from nlprog.search.routes import Remembered
from nlprog.training.batches import Batches
from nlprog.training.config import Config
from nlprog.training.examples import Examples, Memory
from nlprog.training.judge import Judge, find_reward
from nlprog.training.objectives import find_objective
from nlprog.training.problem import Problem


class TrainingSet:
    def __init__(self, sets: Sequence[Examples], parser: Parser, config: Config, memories: Sequence[Memory]) -> None:
        """`memories` has one for each question, through all the sets."""
        self._sets, self._parser, self._config = sets, parser, config
        self._memories = _split(memories, sets)
        self._problems = [examples.problems(parser, self._memories[i]) for i, examples in enumerate(sets)]
        self._places = [(i, j) for i, examples in enumerate(sets) for j in range(len(examples.items))]

    @property
    def memories(self) -> list[Memory]:
        return list(chain.from_iterable(self._memories))

    def batch(self, step: int) -> list[Problem]:
        return [self._problems[i][j] for i, j in map(self._places.__getitem__, self._batches[step])]

    def note(self, step: int, problems: Sequence[Problem]) -> dict[int, Memory]:
        """Record the memories of a step's batch, and return those that changed, by their positions."""
        changes = {}
        for position, problem in zip(self._batches[step], problems, strict=True):
            i, j = self._places[position]
            if [known.route for known in self._memories[i][j]] != problem.memory.programs:
                pairs = zip(problem.memory.programs, problem.rewards, strict=True)
                changes[position] = self._memories[i][j] = [Remembered.of(problem.input.graph, *pair) for pair in pairs]
        return changes

    def replace(self, position: int, memory: Memory) -> None:
        """Record a memory that another process holds."""
        i, j = self._places[position]
        self._memories[i][j] = memory

    @cached_property
    def _batches(self) -> Batches:
        lengths = [length for examples in self._sets for length in examples.lengths(self._parser)]
        return Batches(lengths, self._config.train.batch_size, self._config.seed)


def starting_memories(sets: Sequence[Examples], config: Config, stored: Sequence[Memory] | None) -> list[Memory]:
    """Those of a checkpoint or, without one, those that the search finds."""
    judge = Judge(find_reward(config))
    if stored is not None:
        pairs = zip(sets, _split(stored, sets), strict=True)
        return [memory for examples, share in pairs for memory in examples.recall(share, config.search, judge)]
    if find_objective(config.objective).memory:
        return [memory for examples in sets for memory in examples.graded(examples.search(config.search), judge)]
    return [[] for examples in sets for _ in examples.items]


def _split(memories: Sequence[Memory], sets: Sequence[Examples]) -> list[list[Memory]]:
    """Which lookups can have their rows deleted depends on linking, so a checkpoint may hold too few."""
    remaining = iter(memories)
    return [[next(remaining, []) for _ in examples.items] for examples in sets]
