"""The order in which questions are trained on. It follows from the seed and the step alone."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

_BATCHES_PER_BUCKET = 40


class Batches:
    """Each batch holds questions of about one length, so little of it is padding."""

    def __init__(self, lengths: Sequence[int], size: int, seed: int) -> None:
        self._lengths, self._size, self._seed = lengths, size, seed
        self.per_epoch = math.ceil(len(lengths) / size)
        self._epoch = lru_cache(maxsize=1)(self._shuffle)

    def __getitem__(self, step: int) -> list[int]:
        epoch, position = divmod(step, self.per_epoch)
        return self._epoch(epoch)[position]

    def _shuffle(self, epoch: int) -> list[list[int]]:
        random, size = np.random.default_rng([self._seed, epoch]), self._size
        order, bucket = random.permutation(len(self._lengths)).tolist(), size * _BATCHES_PER_BUCKET
        buckets = (order[start : start + bucket] for start in range(0, len(order), bucket))
        order = [i for positions in buckets for i in sorted(positions, key=self._lengths.__getitem__)]
        return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]
