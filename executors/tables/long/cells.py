"""A column's text as its distinct cells, and which of them each row holds."""

from collections.abc import Callable, Sequence
from functools import cached_property
from string import ascii_letters
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.tables.rows import Rows

FEW = 10_000
"""Up to this many distinct cells are all read in Python."""
_SAMPLE = 500
_SHAPES = np.arange(256, dtype=np.uint8)
_SHAPES[ord("1") : ord("9") + 1] = ord("1")
_SHAPES[ord("a") : ord("z") + 1] = _SHAPES[ord("A") : ord("Z") + 1] = ord("a")
_SIMPLE_NUMBER = r"^(?:-?[$€£¥]?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d+)? ?[%€]?)$"
_NUMBERED = r"^[A-Za-z_ ]*[A-Za-z][-_ #]?\d{1,18}$"
_MARKS = "-$€£¥%#_ " + ascii_letters


class Cells:
    def __init__(self, texts: pa.Array, codes: NDArray[Any] | None = None) -> None:
        """The rows are `texts[codes]`, or `texts` themselves."""
        encoded = texts.dictionary_encode()
        self.distinct: pa.Array = encoded.dictionary
        own = encoded.indices.to_numpy()
        self.codes: NDArray[np.int32] = own if codes is None else own[codes]

    @property
    def is_few(self) -> bool:
        return len(self.distinct) <= FEW

    def at(self, positions: Any) -> list[str]:
        texts: list[str] = self.distinct.take(self.codes[positions]).to_pylist()
        return texts

    def where(self, flags: Any) -> NDArray[np.bool_]:
        """From a flag per distinct cell to a flag per row."""
        return np.asarray(flags)[self.codes]

    def expand(self, items: list[Any]) -> list[Any]:
        """From an item per distinct cell to an item per row."""
        expanded: list[Any] = np.fromiter(items, object, len(items))[self.codes].tolist()
        return expanded

    @cached_property
    def shapes(self) -> NDArray[np.int32]:
        """A number per distinct cell, shared by those that differ only in their letters and their digits above 0."""
        _, offsets, data = self.distinct.buffers()
        blurred = pa.py_buffer(_SHAPES[np.frombuffer(data, np.uint8)])
        shapes: NDArray[np.int32] = (
            pa.StringArray.from_buffers(len(self.distinct), offsets, blurred).dictionary_encode().indices.to_numpy()
        )
        return shapes

    @cached_property
    def sample(self) -> NDArray[np.int64]:
        """The distinct cells that the column is judged by: all, commonest first; or a spread and one of each shape."""
        if self.is_few:
            return np.argsort(-np.bincount(self.codes, minlength=len(self.distinct)), kind="stable")
        # Shapes are numbered as they first appear, so each new maximum is a new shape.
        (firsts,) = np.diff(np.maximum.accumulate(self.shapes), prepend=-1).nonzero()
        spread = np.linspace(0, len(self.distinct) - 1, _SAMPLE, dtype=np.int64)
        return np.union1d(spread, firsts[:: len(firsts) // (4 * _SAMPLE) + 1])

    def texts(self, positions: Any) -> list[str]:
        """Some of the distinct cells."""
        texts: list[str] = self.distinct.take(positions).to_pylist()
        return texts

    def respelled(self, positions: NDArray[np.int64], texts: list[str]) -> "Cells":
        """The column with some of its distinct cells replaced."""
        places = np.arange(len(self.distinct))
        places[positions] = len(places) + np.arange(len(positions))
        return Cells(pa.concat_arrays([self.distinct, pa.array(texts, pa.string())]).take(places), self.codes)

    def numbers(self, read: Callable[[list[str]], Sequence[float | None]]) -> NDArray[np.float64]:
        """Each row's number, or NaN. Cells less simple than "-$1,200.50" or "Order 17" are left to `read`."""
        numbers = np.full(len(self.distinct), np.nan)
        for pattern in (_SIMPLE_NUMBER, _NUMBERED):
            (left,) = np.isnan(numbers).nonzero()
            texts = self.distinct.take(left)
            fits = pc.match_substring_regex(texts, pattern)
            texts = texts.filter(fits)
            signs = np.where(pc.starts_with(texts, "-"), -1, 1)
            digits = pc.replace_substring(pc.utf8_trim(texts, _MARKS), ",", "")
            numbers[left[np.asarray(fits)]] = signs * digits.cast(pa.float64()).to_numpy() + 0.0
        (left,) = np.isnan(numbers).nonzero()
        numbers[left] = np.array(read(self.texts(left)), float)
        return numbers[self.codes]


def pack(flags: NDArray[np.bool_]) -> Rows:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpack(rows: Rows, size: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(rows.to_bytes(size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(bool)
