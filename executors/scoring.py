"""Rewards for programs or SQL text, for training any model from answers. Nothing here needs torch."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from executors.errors import InputError, ProgramError
from executors.files import read_table
from executors.language.interpreter import Executor, interpret
from executors.language.program import Program
from executors.matching.answers import Answer, Items, RowsAnswer, SetAnswer, as_rows
from executors.rewards import Outcome, Reward, earned, exact
from executors.sql.completions import Completion, query_in
from executors.sql.duck import quoted
from executors.sql.sandbox import ResultRows, Sandbox
from executors.sql.schema import TABLE_NAME, plain_fields
from executors.tables.table import Table
from executors.values.numbers import denoise
from executors.values.printing import answer_items, render
from executors.values.types import Duration, Value

_KEPT_TABLES = 4096


class Score(NamedTuple):
    reward: float
    result: list[str | list[str]]
    error: str | None = None
    """Why the program or query did not run."""


def score_program(
    program: Program | str, table: Table, answer: Items, executor: Executor = interpret, *, reward: Reward = exact
) -> Score:
    try:
        program = Program.parse(program) if isinstance(program, str) else program
        denotation = executor(program, table)
    except ProgramError as error:
        return Score(0.0, [], str(error))
    return Score(earned(reward, Outcome(program, table, denotation, SetAnswer.of(answer))), answer_items(denotation))


def score_sql(
    sql: Completion,
    table: object,
    answer: Items | None = None,
    sandbox: Sandbox | None = None,
    *,
    gold: str | None = None,
    ordered: bool = False,
    strict: bool = False,
    reward: Reward = exact,
) -> Score:
    """Score one DuckDB query on the table `data`, against an `answer` or the result of a `gold` query."""
    return score_sql_batch(
        [sql], [table], [answer], sandbox, golds=[gold], ordered=ordered, strict=strict, reward=reward
    )[0]


def score_sql_batch(
    queries: Sequence[Completion],
    tables: Sequence[object],
    answers: Sequence[Items | None] | None = None,
    sandbox: Sandbox | None = None,
    *,
    golds: Sequence[str | None] | None = None,
    ordered: bool | Sequence[bool] = False,
    strict: bool = False,
    reward: Reward = exact,
) -> list[Score]:
    """As `score_sql`, with a table and an answer or gold query for each query. They may come in any order."""
    size = len(queries)
    queries, orders = (
        _each(queries, size, "query"),
        _each([ordered] * size if isinstance(ordered, bool) else ordered, size, "order"),
    )
    on, answers, golds = (
        list(map(_table, _each(tables, size, "table"))),
        _each(answers, size, "answer"),
        _each(golds, size, "gold"),
    )
    if any((answer is None) == (not gold) for answer, gold in zip(answers, golds, strict=True)):
        raise InputError("each query needs exactly one of `answer` and `gold`")
    if not callable(reward):
        raise InputError(f"a reward is a function, such as executors.rewards.f1, not {reward!r}")

    jobs = list(zip(map(query_in, queries), on, strict=True))
    gold_jobs = list(dict.fromkeys((gold, table) for gold, table in zip(golds, on, strict=True) if gold))
    results = (sandbox or _shared_sandbox(os.getpid())).run_many([*jobs, *gold_jobs])
    gold_rows: dict[tuple[str, Table], ResultRows] = {}
    for job, rows in zip(gold_jobs, results[size:], strict=True):
        if isinstance(rows, ProgramError):
            raise InputError(f"the gold query {job[0]!r:.200} failed: {rows}")
        gold_rows[job] = rows

    expected: dict[object, Answer] = {}  # A group of samples shares one.
    scores = []
    for (sql, table), rows, answer, gold, order in zip(jobs, results, answers, golds, orders, strict=False):
        if (key := (gold, table, repr(answer), order)) not in expected:
            expected[key] = (
                RowsAnswer(gold_rows[gold, table], ordered=order) if gold else _expected(answer, order, strict)
            )
        scores.append(_score(sql, table, rows, expected[key], reward))
    return scores


def sql_reward(
    completions: Sequence[Completion],
    table: Sequence[object],
    answer: Sequence[Items | None] | None = None,
    gold: Sequence[str | None] | None = None,
    ordered: bool | Sequence[bool] = False,
    strict: bool = True,
    reward: Reward = exact,
    **other_columns: object,
) -> list[float]:
    """A reward function for TRL's trainers, which pass it each column of their dataset by name."""
    scores = score_sql_batch(completions, table, answer, golds=gold, ordered=ordered, strict=strict, reward=reward)
    return [score.reward for score in scores]


def describe_table(table: object) -> str:
    """The CREATE TABLE statement of what a query sees, for a prompt."""
    columns = (f"{quoted(field.name)} {field.type}" for field in plain_fields(_table(table)))
    return f"CREATE TABLE {TABLE_NAME} ({', '.join(columns)})"


def _each(items: Any, size: int, noun: str) -> list[Any]:
    if items is None:
        return [None] * size
    if isinstance(items, str | Mapping) or not isinstance(items, Sized) or len(items) != size:
        raise InputError(f"a batch takes lists, with one {noun} for each of its queries")
    return [item.tolist() if hasattr(item, "tolist") else item for item in cast(Iterable[Any], items)]


@cache
def _shared_sandbox(process: int) -> Sandbox:
    """One per process: a forked worker must not share its parent's pipes."""
    return Sandbox()


def _expected(answer: Any, ordered: bool, strict: bool) -> Answer:
    if isinstance(answer, Mapping | set):
        raise InputError(f"an answer is an item, a list of items or a list of rows, not {answer!r:.60}")
    has_rows = isinstance(answer, list | tuple) and any(isinstance(item, list | tuple) for item in answer)
    if has_rows or ordered or strict:
        return RowsAnswer(as_rows(answer), ordered=ordered, as_set=not (has_rows or ordered))
    return SetAnswer.of(answer)


def _score(sql: str, table: Table, rows: ResultRows | ProgramError, expected: Answer, reward: Reward) -> Score:
    if isinstance(rows, ProgramError):
        return Score(0.0, [], str(rows))
    if not isinstance(expected, SetAnswer):
        amount = earned(reward, Outcome(sql, table, tuple(map(tuple, rows)), expected))
        return Score(amount, [[render(_value(cell)) for cell in row] for row in rows])
    values = [_value(cell) for row in rows for cell in row]
    if expected.is_number and ":" in expected.items[0]:  # SQL counts times in seconds.
        values = [Duration(value) if isinstance(value, float) else value for value in values]
    return Score(earned(reward, Outcome(sql, table, tuple(values), expected)), answer_items(tuple(values)))


def _value(cell: Any) -> Value:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 2**53):
        return denoise(float(cell))
    return None if cell is None else str(cell)


def _table(source: object) -> Table:
    """A `Table`, a mapping with `header` and `rows`, or whatever `read_table` takes. Only a frame is read each time."""
    if isinstance(source, Table):
        return source
    if isinstance(source, Mapping):
        if not {"header", "rows"} <= source.keys():
            raise InputError(f"a table as a mapping has the keys header and rows, not {', '.join(map(str, source))}")
        return _table_of(json.dumps([source["header"], source["rows"]], default=str))
    if isinstance(source, str | os.PathLike) and (path := Path(source).resolve()).exists():
        return _table_at(path, path.stat().st_mtime_ns)
    return read_table(source)


@lru_cache(_KEPT_TABLES)
def _table_of(header_and_rows: str) -> Table:
    return Table(*json.loads(header_and_rows))


@lru_cache(_KEPT_TABLES)
def _table_at(path: Path, modified: int) -> Table:
    return read_table(path)
