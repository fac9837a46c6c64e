"""Units, scales and currencies: the words and signs that may stand beside a figure."""

from fractions import Fraction
from typing import NamedTuple

NUMBER, TIME, LENGTH = "number", "time", "length"
_DAY = 86400
_SIZES: dict[str, dict[str, int | str]] = {
    LENGTH: {
        "nm": "1e-9",
        "µm um": "1e-6",
        "mm millimetre millimeter": "1e-3",
        "cm centimetre centimeter": "1e-2",
        "m metre meter": 1,
        "km kilometre kilometer": 1000,
        "in inch inches \" ″ ” ''": "0.0254",
        "ft foot feet ' ′ ’": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {
        "µg ug mcg": "1e-6",
        "mg milligram": "1e-3",
        "g gram": 1,
        "kg kilo kilogram": 1000,
        "t tonne": 10**6,
        "oz ounce": "28.349523125",
        "lb": "453.59237",
    },
    TIME: {
        "ns": "1e-9",
        "µs us": "1e-6",
        "ms millisecond": "1e-3",
        "s sec second": 1,
        "min minute m": 60,
        "h hr hour": 3600,
        "day d": _DAY,
        "week wk w": 7 * _DAY,
        "month mo mon": 2_629_800,
        "year yr y": 31_557_600,
    },
    "volume": {"ml millilitre milliliter": 1, "cl": 10, "dl": 100, "l litre liter": 1000},
    "bytes": {"B byte": 1}
    | {f"{prefix}B {prefix.lower()}b": 1000**n for n, prefix in enumerate("KMGTP", 1)}
    | {f"{prefix}iB": 1024**n for n, prefix in enumerate("KMGTP", 1)},
    "bit rate": {f"{prefix}bps {prefix}bit/s": 1000**n for n, prefix in enumerate(("", "k", "M", "G"))}
    | {"Kbps": 1000, "MBps MB/s": 8 * 10**6, "GBps GB/s": 8 * 10**9},
    "frequency": {f"{prefix}Hz {prefix.lower()}hz": 1000**n for n, prefix in enumerate(("", "k", "M", "G"))},
    "power": {"mW": "1e-3", "W": 1, "kW": 1000, "MW": 10**6, "GW": 10**9},
    "energy": {f"{prefix}Wh": 1000**n for n, prefix in enumerate(("", "k", "M", "G", "T"))},
    NUMBER: {
        "thousand k K": 1000,
        "lakh": 10**5,
        "million M m mn MM mln mio": 10**6,
        "crore": 10**7,
        "billion B b bn bln": 10**9,
        "trillion T tn": 10**12,
    },
}
CURRENCIES = {
    "CR": "cr|credit",
    "DR": "dr|debit",
    "USD": r"usd|us\$",
    "CAD": r"cad|ca?\$",
    "AUD": r"aud|au?\$",
    "NZD": r"nzd|nz\$",
    "HKD": r"hkd|hk\$",
    "SGD": r"sgd|s\$",
    "BRL": r"brl|r\$",
    "EUR": "eur|euros?|€",
    "GBP": "gbp|pounds?|£",
    "JPY": "jpy|yen|円",
    "CNY": "cny|rmb|yuan|元",
    "INR": r"inr|rs\.?|₹",
    "CHF": r"chf|fr\.",
    "PLN": "pln|zł",
    "CZK": "czk|kč",
    "KRW": "krw|₩",
    "RUB": "rub|₽",
    "TRY": "₺",
    "ILS": "ils|₪",
    **{code: code.lower() for code in "AED ARS DKK HUF IDR MXN MYR NGN NOK PHP SAR SEK THB TWD UAH VND ZAR".split()},
    "kr": r"kr\.?",
    "$": r"\$|dollars?",
    "¥": "¥",
}
"""A pattern for each, in any case. The two sides of an account are here too, since they do not add up either."""


class Unit(NamedTuple):
    name: str
    dimension: str
    size: Fraction = Fraction(1)


BARE = Unit("", NUMBER)
SECONDS = Unit("s", TIME)
_UNITS: dict[str, list[Unit]] = {}
for _dimension, _sizes in _SIZES.items():
    for _names, _size in _sizes.items():
        for _name in _names.split():
            _UNITS.setdefault(_name, []).append(Unit(_names.split()[0], _dimension, Fraction(_size)))


def units_named(name: str) -> list[Unit]:
    """What a name may mean, the likeliest first: "m" is metres, minutes or millions. Case counts where it can."""
    name = name.removesuffix(".").replace("μ", "µ")
    singular = name.lower().removesuffix("s") if len(name) > 2 else ""
    return _UNITS.get(name) or _UNITS.get(name.lower()) or _UNITS.get(singular, [])
