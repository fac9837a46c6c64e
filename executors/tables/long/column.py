"""A column that behaves as any other under the interpreter, but builds nothing per row in Python."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.tables.column import PLACEHOLDERS, Column, Kind
from executors.tables.long.cells import Cells, pack, unpack
from executors.tables.long.word_search import WordSearch
from executors.tables.parts import Part, part_values
from executors.tables.rows import Index, Rows
from executors.values.printing import render
from executors.values.types import Bound, Date, Value

Reader: TypeAlias = Callable[[list[str]], Column]
"""Makes an ordinary column of some distinct cells. It decides what they mean, so that both kinds of table agree."""
_TIME_OF_DAY = r"[T ]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[-+][\d:]+| ?[AaPp][Mm])?$"


class _NumberIndex(Index):
    """Each row's key is a number, or NaN for none. `encode` turns any keys into such numbers."""

    def __init__(self, numbers: NDArray[np.float64], encode: Callable[[list[Any]], Any]) -> None:
        self.size, self._numbers, self._encode = len(numbers), numbers, encode

    def __missing__(self, key: Any) -> Rows:
        return pack(np.isnan(self._numbers)) if key is None else self.any_of([key])

    def any_of(self, keys: Iterable[Any]) -> Rows:
        return pack(np.isin(self._numbers, self._encode(list(keys))))

    def below(self, bound: Any, *, inclusive: bool = False) -> Rows:
        return pack((np.less_equal if inclusive else np.less)(self._numbers, self._encode([bound])[0]))


class LongColumn(Column):
    def __init__(self, sample: Column, body: Rows, load: Callable[[], Cells], read: Reader) -> None:
        """`sample` gives the name and the kind."""
        self.name, self.body, self._kind = sample.name, body, sample.kind
        self.formatted, self.day_first, self.is_clock = sample.formatted, sample.day_first, sample.is_clock
        self._load, self._read = load, read

    def prepare(self) -> None:
        """Do now what any question might need, so that the first is as quick as the rest."""
        if self.kind in (Kind.NUMBER, Kind.DATE):
            _ = self.by_key
        if self.kind is not Kind.NUMBER:
            _ = self.near("", ()).cells_by_word

    def part(self, part: Part, sample: Column) -> "LongColumn":
        def load() -> Cells:
            if part is Part.NUMBER:
                return Cells(pa.array(self._numbers, from_pandas=True).cast(pa.string()).fill_null(""))
            cells, column = self._dates if self.kind is Kind.DATE else (self._cells, self._distinct)
            return Cells(pa.array(list(map(render, part_values(column, part))), pa.string()), cells.codes)

        derived = LongColumn(sample, self.body, load, lambda cells: Column(sample.name, cells, 0, sample.kind))
        derived._whole = self if part is Part.NUMBER else None
        return derived

    _whole: "LongColumn | None" = None
    """The column whose numbers these are."""

    @cached_property
    def cells(self) -> list[str]:  # type: ignore[override]
        return self._cells.expand(self._cells.distinct.to_pylist())

    @cached_property
    def keys(self) -> list[Any]:
        if self.kind is Kind.DATE:
            return self._dates[0].expand(self._dates[1].keys)
        keys: list[Any] = pa.array(self._numbers, from_pandas=True).to_pylist()
        return keys

    @cached_property
    def values(self) -> list[Value]:
        if self.kind is Kind.NUMBER:
            return self.keys
        return self._cells.expand([cell or None for cell in self._cells.distinct.to_pylist()])

    @cached_property
    def by_key(self) -> Index:
        return self._date_index(slice(0, 3)) if self.kind is Kind.DATE else _NumberIndex(self._numbers, list)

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
        return self._read(self._cells.texts(np.array(self._word_search.quoted(question, stop_words), np.int64)))

    def containing(self, phrase: Sequence[str]) -> list[str]:
        few = self._cells.is_few
        return (
            self._distinct if few else self._read(self._cells.texts(self._word_search.suspects(phrase)))
        ).containing(phrase)

    def ordering(self, bound: Bound) -> tuple[Index, Any]:
        return (self._date_index(bound.known), bound[bound.known]) if isinstance(bound, Date) else (self.by_key, bound)

    @cached_property
    def _cells(self) -> Cells:
        return self._load()

    @cached_property
    def _distinct(self) -> Column:
        return self._read(self._cells.distinct.to_pylist())

    @cached_property
    def _word_search(self) -> WordSearch:
        return WordSearch(self._cells.distinct)

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        if self._whole:
            return self._whole._numbers
        if self.kind is Kind.TEXT:
            return np.full(len(self._cells.codes), np.nan)
        return self._cells.numbers(lambda texts: self._read(texts).keys)

    @cached_property
    def _dates(self) -> tuple[Cells, Column]:
        """The cells without their times of day, which leaves few distinct ones, and those as a column."""
        if self._cells.is_few:
            return self._cells, self._distinct
        days = Cells(pc.replace_substring_regex(self._cells.distinct, _TIME_OF_DAY, ""), self._cells.codes)
        return days, self._read(days.distinct.to_pylist())

    def _date_index(self, parts: slice) -> Index:
        cells, column = self._dates
        needed = 0 if parts == slice(0, 3) else parts.start
        keys = [date[parts] if date and date[needed] else None for date in column.keys]
        return _NumberIndex(np.array(_date_numbers(keys), float)[cells.codes], _date_numbers)


def _date_numbers(dates: list[Any]) -> list[float | None]:
    return [date and reduce(lambda high, low: 100 * high + low, date) for date in dates]
