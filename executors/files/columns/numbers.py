"""A column of numbers: its decimal mark, its unit, and whether an answer may give its cells as bare numbers."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from executors.files.columns.digits import read_numbers, shapes_of
from executors.files.columns.names import Topic, is_about, names_codes
from executors.files.columns.raw import RawColumn
from executors.files.columns.units import Measure
from executors.tables.column import Kind
from executors.tables.meaning import Meaning
from executors.tables.traits import NO_VALUE
from executors.values.amounts import Amount, Form, read_amount
from executors.values.typed import Type


class _Example(NamedTuple):
    text: str
    cells: int
    """How many different cells have its shape."""
    amount: Amount


class NumberColumn:
    def __init__(self, raw: RawColumn) -> None:
        self._raw, self._shapes = raw, shapes_of(raw)
        self._examples: dict[str, list[_Example]] = {}

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark under which more of its cells are numbers, if there is one. Programs write a point."""
        if self._raw.type is not Type.TEXT:
            return "."
        point, comma = (sum(example.cells for example in self._read(mark)) for mark in ".,")
        return "," if comma > point else "." if point > comma or self._raw.has_schema else None

    @property
    def unclear(self) -> str | None:
        """A cell that is a different number under each mark."""
        return next((text for text, _, amount in self._read(".") if read_amount(text, ",") not in (None, amount)), None)

    def meaning(self, mark: str) -> Meaning:
        raw, examples = self._raw, self._read(mark)
        counts_hours = self._counts_hours(examples)
        measure = Measure([(amount, cells) for _, cells, amount in examples], counts_hours=counts_hours)
        examples = [example for example in examples if measure.number(example.amount) is not None]
        forms = {example.amount.form for example in examples}

        is_named_code = (
            raw.type is Type.TEXT and names_codes(raw.name) and not all(text.isdecimal() for text, _, _ in examples)
        )
        is_version = is_named_code and any(mark in text for text, _, _ in examples)  # 1.10 is not 1.1.
        numbers = read_numbers(raw.cells, [] if is_version else self._shapes, measure, mark)
        has_unread = bool(np.isnan(numbers.floats[raw.judged]).any())
        has_hours = np.nanmax(numbers.floats, initial=0) >= 3600 and all(
            amount.unit != ":" for _, _, amount in examples
        )
        traits = raw.traits._replace(
            places=numbers.places,
            digits=numbers.digits,
            unit=measure.unit,
            is_clock=measure.is_clock,
            counts_hours=measure.is_clock and (counts_hours or bool(has_hours)),
            is_code=is_named_code or any(amount.form is Form.CODE and len(text) > 2 for text, _, amount in examples),
            has_ranges=Form.RANGE in forms,
            has_pieces=has_unread or Form.RANGE in forms or Form.SCORE in forms,
            decimal_mark=mark,
            notes=(f"{raw.name} mixes units, and is counted in {measure.unit.name}.",) if measure.is_mixed else (),
        )
        is_number = not (has_unread or is_named_code or self._must_keep_text()) and all(map(_is_bare, examples))
        return Meaning(
            raw.name, raw.cells, Kind.NUMBER if is_number else Kind.MEASURE, traits, numbers.floats, numbers.exact
        )

    def _read(self, mark: str) -> list[_Example]:
        """A cell of each of the body's shapes that is understood."""
        if mark not in self._examples:
            amounts = ((shape, read_amount(shape.example, mark)) for shape in self._shapes if shape.judged)
            self._examples[mark] = [
                _Example(shape.example, shape.judged, amount) for shape, amount in amounts if amount
            ]
        return self._examples[mark]

    def _must_keep_text(self) -> bool:
        """If it has remarks such as TBD, or its source says that it holds something other than numbers."""
        raw = self._raw
        has_remarks = (~raw.filled & ~raw.cells.are_among(NO_VALUE) & raw.cells.present(raw.body)).any()
        return bool(has_remarks) or (raw.has_schema and raw.type is not Type.NUMBER)

    def _counts_hours(self, examples: list[_Example]) -> bool:
        """Whether 9:30 is hours: under such a header, beside "pm", or written as 09:30 beside 14:05:30."""
        clocks = [example for example in examples if example.amount.form is Form.CLOCK]
        are_padded = all(re.fullmatch(r"[0-2]\d(:\d\d){1,2}", text) for text, _, _ in clocks)
        are_times_of_day = any(amount.label for _, _, amount in clocks) or (
            are_padded and len({len(c.text) for c in clocks}) > 1
        )
        return are_times_of_day or is_about(self._raw.name, Topic.HOURS)


def _is_bare(example: _Example) -> bool:
    """Whether an answer loses nothing but a sign such as $ or % by giving the number."""
    text, _, amount = example
    is_figure = (
        amount.form in (Form.PLAIN, Form.COMPUTED) and len(amount.terms) == 1 and not re.search("[/¼-¾⅓-⅞]", text)
    )
    return is_figure and amount.unit in ("", "%") and len(amount.label) < 2
