"""The one grammar for a cell that holds a number. A cell is understood whole, or not at all."""

import math
import re
import unicodedata
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from executors.values.units import CURRENCIES, NUMBER, units_named

MAX_LENGTH = 120
"""No longer cell is a number or a date, which bounds the time that any cell can take."""


class Form(Enum):
    PLAIN = auto()
    """Digits, with any sign, currency and unit: -$1,200.50, (7), 12 km, 1.2M"""
    COMPUTED = auto()
    """As PLAIN, but its digits are not its number as they stand: 2.5E+06, 1 1/2, 5 ft 11 in"""
    CLOCK = auto()
    """3:02.5, 1200:30:00, 2 days 3:00:00, 9:30 pm"""
    CODE = auto()
    """007, Week 3, +4915112345678"""
    SCORE = auto()
    """W 31-14, which counts as its left side"""
    RANGE = auto()
    """18-29, <10, 65+, (0, 5]. It counts as its first number."""


class Amount(NamedTuple):
    form: Form
    terms: tuple[tuple[Fraction, str], ...]
    """Each number with its unit's name. The amount is their sum."""
    label: str = ""
    """A currency, what stands before a code's digits, or a clock's "am" or "pm"."""
    limits: tuple[float, float] | None = None
    """Of a range."""

    @property
    def unit(self) -> str:
        return self.terms[0][1]


_SIGNS = str.maketrans("−–—\u00a0\u202f\u2009０１２３４５６７８９．，－％＄￥⁄", "---   0123456789.,-%$¥/")
_CURRENCY = f"(?i:{'|'.join(CURRENCIES.values())})"
_FOOTNOTE_MARK = re.compile(r" ?(?:[*†‡]{1,3}|\[\w{1,2}\])$")
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) ?-")
_LETTER = r"[^\W\d_½¼¾⅓⅔⅛⅜⅝⅞²³]"
_UNIT = rf"(?:{_LETTER}|[%°'\"′″’”/])(?:{_LETTER}|[%°'./ ])*?[23²³]?|/(?:5|10|100)"
_CLOCK = re.compile(
    r"(?P<sign>-?)(?:(?P<days>\d+) days?,? \+?)?(?P<first>\d+)(?::(?P<second>[0-5]\d))?(?::(?P<third>[0-5]\d))?"
    r"(?P<part>\.\d+)?(?: ?(?P<half>[ap])\.?m\.?)?",
    re.ASCII | re.IGNORECASE,
)
_CODE = re.compile(rf"(?P<label>{_LETTER}(?:{_LETTER}|[ .])*[-_#:]? ?|#|\+(?=\d{{10}})|(?=0\d))(?P<digits>[0-9]+)")
_SCORE = re.compile(r"[WLDT],? (\d{1,3}) ?[-:] ?\d{1,3}(?: \(?[A-Za-z0-9.]+\)?)?", re.ASCII)
_INTERVAL = re.compile(r"[\[(](-?(?:\d+(?:\.\d+)?|inf)), (-?(?:\d+(?:\.\d+)?|inf))[\])]", re.ASCII)
_BOUND = re.compile(
    r"(?P<below>[<≤]=?|under|less than|up to)?(?P<above>[>≥]=?|over|more than)? ?(?P<rest>.+?)(?P<up>\+)?", re.I
)
_RANGE = re.compile(r"(.*?\d[^\d-]{0,6}?)(?: ?- ?| to )([^-]*\d[^-]*)")
_VULGAR = re.compile("(?:([0-9]+) ?)?([½¼¾⅓⅔⅛⅜⅝⅞])")


def read_amount(text: str, decimal_mark: str = ".") -> Amount | None:
    if len(text) > MAX_LENGTH:
        return None
    text = _FOOTNOTE_MARK.sub("", " ".join(text.translate(_SIGNS).split()))
    text = _VULGAR.sub(_spelled_fraction, text)
    return (
        _clock(text)
        or _quantity(text, decimal_mark)
        or _code(text)
        or _compound(text, decimal_mark)
        or _range(text, decimal_mark)
    )


def _spelled_fraction(match: re.Match[str]) -> str:
    return f"{match[1] or 0} {Fraction(unicodedata.numeric(match[2])).limit_denominator(8)}"


def _figure(mark: str) -> str:
    group = "[, '’]" if mark == "." else "[. '’]"
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+" + (r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else "")
    return rf"(?:{grouped}|\d+)(?:[{mark}]\d+|[{mark}]$)?|[{mark}]\d+".replace(r"\d", "[0-9]")


@cache
def _quantity_pattern(mark: str) -> re.Pattern[str]:
    """Signs and a currency; then a fraction, or a figure with any exponent; then a unit, a currency and signs."""
    return re.compile(
        rf"(?P<signs>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<more_signs>[-(]?) ?"
        r"(?:(?:(?P<whole>[0-9]+)[ -]+)?(?P<over>[1-9][0-9]?)/(?P<under>[1-9][0-9]?)(?![0-9])"
        rf"|(?P<figure>{_figure(mark)})(?:(?:[eE]| ?[x×*] ?10\^)(?P<exponent>[-+]?[0-9]{{1,3}}))?)"
        rf" ?(?P<unit>{_UNIT})?? ?(?P<after>{_CURRENCY})? ?(?P<closing>[-)]?)(?: ?(?P<last>%|{_CURRENCY}))?"
    )


def _quantity(text: str, mark: str) -> Amount | None:
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        return Amount(Form.COMPUTED, ((Fraction(0), ""),), zero[1])
    if not (match := _quantity_pattern(mark).fullmatch(text)) or _is_padded(text):
        return None
    signs = match["signs"] + match["more_signs"] + match["closing"]
    unit = (match["unit"] or "").strip() + ("%" if match["last"] == "%" else "")
    currency = match["before"] or match["after"] or (match["last"] or "").strip("%")
    if signs not in ("", "+", "-", "()"):
        return None
    if match["figure"]:
        digits = re.sub(rf"[^0-9{mark}]", "", match["figure"]).replace(",", ".")
        size = Fraction(Decimal(f"{digits}e{match['exponent'] or 0}"))
    elif match["under"] in ("5", "10") and not (match["whole"] or unit):
        size, unit = Fraction(match["over"]), f"/{match['under']}"  # A rating
    elif (match["whole"] or unit) and int(match["over"]) < int(match["under"]):
        size = int(match["whole"] or 0) + Fraction(int(match["over"]), int(match["under"]))
    else:
        return None  # Alone, 3/8 could be a date or a tally.
    form = Form.PLAIN if match["figure"] and not match["exponent"] and not re.search("[0-9]", unit) else Form.COMPUTED
    scale, _, rest = unit.partition(" ")
    if rest and len(scale) > 2 and (scales := [known for known in units_named(scale) if known.dimension == NUMBER]):
        size, unit, form = size * scales[0].size, rest, Form.COMPUTED  # As in 1.2 million people
    return Amount(form, ((-size if signs in ("-", "()") else size, unit),), currency)


def _is_padded(text: str) -> bool:
    """Whether it is digits that a number would not be written with: 007, or a phone number's +4915112345678."""
    return bool(re.fullmatch(r"0[0-9]+|\+[0-9]{10,}", text))


def _clock(text: str) -> Amount | None:
    """Two parts have the unit ":", since only their column can say whether they are minutes or hours."""
    match = _CLOCK.fullmatch(text)
    if not match or not (match["second"] or match["half"]):
        return None
    first, second, third = (int(match[name] or 0) for name in ("first", "second", "third"))
    part = Fraction(match["part"] or 0)
    if match["half"]:
        if not 1 <= first <= 12 or match["sign"] or match["days"] or (part and not match["third"]):
            return None
        first = first % 12 + (12 if match["half"].lower() == "p" else 0)
    sign = -1 if match["sign"] else 1
    if match["days"]:  # As Python and pandas write it, the sign is the days' alone.
        first, sign = first + sign * 24 * int(match["days"]), 1
    if match["third"] or match["half"] or match["days"]:
        return Amount(Form.CLOCK, ((sign * (3600 * first + 60 * second + third + part), "s"),), match["half"] or "")
    return Amount(Form.CLOCK, ((sign * (60 * first + second + part), "s" if match["part"] else ":"),))


def _code(text: str) -> Amount | None:
    if score := _SCORE.fullmatch(text):
        return Amount(Form.SCORE, ((Fraction(score[1]), ""),))
    match = _CODE.fullmatch(text)
    return match and Amount(Form.CODE, ((Fraction(int(match["digits"])), ""),), match["label"].casefold().strip("+"))


def _compound(text: str, mark: str) -> Amount | None:
    """Several units, as in 1h 30m or 5'11. The same amount in other units may follow in brackets."""
    main, bracket, aside = text.partition(" (")
    if bracket:
        restated = _quantity(aside[:-1], mark) or _compound(aside[:-1], mark) if aside.endswith(")") else None
        amount = _quantity(main, mark) or _compound(main, mark)
        if not (amount and restated and units_named(amount.unit) and units_named(restated.unit)):
            return None
        return amount._replace(form=Form.COMPUTED)
    pieces = re.split(rf"(?<![0-9{mark}])([0-9]+(?:[{mark}][0-9]+)?)", text)
    numbers, names = pieces[1::2], [name.strip(" ,-").removesuffix(" and") for name in pieces[2::2]]
    if len(names) == 2 and not names[1] and any(unit.name == "ft" for unit in units_named(names[0])):
        names[1] = "in"
    if pieces[0] or len(names) < 2 or not all(map(units_named, names)):
        return None
    terms = zip((Fraction(number.replace(",", ".")) for number in numbers), names, strict=True)
    return Amount(Form.COMPUTED, tuple(terms))


def _range(text: str, mark: str) -> Amount | None:
    if interval := _INTERVAL.fullmatch(text):
        low, high = map(float, interval.groups())
        known = interval[1] if math.isfinite(low) else interval[2] if math.isfinite(high) else "0"
        return Amount(Form.RANGE, ((Fraction(known), ""),), limits=(low, high))
    if (bound := _BOUND.fullmatch(text)) and bound["rest"] != text and (amount := _quantity(bound["rest"], mark)):
        size = _float(amount)
        return amount._replace(form=Form.RANGE, limits=(-math.inf, size) if bound["below"] else (size, math.inf))
    ends = _RANGE.fullmatch(text)
    first, last = (_quantity(end, mark) or _code(end) for end in ends.groups()) if ends else (None, None)
    if not (first and last and first.unit in ("", last.unit)) or Form.CODE is first.form:
        return None
    sizes = sorted(map(_float, (first, last)))
    if re.fullmatch(r"[12][0-9]{3}-[0-9]{2}", text):  # A season, such as 1996-97
        sizes = [_float(first)] * 2
    return Amount(Form.RANGE, ((first.terms[0][0], last.unit),), first.label, (sizes[0], sizes[1]))


def _float(amount: Amount) -> float:
    number = amount.terms[0][0]
    return float(Decimal(number.numerator) / number.denominator)  # Too large, it is infinite and not an error.
