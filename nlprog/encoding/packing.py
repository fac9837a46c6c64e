"""From inputs, prefixes and tries to batches."""

from collections.abc import Iterable, Sequence, Sized
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from nlprog.encoding.batch import Integers, OptionBatch, PrefixBatch, QuestionBatch, StepBatch, TrieBatch, pad
from nlprog.encoding.inputs import Input
from nlprog.encoding.move_features import Options
from nlprog.encoding.state_map import StateMap
from nlprog.encoding.tries import Prefix, Taken, Trie


def pack_questions(inputs: Sequence[Input]) -> QuestionBatch:
    tokens, features = [item.tokens for item in inputs], [item.features for item in inputs]
    return QuestionBatch(
        tokens=pad([each.ids for each in tokens]),
        tags=pad([each.tags for each in tokens]),
        mask=pad([np.ones(len(each.ids), bool) for each in tokens]),
        question_lengths=np.array([each.question_length for each in tokens]),
        column_counts=np.array([len(each.column_pools) for each in tokens]),
        column_pools=pad([each.column_pools for each in tokens]),
        span_pools=pad([each.span_pools for each in tokens]),
        move_counts=np.array([len(each.fixed) for each in features]),
        move_arguments=np.concatenate([each.arguments for each in features]),
        move_features=np.concatenate([each.fixed for each in features]),
        maps=pack_maps([item.state_map for item in inputs if item.state_map]),
    )


def pack_maps(maps: Sequence[StateMap]) -> OptionBatch | None:
    if not maps:
        return None
    options = [options for state_map in maps for options in state_map.options]
    successors = [
        state_map.successors_of(rows, state_map.options[i])
        for state_map in maps
        for rows, i in state_map.states.items()
    ]
    return _pack_options(owners_of(state_map.options for state_map in maps), options, successors)


def pack_prefixes(questions: Integers, prefixes: Sequence[Prefix]) -> PrefixBatch:
    """`questions` gives each prefix's position in the batch of questions, and must be ascending."""
    successors = [
        state_map.successors_of(prefix.state.rows, prefix.options)
        for prefix in prefixes
        if (state_map := prefix.input.state_map)
    ]
    options = _pack_options(questions, [prefix.options for prefix in prefixes], successors)
    return PrefixBatch(pack_steps(questions, [prefix.taken for prefix in prefixes]), options)


def pack_steps(questions: Integers, routes: Sequence[Taken]) -> StepBatch:
    rows = [(i, step is taken[-1], *step) for i, taken in enumerate(routes) for step in taken]
    steps = np.array(rows, np.int64) if rows else np.zeros((0, 3), np.int64)
    return StepBatch(questions, routes=steps[:, 0], is_last=steps[:, 1], moves=steps[:, 2], features=steps[:, 3:])


def pack_tries(tries: Sequence[Trie]) -> TrieBatch:
    node_questions = owners_of(trie.nodes for trie in tries)
    program_questions = owners_of(trie.programs for trie in tries)
    first_nodes = np.searchsorted(node_questions, np.arange(len(tries)))

    def joined(paths: list[NDArray[np.int16]], questions: Integers) -> Integers:
        edges = np.full((len(questions), max(path.shape[1] for path in paths), 2), (0, -1), np.int64)
        for start, path in zip(accumulate(map(len, paths), initial=0), paths, strict=False):
            edges[start : start + len(path), : path.shape[1]] = path
        edges[..., 0] += first_nodes[questions][:, None]
        return edges

    return TrieBatch(
        nodes=pack_prefixes(node_questions, [node for trie in tries for node in trie.nodes]),
        node_paths=joined([trie.paths[: len(trie.nodes)] for trie in tries], node_questions),
        program_paths=joined([trie.paths[len(trie.nodes) :] for trie in tries], program_questions),
        program_questions=program_questions,
    )


def owners_of(groups: Iterable[Sized]) -> Integers:
    """For each member of the groups, its group's position."""
    sizes = list(map(len, groups))
    return np.repeat(np.arange(len(sizes)), sizes)


def _pack_options(questions: Integers, options: Sequence[Options], successors: list[NDArray[np.int8]]) -> OptionBatch:
    moves = [each.moves for each in options]
    return OptionBatch(
        questions=questions,
        states=owners_of(moves),
        moves=np.concatenate(moves),
        features=np.concatenate([each.features for each in options]),
        successors=np.concatenate(successors) if successors else None,
    )
