"""A question's signs, amounts and dates, spelled so that they link to its table's keys."""

import re
from decimal import Context, Decimal
from fractions import Fraction

from executors.tables.column import Column, Kind
from executors.tables.table import Table
from executors.values.amounts import Amount, Form, read_amount
from executors.values.prose.dates import FIGURES, date_of
from executors.values.units import BARE, NUMBER, Unit, units_named

_SIGNS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", "!=": "is not", "<>": "is not"}
_SIGNS |= {"≠": "is not", ">": "more than", "<": "less than"}
_SIGN = re.compile(rf"({'|'.join(_SIGNS)}) ?([^\s?]+)")
_PIECE = re.compile(r"[^\s?!;]+(?<![.,])")
_LONGEST_AMOUNT = 4


def respelled(question: str, table: Table) -> str:
    """What is a cell as it stands, such as "<18" or "900 ms", is left for the linker to find."""
    texts = [column for column in table.columns if column.kind is not Kind.NUMBER]

    def is_cell(text: str) -> bool:
        return any(column.by_value[text] for column in texts)

    question = _SIGN.sub(lambda sign: sign[0] if is_cell(sign[0]) else f" {_SIGNS[sign[1]]} {sign[2]}", question)
    pieces, done = list(_PIECE.finditer(question)), 0
    changes = []
    for i, first in enumerate(pieces):
        if first.start() < done or not re.match(r"[-$€£¥]*\d", first[0]):
            continue
        for last in reversed(pieces[i : i + _LONGEST_AMOUNT]):
            text = question[first.start() : last.end()]
            amount = read_amount(text)
            if amount and (number := _as_key(amount, text, table.columns)):
                is_label = any(column.by_value[text] and column.kind is Kind.TEXT for column in texts)
                changes.append((first.start(), done := last.end(), text if is_label else number))
                break
    for start, end, number in reversed(changes):
        question = question[:start] + number + question[end:]
    return question


def with_iso_dates(question: str, day_first: bool) -> str:
    def respell(match: re.Match[str]) -> str:
        date = date_of(match, day_first or match["mark"] == ".")
        return str(date) if date.month else match[0]

    return FIGURES.sub(respell, question)


def _as_key(amount: Amount, text: str, columns: tuple[Column, ...]) -> str | None:
    """The amount as the table's columns would count it, if they agree on that."""
    traits = [column.traits for column in columns if column.traits and column.kind in (Kind.NUMBER, Kind.MEASURE)]
    if amount.form is Form.CLOCK:
        hours = {each.counts_hours for each in traits if each.is_clock}
        seconds = int(amount.terms[0][0]) * (60 if amount.unit == ":" else 1)
        is_open = (amount.unit == ":" or amount.label) and hours == {True} and seconds >= 0
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}" if is_open else None
    if amount.form not in (Form.PLAIN, Form.COMPUTED) or not traits:
        return None
    if not amount.unit:
        return _in_digits(amount.terms[0][0]) if re.fullmatch(r"[-\d.]+[eE][-+]?\d\d?", text) else None
    units = {each.unit for each in traits if each.unit != BARE}
    if amount.unit in ("k", "K", "M", "bn") or (amount.label and amount.unit.lower() in ("m", "b")):
        units = units | {BARE} if amount.unit != "M" or amount.label or not units else units
    numbers = {number for unit in units if (number := _converted(amount, unit)) is not None}
    if len(numbers) != 1:
        return None
    (number,) = numbers
    return text if number == amount.terms[0][0] else _in_digits(number)


def _converted(amount: Amount, unit: Unit) -> Fraction | None:
    sizes = [
        next((u.size for u in units_named(name) if u.dimension == unit.dimension), None) for _, name in amount.terms
    ]
    if None in sizes or (amount.label and unit.dimension != NUMBER):
        return None
    return (
        sum((number * (size or 0) for (number, _), size in zip(amount.terms, sizes, strict=True)), Fraction())
        / unit.size
    )


def _in_digits(number: Fraction) -> str:
    return f"{Context(prec=13).divide(Decimal(number.numerator), number.denominator).normalize():f}"
