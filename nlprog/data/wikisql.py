"""WikiSQL (Zhong, Xiong and Socher 2017). Gold queries give the answers and the scores, and never leave this module."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from executors.errors import InputError
from executors.language.operator import OPERATORS
from executors.language.operators import filters, outputs
from executors.language.program import Program
from executors.matching import Overlap
from executors.tables.column import Kind
from executors.tables.resampling import resample
from executors.tables.table import Table
from executors.values.printing import render
from executors.values.types import Denotation, Value
from nlprog.data.archive import Archive, download
from nlprog.data.dataset import Dataset, Example, split_lines, tally
from nlprog.data.wikisql_engine import Engine, RawTable, WikiQuery

T = TypeVar("T")
_AGGREGATES = (outputs.select, outputs.max_, outputs.min_, outputs.count, outputs.sum_, outputs.average)
_COMPARISONS = (filters.equals, filters.greater, filters.less)
_RESAMPLES = 10
_TEXT_BASE = 1e20
"""SQLite sorts text after every number, so text in a real column is loaded as a number above this."""


class _Line(msgspec.Struct):
    table_id: str
    question: str
    sql: WikiQuery


class _Prediction(msgspec.Struct):
    query: Any = None
    error: Any = None


class ListAnswer:
    """An answer that keeps its order and its duplicates. [], [0] and [None] all differ."""

    __slots__ = ("is_number", "values")
    is_grouped = False

    def __init__(self, values: Sequence[Value]) -> None:
        self.values = tuple(values)
        self.is_number = len(values) == 1 and isinstance(values[0], float)

    def __repr__(self) -> str:
        return f"ListAnswer({list(self.values)})"

    def matches(self, denotation: Denotation) -> bool:
        if self.is_number and len(denotation) == 1 and isinstance(denotation[0], float):
            return math.isclose(denotation[0], self.values[0], rel_tol=1e-11)  # type: ignore[arg-type]
        return denotation == self.values

    @property
    def written(self) -> list[str | list[str]]:
        return list(map(render, self.values))

    def overlap(self, denotation: Denotation) -> Overlap:
        shared = self.values if self.matches(denotation) else (Counter(denotation) & Counter(self.values)).elements()
        return Overlap(len(list(shared)), len(denotation), len(self.values))

    def admits(self, value: Value) -> bool:
        return value in self.values


class WikiSQL(Dataset):
    operators = tuple(operator for operator in OPERATORS.values() if operator in _AGGREGATES + _COMPARISONS)
    max_row_steps = 4
    plain_select = True

    def __init__(self, path: Path | None) -> None:
        self._archive = Archive(path or download("wikisql"), (".jsonl",))
        self._root = self._archive.folder_of("dev.tables.jsonl")

    def load(self, split: str) -> list[Example]:
        examples = {}
        for raw, lines in self._by_table(split):
            with closing(Engine(raw)) as engine:
                table, text_numbers = _typed_table(raw, engine)
                for position, line in lines:
                    result = engine.run(line.sql)
                    if result is None:
                        raise InputError(f"{split}.jsonl, line {position + 1}: the query does not fit its table")
                    numbers = text_numbers if raw.types[line.sql.sel] == "real" else {}
                    answer = ListAnswer([_as_value(numbers.get(value, value)) for value in result])
                    examples[position] = Example(f"{split}.jsonl:{position + 1}", line.question, table, answer)
        return [examples[position] for position in range(len(examples))]

    def prediction_line(self, example: Example, program: Program) -> str:
        position = {column.name: i for i, column in enumerate(example.table.columns)}
        *steps, output = program.steps
        conditions: list[Any] = [
            (position[step.columns[0]], _COMPARISONS.index(step.operator), _as_condition(step.literals[0]))
            for step in steps
        ]
        # The format wants a column for COUNT. No cell is NULL, so any will do.
        free = min(set(position.values()) - {column for column, _, _ in conditions}, default=0)
        query = WikiQuery(
            position[output.columns[0]] if output.columns else free, _AGGREGATES.index(output.operator), conditions
        )
        return msgspec.json.encode({"query": query}).decode()

    def is_right(self, example: Example, program: Program) -> bool:
        return example.is_answered_by(program)

    def score_lines(self, split: str, examples: Sequence[Example], lines: Sequence[str]) -> dict[str, float]:
        """Official execution and logical-form accuracy, and the share of right answers that are right by luck."""
        queries = [_parse_prediction(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        if len(queries) > len(examples):
            raise InputError(f"there are {len(queries):,} predictions, but {split} has {len(examples):,} questions")
        correct = same_form = same_unordered = spurious = 0
        for raw, golds in self._by_table(split):
            pairs = [(queries[i], line.sql) for i, line in golds if i < len(queries)]
            with closing(Engine(raw)) as engine:
                right = [(query, gold) for query, gold in pairs if query and engine.run(query) == engine.run(gold)]
            correct += len(right)
            same_form += sum(query.logical_form == gold.logical_form for query, gold in pairs if query)
            same_unordered += sum(query.unordered_form == gold.unordered_form for query, gold in pairs if query)
            spurious += _count_spurious(raw, [(q, gold) for q, gold in right if q.logical_form != gold.logical_form])
        forms = {"logical_form": same_form, "logical_form_unordered": same_unordered}
        return tally(correct, len(examples)) | forms | {"spurious": spurious / max(correct, 1)}

    def describe(self, scores: dict[str, float]) -> str:
        return (
            f"execution {super().describe(scores)}\n"
            f"logical form {scores['logical_form']:,}, or {scores['logical_form_unordered']:,} in any order\n"
            f"spurious {scores['spurious']:.2%} of the right answers"
        )

    def _by_table(self, split: str) -> list[tuple[RawTable, list[tuple[int, _Line]]]]:
        """Each table, with its questions and their positions."""
        lines = sorted(enumerate(self._decode(f"{split}.jsonl", _Line)), key=lambda item: item[1].table_id)
        tables = {table.id: table for table in self._decode(f"{split}.tables.jsonl", RawTable)}
        try:
            return [(tables[key], list(group)) for key, group in groupby(lines, lambda item: item[1].table_id)]
        except KeyError as error:
            raise InputError(f"{split}.tables.jsonl has no table {error}") from None

    def _decode(self, name: str, shape: type[T]) -> list[T]:
        decoder = msgspec.json.Decoder(shape)
        try:
            items = [decoder.decode(line) for line in split_lines(self._archive.read(self._root + name), name) if line]
        except msgspec.DecodeError as error:
            raise InputError(f"{name} is not in WikiSQL's format: {error}") from None
        if not items:
            raise InputError(f"{name} is empty")
        return items


def _typed_table(raw: RawTable, engine: Engine) -> tuple[Table, dict[str, float]]:
    """The table on which the interpreter follows the official engine, and the numbers that stand in for stray text."""
    rows, real = engine.rows(), [kind == "real" for kind in raw.types]
    texts = sorted(
        {cell for row in rows for cell, is_real in zip(row, real, strict=True) if is_real and type(cell) is str}
    )
    numbers = {text: _TEXT_BASE * rank for rank, text in enumerate(texts, 1)}

    def spell(cell: Any, is_real: bool) -> str:
        if cell is None or not is_real:
            return cell or ""
        return np.format_float_positional(numbers.get(cell, cell), trim="-")

    kinds = [Kind.NUMBER if is_real else Kind.TEXT for is_real in real]
    table = Table(raw.header, [list(map(spell, row, real)) for row in rows], kinds)
    for i, column in enumerate(table.columns):
        if numbers and real[i]:
            column.amounts = engine.amounts(i)
    return table, numbers


def _as_value(value: Any) -> Value:
    """A SQLite value as the interpreter would give it."""
    return (value.strip() or None) if isinstance(value, str) else None if value is None else float(value)


def _as_condition(literal: object) -> object:
    return int(literal) if isinstance(literal, float) and literal.is_integer() and abs(literal) < 2**53 else literal


def _parse_prediction(number: int, line: str) -> WikiQuery | None:
    try:
        prediction = msgspec.json.decode(line, type=_Prediction)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"line {number} of the predictions is not a JSON object: {error}") from None
    if prediction.error:
        return None
    if prediction.query is None:
        raise InputError(f'line {number} of the predictions has neither "query" nor "error"')
    try:
        return msgspec.convert(prediction.query, WikiQuery)
    except msgspec.ValidationError:
        return None


def _count_spurious(raw: RawTable, pairs: list[tuple[WikiQuery, WikiQuery]]) -> int:
    """How many queries disagree with their gold query on some resampling of the table."""
    chooser, agreeing = random.Random(raw.id), pairs
    for _ in range(_RESAMPLES):
        if agreeing and raw.rows:
            with closing(Engine(raw, resample(raw.rows, chooser))) as engine:
                agreeing = [(query, gold) for query, gold in agreeing if engine.run(query) == engine.run(gold)]
    return len(pairs) - len(agreeing)
