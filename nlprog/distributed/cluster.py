"""Ray, behind the few calls that nlprog needs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from executors.errors import InputError
from executors.language.operator import OPERATORS
from executors.tables.table import Table
from nlprog.data.dataset import Asked
from nlprog.support.plugins import import_operators
from nlprog.support.progress import notice

T = TypeVar("T")
MAX_DEATHS = 3
"""An actor that dies more often than this stops the work."""
_START_SECONDS = 120


class ActorDied(InputError):
    """An actor's process is gone."""


class _Host:
    """A process that keeps one object, and calls functions on it."""

    def keep(self, make: Callable[..., Any], *arguments: Any) -> None:
        self._kept = make(*arguments)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(self._kept, *arguments)

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)


class Cluster:
    def __init__(self, ray: Any, actors: int) -> None:
        self._ray, self.actors = ray, actors
        self._modules = sorted(
            {operator.function.__module__ for operator in OPERATORS.values() if not operator.is_built_in}
        )
        """Each process declares the user's operators before it is sent anything that names one."""
        self._host = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(_Host)

    def start(self, count: int) -> list[Any]:
        """New processes, each with the methods of `_Host`."""
        hosts = [self._host.remote() for _ in range(count)]
        for host in hosts:
            self.wait(
                host.run.remote(import_operators, self._modules),
                _START_SECONDS,
                "start; the cluster needs a free CPU for each",
            )
        return hosts

    def stop(self, host: Any) -> None:
        self._ray.kill(host)

    def share(self, value: object) -> Any:
        return self._ray.put(value)

    def wait(self, call: Any, seconds: float | None, purpose: str = "answer") -> Any:
        errors = self._ray.exceptions
        try:
            return self._ray.get(call, timeout=seconds)
        except errors.GetTimeoutError:
            raise InputError(f"an actor took more than {seconds:g} s to {purpose}") from None
        except errors.RayTaskError as error:
            raise error.cause if isinstance(error.cause, InputError) else error from None
        except errors.RayError as error:
            raise ActorDied(f"an actor died ({type(error).__name__})") from None

    def spread(
        self, function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], shared: Any = None
    ) -> Iterator[tuple[int, T]]:
        """Each job's position and result, as they finish. A job whose actor dies is run again.

        Given `shared`, each actor gets its own copy once, and that is the function's first argument.
        """

        def hire() -> Any:
            (host,) = self.start(1)
            host.keep.remote(lambda value: value, copy)
            return host

        copy, waiting, deaths = self.share(shared), list(reversed(range(len(jobs)))), [0] * len(jobs)
        idle, running = [hire() for _ in jobs[: self.actors]], dict[Any, tuple[Any, int]]()
        while waiting or running:
            while waiting and idle:
                host, job = idle.pop(), waiting.pop()
                running[(host.run if shared is None else host.call).remote(function, *jobs[job])] = host, job
            (call,), _ = self._ray.wait(list(running))
            host, job = running.pop(call)
            try:
                yield job, self.wait(call, None)
            except ActorDied as error:
                deaths[job] += 1
                note_death(error, deaths[job])
                self.stop(host)
                host, waiting = hire(), [*waiting, job]
            idle.append(host)


def note_death(error: ActorDied, deaths: int) -> None:
    if deaths > MAX_DEATHS:
        raise InputError(f"{error} for the {deaths}th time; if memory ran out, use fewer actors") from None
    notice(f"{error}; starting another in its place")


def shard_by_table(questions: Sequence[Asked], count: int) -> list[list[int]]:
    """Up to `count` lists of positions, of nearly one size. A table's questions stay together where they can."""
    by_table: dict[Table, list[int]] = {}
    for position, asked in enumerate(questions):
        by_table.setdefault(asked.table, []).append(position)
    order = [position for positions in by_table.values() for position in positions]
    shards = (order[i * len(order) // count : (i + 1) * len(order) // count] for i in range(count))
    return [sorted(shard) for shard in shards if shard]
