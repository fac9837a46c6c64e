"""A column's text as its distinct cells, and which of them each row holds."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.tables.rows import Rows

FEW = 10_000
"""Up to this many distinct cells are all read in Python."""
_SAMPLE = 500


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

    def are_among(self, words: Collection[str]) -> NDArray[np.bool_]:
        """For each distinct cell, whether it is one of these in any case."""
        return np.asarray(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(self.distinct)), pa.array(words)))

    def present(self, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """From a flag per row to whether each distinct cell is in a flagged row."""
        return np.bincount(self.codes[rows], minlength=len(self.distinct)) > 0

    @cached_property
    def shapes(self) -> "Cells":
        """The distinct cells with each digit made a 1, but for leading zeros. A grammar reads one shape alike."""
        _, offsets, data = self.distinct.buffers()
        bounds = np.frombuffer(offsets, np.int32, len(self.distinct) + 1)
        blurred = np.frombuffer(data or b"", np.uint8)[: bounds[-1]].copy()
        is_above_zero = (blurred >= ord("1")) & (blurred <= ord("9"))
        before = np.concatenate([[0], is_above_zero.cumsum(dtype=np.int32)], dtype=np.int32)
        has_begun = before[1:] > np.repeat(before[bounds[:-1]], np.diff(bounds))
        blurred[is_above_zero | (has_begun & (blurred == ord("0")))] = ord("1")
        return Cells(pa.StringArray.from_buffers(len(self.distinct), offsets, pa.py_buffer(blurred)))

    def sample(self, among: NDArray[np.bool_]) -> NDArray[np.int64]:
        """An even spread of the flagged distinct cells, or all of them if they are few."""
        (positions,) = among.nonzero()
        return positions[:: len(positions) // _SAMPLE + 1]

    def texts(self, positions: Any) -> list[str]:
        """Some of the distinct cells."""
        texts: list[str] = self.distinct.take(positions).to_pylist()
        return texts

    def respelled(self, positions: Any, texts: list[str]) -> "Cells":
        """The column with some of its distinct cells replaced."""
        places = np.arange(len(self.distinct))
        places[positions] = len(places) + np.arange(len(positions))
        return Cells(pa.concat_arrays([self.distinct, pa.array(texts, pa.string())]).take(places), self.codes)


def pack(flags: NDArray[np.bool_]) -> Rows:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpack(rows: Rows, size: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(rows.to_bytes(size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(bool)
