"""What a program earns: an executor runs it, and a reward function scores the outcome."""

from typing import NamedTuple

from executors.errors import ProgramError
from executors.language.interpreter import Executor, interpret
from executors.matching import Answer
from executors.rewards import REWARDS, Outcome, Reward, earned, exact
from nlprog.data.dataset import TaughtAnswer
from nlprog.search.graph import Route
from nlprog.search.linker import AnyGraph
from nlprog.support.plugins import find_function
from nlprog.training.config import Config


class Judge(NamedTuple):
    reward: Reward = exact
    executor: Executor = interpret

    @classmethod
    def of(cls, config: Config) -> "Judge":
        if config.executor == "interpreter":
            return cls(find_reward(config))
        from executors.sql import DuckDBExecutor

        return cls(find_reward(config), DuckDBExecutor())

    def __call__(self, graph: AnyGraph, route: Route, answer: Answer) -> float:
        if isinstance(answer, TaughtAnswer):
            return float(" | ".join(map(graph.text_of, route)) == answer.sketch)
        try:
            program = graph.program(route)
            denotation = self.executor(program, graph.table)
        except ProgramError:
            return 0.0
        return earned(self.reward, Outcome(program, graph.table, denotation, answer))


def find_reward(config: Config) -> Reward:
    return find_function(config.objective.reward, REWARDS, "reward")
