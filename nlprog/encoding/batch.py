"""Batches: all that a policy is given. They are arrays only, so they can be sent to another process as they are.

Rows that belong to several questions lie in one flat array, in the questions' order.
"""

from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
RowNames: TypeAlias = dict[str, list[str]]
"""For each of a model's tables, the name of each row."""

POOLS = 3
"""The sets of tokens from which a column or a span is read."""
FINISHED, UNPLANNED = -2, -1
"""Successors that are not states of a map."""


class OptionBatch(NamedTuple):
    """The legal moves of some states."""

    questions: Integers
    """[states]: the question that each is of, ascending."""
    states: Integers
    """[options]: the state that each is of, ascending."""
    moves: Integers
    """[options]: each one's position among its question's moves."""
    features: Integers
    """[options, 3]"""
    successors: Integers | None
    """[options]: for value iteration, the state of its question's map that each leads to."""


class QuestionBatch(NamedTuple):
    tokens: Integers
    """[questions, tokens]"""
    tags: Integers
    """[questions, tokens, 4]"""
    mask: Flags
    """[questions, tokens]: False for padding."""
    question_lengths: Integers
    """[questions]: the tokens before the table's."""
    column_counts: Integers
    """[questions]"""
    column_pools: Flags
    """[questions, columns, POOLS, tokens]: a column's tokens, and the question's for its header and its cells."""
    span_pools: Flags
    """[questions, spans, POOLS, tokens]: the words before a span, the span, and the words after it."""
    move_counts: Integers
    """[questions]"""
    move_arguments: Integers
    """[moves, 6]: operator, family, column, second column, span and second span. The last four are 0 for none."""
    move_features: Integers
    """[moves, 5]: those that are the same in every state."""
    maps: OptionBatch | None
    """For value iteration: the states that it plans over."""


class StepBatch(NamedTuple):
    """The steps that some routes have taken."""

    questions: Integers
    """[routes]: the question that each is of, ascending."""
    routes: Integers
    """[steps]: the route that each is of."""
    is_last: Integers
    """[steps]: 1 for a route's latest step."""
    moves: Integers
    """[steps]"""
    features: Integers
    """[steps, 3]: those that it had as an option."""


class PrefixBatch(NamedTuple):
    """Beginnings of programs: how each came about, and how it may go on."""

    steps: StepBatch
    options: OptionBatch


class TrieBatch(NamedTuple):
    """One trie for each question. A path is its edges, each as a node of this batch and a slot. Slot -1 pads."""

    nodes: PrefixBatch
    node_paths: Integers
    """[nodes, steps, 2]"""
    program_paths: Integers
    """[programs, steps, 2]"""
    program_questions: Integers
    """[programs]"""


class CandidateBatch(NamedTuple):
    """Finished programs, for the reranker."""

    steps: StepBatch
    result_tokens: Integers
    """[candidates, tokens]: the start of each result."""
    result_mask: Flags
    features: Integers
    """[candidates, 7]"""


def pad(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """Stack arrays of different shapes, with zeros after each."""
    padded = np.zeros((len(arrays), *map(max, zip(*(array.shape for array in arrays), strict=True))), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return cast(NDArray[Any], padded)
