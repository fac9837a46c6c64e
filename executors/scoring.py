"""Rewards for programs or SQL text, for training any model from answers. Nothing here needs torch."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from executors.errors import InputError, ProgramError
from executors.language.interpreter import Executor, interpret
from executors.language.program import Program
from executors.matching.answers import Answer, Items, RowsAnswer, SetAnswer, as_rows
from executors.rewards import Outcome, Reward, earned, exact
from executors.sql.sandbox import ResultRows, Sandbox
from executors.tables.table import Table
from executors.values.numbers import denoise
from executors.values.printing import answer_items, render
from executors.values.types import Duration, Value

_FENCE = re.compile(r"```(?:(?:[\w-]+[ \t]*)?\r?\n|sql )?(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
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
    sql: str,
    table: Table,
    answer: Items | None = None,
    sandbox: Sandbox | None = None,
    *,
    gold: str | None = None,
    ordered: bool = False,
    reward: Reward = exact,
) -> Score:
    """Score one DuckDB query on the table `data`, against an `answer` or the result of a `gold` query."""
    (score,) = score_sql_batch([sql], [table], [answer], sandbox, golds=[gold], ordered=ordered, reward=reward)
    return score


def score_sql_batch(
    queries: Sequence[str],
    tables: Sequence[Table],
    answers: Sequence[Items | None] | None = None,
    sandbox: Sandbox | None = None,
    *,
    golds: Sequence[str | None] | None = None,
    ordered: bool | Sequence[bool] = False,
    reward: Reward = exact,
) -> list[Score]:
    """As `score_sql`, with a table and an answer or gold query for each query. They may come in any order."""
    size = len(queries)
    answers, golds = answers or [None] * size, golds or [None] * size
    orders = [ordered] * size if isinstance(ordered, bool) else ordered
    if any(len(column) != size for column in (tables, answers, golds, orders)):
        raise InputError(f"there are {size:,} queries, and each needs a table and an answer or a gold query")
    if any((answer is None) == (not gold) for answer, gold in zip(answers, golds, strict=True)):
        raise InputError("each query needs an answer or a gold query, and not both")

    jobs = [(unfenced(query), table) for query, table in zip(queries, tables, strict=True)]
    gold_jobs = list(dict.fromkeys((gold, table) for gold, table in zip(golds, tables, strict=True) if gold))
    results = (sandbox or _shared_sandbox(os.getpid())).run_many([*jobs, *gold_jobs])
    gold_rows = dict(zip(gold_jobs, results[size:], strict=True))
    expected: dict[object, Answer] = {}
    scores = []
    for (sql, table), rows, answer, gold, is_ordered in zip(jobs, results, answers, golds, orders, strict=False):
        key = (gold, table, is_ordered) if gold else (repr(answer), is_ordered)
        if key not in expected:
            expected[key] = _expected(answer, gold_rows[gold, table] if gold else None, bool(is_ordered))
        is_failure = isinstance(rows, ProgramError)
        scores.append(Score(0.0, [], str(rows)) if is_failure else _score(sql, table, rows, expected[key], reward))  # type: ignore[arg-type]
    return scores


def sql_reward(
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    table: Sequence[Table | str | Mapping[str, Any]],
    answer: Sequence[Items | None] | None = None,
    gold: Sequence[str | None] | None = None,
    ordered: bool | Sequence[bool] = False,
    reward_function: Reward = exact,
    **other_columns: object,
) -> list[float]:
    """A reward function for TRL's trainers, which pass it each column of their dataset by name.

    A completion is text or a list of messages. A table is a `Table`, a path, or a mapping with `header` and `rows`.
    """
    queries = [text if isinstance(text, str) else text[-1].get("content") or "" for text in completions]
    tables = list(map(_table, table))
    scores = score_sql_batch(queries, tables, answer, golds=gold, ordered=ordered, reward=reward_function)
    return [score.reward for score in scores]


def unfenced(text: str) -> str:
    """The last Markdown code block or, if there is none, all the text."""
    blocks = [block for block in _FENCE.findall(text) if block.strip()] if "```" in text else []
    return blocks[-1] if blocks else text


@cache
def _shared_sandbox(process: int) -> Sandbox:
    """One per process: a forked worker must not share its parent's pipes."""
    return Sandbox()


def _expected(answer: Items | None, gold: ResultRows | ProgramError | None, is_ordered: bool) -> Answer:
    if isinstance(gold, ProgramError):
        raise InputError(f"a gold query failed: {gold}")
    if answer is None:
        return RowsAnswer(gold or [], ordered=is_ordered)
    has_rows = isinstance(answer, list | tuple) and any(isinstance(item, list | tuple) for item in answer)
    return RowsAnswer(as_rows(answer), ordered=is_ordered) if has_rows or is_ordered else SetAnswer.of(answer)


def _score(sql: str, table: Table, rows: ResultRows, expected: Answer, reward: Reward) -> Score:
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


def _table(source: Table | str | Mapping[str, Any]) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, Mapping):
        return _table_of(json.dumps([source["header"], source["rows"]], default=str))
    path = Path(source).resolve()
    return _table_at(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(_KEPT_TABLES)
def _table_of(header_and_rows: str) -> Table:
    return Table(*json.loads(header_and_rows))


@lru_cache(_KEPT_TABLES)
def _table_at(path: Path, modified: int) -> Table:
    from executors.files import read_table

    return read_table(path)
