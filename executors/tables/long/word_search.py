"""Finding words among a million distinct cells, by scanning them as one string of bytes."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from string import punctuation, whitespace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.values.text import MONTH_NAMES, strip_accents

_TO_SPACES = bytes.maketrans((punctuation + whitespace).encode(), b" " * len(punctuation + whitespace))
_HITS = 20
_MAX_PHRASE = 6


class WordSearch:
    def __init__(self, texts: pa.Array) -> None:
        self._size = len(texts)
        padded = pc.binary_join_element_wise("", _plain(texts), "", " ")
        _, offsets, data = padded.buffers()
        self._starts = np.frombuffer(offsets, np.int32, self._size)
        self._bytes: bytes = data.to_pybytes().translate(_TO_SPACES)
        self._alphabet = {byte for byte in range(256) if byte in self._bytes}

    def quoted(self, question: str, stop_words: Collection[str]) -> list[int]:
        """A few cells for each word of the question. A word that many hold is tried again with the next ones."""
        tokens = _plain(pa.array([question]))[0].as_py().encode().translate(_TO_SPACES).split()
        found = []
        for start in (i for i, token in enumerate(tokens) if token.decode() not in stop_words):
            for end in range(start + 1, min(start + _MAX_PHRASE, len(tokens)) + 1):
                hits = list(islice(self._find(b" " + b" ".join(tokens[start:end]) + b" "), _HITS))
                found += hits
                if len(hits) < _HITS:
                    break
        return sorted(set(self._cells(found).tolist()))

    def suspects(self, phrase: Sequence[str]) -> NDArray[np.int64]:
        """Every cell that holds these folded words, and some that don't."""
        suspects = np.arange(self._size)
        for word in phrase:
            # Folding changes the end of a plural, a month's abbreviation, the commas in a number and a spelled one.
            if word.isascii() and word.isalpha():
                needle = word[:3] if word in MONTH_NAMES else word.removesuffix("y")
            else:
                needle = word[-3:] if word.isdigit() and len(word) > 3 else ""
            if len(needle) > 1:
                suspects = np.intersect1d(suspects, self._cells(list(self._find(needle.encode()))))
        return suspects

    def _find(self, needle: bytes) -> Iterator[int]:
        position = -1
        is_possible = self._alphabet.issuperset(needle)
        while is_possible and (position := self._bytes.find(needle, position + 1)) >= 0:
            yield position

    def _cells(self, positions: list[int]) -> NDArray[np.int64]:
        return np.searchsorted(self._starts, positions, side="right") - 1


def _plain(texts: pa.Array) -> pa.Array:
    """Lower case, without accents, and with a space for each sign beyond ASCII."""
    odd = pc.invert(pc.string_is_ascii(texts))
    plain = [re.sub(r"\W", " ", strip_accents(text).casefold()) for text in texts.filter(odd).to_pylist()]
    return pc.replace_with_mask(pc.ascii_lower(texts), odd, pa.array(plain, pa.string()))
