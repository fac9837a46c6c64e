"""A question's signs, amounts and dates, spelled so that they link to its table's keys."""

import re
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction

from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.table import Table
from executors.tables.traits import Traits
from executors.values.amounts import Amount, Form, read_amount
from executors.values.prose.dates import FIGURES, date_of
from executors.values.units import BARE, Unit, units_named

_SIGNS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", "!=": "is not", "<>": "is not"}
_SIGNS |= {"≠": "is not", ">": "more than", "<": "less than"}
_SIGN = re.compile(rf"({'|'.join(_SIGNS)}) ?([^\s?]+)")
_AMOUNT = re.compile(r"(?<![\w.:/-])(?!\d*0s\b)-?[$€£¥]?\d[^\s?!;]*(?: [^\s?!;]+){0,3}")
"""Where one may stand, with up to three more words. The 1990s are not seconds."""


def respelled(question: str, table: Table) -> str:
    """A label such as "<18" or "5k" is left for the linker to find."""

    def is_cell(text: str, kinds: Sequence[Kind]) -> bool:
        return any(column.by_value[text] for column in table.columns if column.kind in kinds)

    def sign_in_words(sign: re.Match[str]) -> str:
        return sign[0] if is_cell(sign[0], (Kind.TEXT, Kind.MEASURE)) else f" {_SIGNS[sign[1]]} {sign[2]}"

    question, start = _SIGN.sub(sign_in_words, question), 0
    while found := _AMOUNT.search(question, start):
        pieces = found[0].split(" ")
        start = found.start() + len(pieces[0])
        for size in range(len(pieces), 0, -1):
            text = " ".join(pieces[:size]).rstrip(".,")
            is_preposition = size == 2 and pieces[1] == "in" and len(pieces) > 2  # As in "over 5 in March"
            key = None if is_preposition or is_cell(text, (Kind.TEXT,)) else _as_key(text, table.columns)
            if key:
                question = question[: found.start()] + key + question[found.start() + len(text) :]
                start = found.start() + len(key)
                break
    return question


def with_iso_dates(question: str, day_first: bool) -> str:
    def respell(match: re.Match[str]) -> str:
        date = date_of(match, day_first or match["mark"] == ".")
        return str(date) if date.month else match[0]

    return FIGURES.sub(respell, question)


def _as_key(text: str, columns: Sequence[Column]) -> str | None:
    """An amount as the table's columns would count it, if they agree on that."""
    amount = read_amount(text)
    traits = [column.traits for column in columns if column.traits and column.kind in NUMERIC]
    if not amount or not traits:
        return None
    if amount.form is Form.CLOCK:
        return _in_hours(amount, traits)
    if re.fullmatch(r"[-\d.]+[eE][-+]?\d\d?", text):
        return _in_digits(amount.terms[0][0])
    if not amount.unit or amount.form not in (Form.PLAIN, Form.COMPUTED) or _is_in_a_header(amount.unit, columns):
        return None
    is_scaled = amount.label or amount.unit in ("k", "K", "M", "bn")
    units = {BARE} if is_scaled else {each.unit for each in traits} - {BARE}
    numbers = {number for unit in units if (number := _converted(amount, unit)) is not None}
    if len(numbers) != 1:
        return None
    (number,) = numbers
    return text if number == amount.terms[0][0] else _in_digits(number)


def _in_hours(amount: Amount, traits: Sequence[Traits]) -> str | None:
    """9:30 or 9 pm with its seconds written out, where the table's times have hours."""
    if {each.counts_hours for each in traits if each.is_clock} != {True} or not (amount.unit == ":" or amount.label):
        return None
    minutes, seconds = divmod(abs(int(amount.terms[0][0])) * (60 if amount.unit == ":" else 1), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _is_in_a_header(unit: str, columns: Sequence[Column]) -> bool:
    """Under "Days" or "Sales ($M)", a bare number is in that unit already."""
    headers = (
        column.name for column in columns if column.traits and column.traits.unit == BARE and column.kind in NUMERIC
    )
    names = (name for header in headers for name in re.findall(r"[^\W\d_]+", header.replace("000", " k ")))
    return any(set(units_named(name)) & set(units_named(unit)) for name in names if name != "in")


def _converted(amount: Amount, unit: Unit) -> Fraction | None:
    total = Fraction()
    for number, name in amount.terms:
        sizes = [known.size for known in units_named(name) if known.dimension == unit.dimension]
        if not sizes:
            return None
        total += number * sizes[0]
    return total / unit.size


def _in_digits(number: Fraction) -> str:
    return f"{Context(prec=13).divide(Decimal(number.numerator), number.denominator).normalize():f}"
