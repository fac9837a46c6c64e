"""The one unit in which a column's amounts are counted."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from executors.values.amounts import Amount, Form
from executors.values.text import words
from executors.values.units import BARE, NUMBER, SECONDS, TIME, Unit, units_named

_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_CODE, _WORD = "code", "word "


class Measure:
    """Most of a column's amounts are of one dimension. An amount of any other has no number."""

    def __init__(self, amounts: Sequence[tuple[Amount, int]], *, counts_hours: bool) -> None:
        """Each amount comes with how many cells are like it."""
        self._counts_hours = counts_hours
        self._has_scales = any(a.label or a.unit.lower() in ("k", "bn") for a, _ in amounts if a.form is not Form.CODE)
        votes: Counter[str] = Counter()
        for amount, count in amounts:
            if any(number for number, _ in amount.terms) or amount.unit:
                votes.update(dict.fromkeys(self._dimensions(amount), count))
        self._dimension = votes.most_common(1)[0][0] if votes else NUMBER
        fitting = [(amount, count) for amount, count in amounts if self._dimension in self._dimensions(amount)]
        self.is_clock = self._dimension == TIME and any(a.form is Form.CLOCK and a.terms[0][0] for a, _ in fitting)
        units: Counter[Unit] = Counter()
        for amount, count in fitting:
            units[self._unit(amount.terms[-1][1] if self._dimension == TIME else amount.unit) or BARE] += count
        self.is_mixed = len({unit.size for unit in units}) > 1 and self._dimension != NUMBER and not self.is_clock
        self.unit = SECONDS if self.is_clock else BARE if self._dimension == NUMBER else units.most_common(1)[0][0]

    def number(self, amount: Amount) -> Fraction | None:
        if self._dimension in self._dimensions(amount):
            sizes = ((number, self._unit(name) or self.unit) for number, name in amount.terms)
            return sum((number * unit.size for number, unit in sizes), Fraction()) / self.unit.size
        (number, name), *others = amount.terms
        is_bare = not (name or others or (amount.form is Form.CODE and amount.label))
        return number if is_bare and (not number or self._takes_bare(number)) else None

    def _takes_bare(self, number: Fraction) -> bool:
        """Among "3 boxes", 4 is boxes. Among "3 km" it could be metres, and among percentages 0.5 could be a half."""
        if self._dimension == f"{_WORD}%":
            return abs(number) > 1
        return self._dimension.startswith(_WORD) or (self.is_clock and number < 60 and number.denominator > 1)

    def _dimensions(self, amount: Amount) -> list[str]:
        if amount.form is Form.CODE and amount.label:
            return [f"{_CODE} {amount.label.rstrip(' -_#:.')}"]
        each = [[unit.dimension for unit in self._units(name)] for _, name in amount.terms]
        return [dimension for dimension in each[0] if all(dimension in others for others in each)]

    def _unit(self, name: str) -> Unit | None:
        return next((unit for unit in self._units(name) if unit.dimension == self._dimension), None)

    def _units(self, name: str) -> list[Unit]:
        if not name or name.lower() in _ORDINAL_ENDINGS:
            return [BARE]
        if name == ":":
            return [Unit(name, TIME, Fraction(60 if self._counts_hours else 1))]
        units = units_named(name)
        if name == "m":  # It is millions only beside money or thousands.
            units = [unit for unit in units if (unit.dimension == NUMBER) == self._has_scales]
        return units or [Unit(name, _WORD + (name if "%" in name or "/" in name else " ".join(words(name))))]
