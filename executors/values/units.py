"""Numbers with units, so that "900 m" sorts below "1.2 km"."""

import re
from collections import Counter
from collections.abc import Sequence

from executors.values.numbers import NUMBER, denoise, number_of

_DAY = 86400.0
_DIMENSIONS = (
    {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "km": 1e3, "ft": 0.3048, "feet": 0.3048, "mi": 1609.344, "mile": 1609.344},
    {"mg": 1e-3, "g": 1.0, "kg": 1e3, "t": 1e6, "tonne": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"sec": 1.0, "second": 1.0, "min": 60.0, "minute": 60.0, "h": 3600.0, "hr": 3600.0, "hour": 3600.0, "day": _DAY}
    | {"week": 7 * _DAY, "month": 365.25 * _DAY / 12, "year": 365.25 * _DAY},
    {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
)
_UNITS = {unit: (dimension, size) for dimension, units in enumerate(_DIMENSIONS) for unit, size in units.items()}
_UNIT = re.compile(rf"[ \u00a0]?({'|'.join(_UNITS)})s?(?![\w/])", re.ASCII | re.IGNORECASE)


def in_one_unit(cells: Sequence[str]) -> list[float | None]:
    """The first number in each cell, converted to the unit that most cells use."""
    numbers, units = [], []
    for cell in cells:
        number = NUMBER.search(cell)
        name = number and _UNIT.match(cell, number.end())
        numbers.append(number_of(number) if number else None)
        units.append(_UNITS[name[1].lower()] if name else None)
    for (dimension, size), _ in Counter(filter(None, units)).most_common(1):
        for i, (amount, unit) in enumerate(zip(numbers, units, strict=True)):
            if amount and unit and unit[0] == dimension and unit[1] != size:
                numbers[i] = denoise(amount * unit[1] / size)
    return numbers
