"""A column that behaves as any other under the interpreter, but builds nothing per row in Python."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.tables.cells import Cells, pack, unpack
from executors.tables.column import Column, Kind
from executors.tables.long.word_search import WordSearch
from executors.tables.meaning import Meaning, date_as_number, date_from_number
from executors.tables.parts import Part, part_values
from executors.tables.rows import Index, Rows
from executors.tables.traits import NO_VALUE, PLACEHOLDERS, REMARKS, Traits
from executors.values.numbers import Exact, as_decimal
from executors.values.printing import render
from executors.values.types import Bound, Date, Moment, Value


class _NumberIndex(Index):
    """Each row's key is a number, or NaN for none. `encode` turns any keys into such numbers.

    A key with more digits than a float holds is a complex number, which NumPy orders by one part and then the other.
    """

    def __init__(self, numbers: NDArray[Any], encode: Callable[[list[Any]], Any]) -> None:
        self.size, self._numbers, self._encode = len(numbers), numbers, encode

    def __missing__(self, key: Any) -> Rows:
        return pack(np.isnan(self._numbers)) if key is None else self.any_of([key])

    def any_of(self, keys: Iterable[Any]) -> Rows:
        return pack(np.isin(self._numbers, self._encode(list(keys))))

    def below(self, bound: Any, *, inclusive: bool = False) -> Rows:
        with np.errstate(invalid="ignore"):
            return pack((np.less_equal if inclusive else np.less)(self._numbers, self._encode([bound])[0]))


class LongColumn(Column):
    def __init__(self, sample: Column, body: Rows, load: Callable[[], Meaning]) -> None:
        """`sample` gives the name, the kind and the traits."""
        self.name, self.body, self._kind, self.traits = sample.name, body, sample.kind, sample.traits
        self.is_clock, self._load = sample.is_clock, load

    def prepare(self) -> None:
        """Do now what any question might need, so that the first is as quick as the rest."""
        if self.kind is not Kind.NUMBER:
            _ = self.near("", ()).cells_by_word

    def part(self, part: Part, sample: Column) -> "LongColumn":
        def load() -> Meaning:
            meaning, traits = self._meaning, sample.traits or Traits()
            if part is Part.NUMBER and not meaning.exact:
                texts = pa.array(meaning.numbers, from_pandas=True).cast(pa.string()).fill_null("")
                cells = Cells(texts, self._cells.codes)
                return Meaning(sample.name, cells, sample.kind, traits, _floats(cells.distinct))
            firsts, codes = self._days if self.kind is Kind.DATE else (self._every, self._cells.codes)
            values = part_values(meaning.column(firsts, len(firsts)), part)
            cells = Cells(pa.array(list(map(render, values)), pa.string()), codes)
            if sample.kind is Kind.TEXT:
                return Meaning.text(sample.name, cells, traits)
            exact = {i: value for i, value in enumerate(dict.fromkeys(values)) if isinstance(value, Exact)}
            return Meaning(sample.name, cells, sample.kind, traits, _floats(cells.distinct), exact)

        return LongColumn(sample, self.body, load)

    @cached_property
    def cells(self) -> list[str]:  # type: ignore[override]
        return self._cells.expand(self._cells.distinct.to_pylist())

    @cached_property
    def keys(self) -> list[Any]:
        return self._cells.expand(self._meaning.keys(self._every))

    @cached_property
    def values(self) -> list[Value]:
        if self.kind is Kind.NUMBER:
            return self.keys
        return self._cells.expand([cell or None for cell in self._cells.distinct.to_pylist()])

    @cached_property
    def by_key(self) -> Index:
        meaning, codes = self._meaning, self._cells.codes
        if self.kind is Kind.DATE:
            numbers = meaning.numbers if meaning.seconds is None else meaning.numbers + 1j * meaning.seconds
            return _NumberIndex(numbers[codes], lambda keys: list(map(_moment_number, keys)))
        numbers = meaning.numbers.astype(complex) if meaning.exact else meaning.numbers
        numbers[list(meaning.exact)] = list(map(_exact_number, meaning.exact.values()))
        return _NumberIndex(numbers[codes], lambda keys: list(map(_exact_number, keys)))

    @cached_property
    def by_value(self) -> Index:
        if self.kind is Kind.NUMBER:
            return self.by_key
        cells = self._cells
        numbers = np.where(cells.where(pc.equal(cells.distinct, "")), np.nan, cells.codes)
        return _NumberIndex(numbers, lambda keys: np.flatnonzero(pc.is_in(cells.distinct, pa.array(keys, pa.string()))))

    @cached_property
    def blanks(self) -> Rows:
        return self.by_value[None] | (0 if self.kind is Kind.NUMBER else self.by_value.any_of(PLACEHOLDERS))

    @cached_property
    def unread(self) -> Rows:
        if self.kind in (Kind.TEXT, Kind.NUMBER):
            return 0
        return pack(self._cells.where(np.isnan(self._meaning.numbers) & ~self._cells.are_among(NO_VALUE | REMARKS)))

    @cached_property
    def commonest(self) -> Rows:
        return pack(self._cells.codes == np.bincount(self._cells.codes).argmax())

    @cached_property
    def spaced_words(self) -> dict[str, str]:
        return self._distinct.spaced_words

    def cells_at(self, rows: Rows) -> list[str]:
        return self._cells.at(unpack(rows, len(self._cells.codes)))

    def rows_holding(self, pattern: str) -> Rows:
        return pack(self._cells.where(pc.match_substring_regex(self._cells.distinct, pattern)))

    def near(self, question: str, stop_words: Collection[str]) -> Column:
        if self._cells.is_few:
            return self._distinct
        return self._of(np.array(self._word_search.quoted(question, stop_words), np.int64))

    def containing(self, phrase: Sequence[str]) -> list[str]:
        suspects = self._distinct if self._cells.is_few else self._of(self._word_search.suspects(phrase))
        return suspects.containing(phrase)

    def ordering(self, bound: Bound) -> tuple[Index, Any]:
        if not isinstance(bound, Date):
            return self.by_key, bound
        parts, (firsts, codes) = bound.known, self._days
        dates = (None if np.isnan(n) else date_from_number(int(n)) for n in self._meaning.numbers[firsts])
        keys = [date[parts] if date and date[parts.start] else None for date in dates]
        return _NumberIndex(np.array(_date_numbers(keys), float)[codes], _date_numbers), bound[parts]

    def _keys_of(self, rows: Rows) -> list[Any]:
        return self._meaning.keys(self._cells.codes[unpack(rows, len(self._cells.codes))])

    def _of(self, positions: NDArray[Any]) -> Column:
        return self._meaning.column(positions, len(positions))

    @cached_property
    def _meaning(self) -> Meaning:
        return self._load()

    @property
    def _cells(self) -> Cells:
        return self._meaning.cells

    @property
    def _every(self) -> NDArray[np.int64]:
        return np.arange(len(self._cells.distinct))

    @cached_property
    def _distinct(self) -> Column:
        return self._of(self._every)

    @cached_property
    def _word_search(self) -> WordSearch:
        return WordSearch(self._cells.distinct)

    @cached_property
    def _days(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A distinct cell for each day, which leaves few, and which of those days each row has."""
        _, firsts, days = np.unique(self._meaning.numbers, return_index=True, return_inverse=True)
        return firsts, days[self._cells.codes]


def _floats(texts: pa.Array) -> NDArray[np.float64]:
    return np.array(pc.if_else(pc.equal(texts, ""), "nan", texts).cast(pa.float64()))


def _date_numbers(dates: list[Any]) -> list[float | None]:
    return [date and reduce(lambda high, low: 100 * high + low, date) for date in dates]


def _moment_number(key: Any) -> complex:
    return date_as_number(key) + 1j * key.seconds if isinstance(key, Moment) else date_as_number(key)


def _exact_number(number: float) -> complex:
    return complex(number, number.decimal - as_decimal(float(number))) if isinstance(number, Exact) else number
