"""Numbers with units, so that "900 m" sorts below "1.2 km"."""

import re
from collections import Counter
from collections.abc import Sequence

from executors.values.numbers import denoise
from executors.values.prose.numbers import NUMBER, number_of
from executors.values.units import units_named

_NAMES = "mm cm m km ft feet mi mile mg g kg t tonne oz lb sec second min minute h hr hour day week month year"
_NAMES += " kb mb gb tb hz khz mhz ghz"
_UNITS = {name: (unit.dimension, float(unit.size)) for name in _NAMES.split() for unit in units_named(name)[:1]}
_UNIT = re.compile(rf"[ \u00a0]?({'|'.join(_UNITS)})s?(?![\w/])", re.ASCII | re.IGNORECASE)


def in_one_unit(cells: Sequence[str]) -> list[float | None]:
    """The first number in each cell, converted to the unit that most cells use."""
    numbers, units = [], []
    for cell in cells:
        number = NUMBER.search(cell)
        name = number and _UNIT.match(cell, number.end())
        numbers.append(float(number_of(number)) if number else None)
        units.append(_UNITS[name[1].lower()] if name else None)
    for (dimension, size), _ in Counter(filter(None, units)).most_common(1):
        for i, (amount, unit) in enumerate(zip(numbers, units, strict=True)):
            if amount and unit and unit[0] == dimension and unit[1] != size:
                numbers[i] = denoise(amount * unit[1] / size)
    return numbers
