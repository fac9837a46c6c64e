"""A question's numbers, in the unit of each column that they could be compared with."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from executors.values.numbers import denoise
from executors.values.text import fold
from executors.values.units import BARE, NUMBER, TIME, Unit, units_named
from nlprog.linking.catalog import Item
from nlprog.linking.links import Quantity
from nlprog.linking.question import Question, Span

_PERCENT = ("%", "percent", "pct")
_USUAL_TIMES = [units_named(name)[0] for name in ("second", "minute", "hour", "day", "month")]
_ONE_OF_A_UNIT = re.compile(r"\b(half (?:an? )?|an? )(?=(?:second|minute|hour|day|week|month|year|kilo|mile)\b)", re.I)
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_WORDS: dict[str, tuple[float, ...]] = {word: (number,) for word, number in _SCALES.items()}
_WORDS |= {"half": (0.5, 50.0), "dozen": (12.0,), "runner": (2.0,)}
_WORDS |= dict.fromkeys(("single", "solo", "multiple", "several", "unique", "repeat", "duplicate"), (1.0,))
_MAX_FRACTION = 3


def in_plain_numbers(question: Question, mentioned: Sequence[Quantity]) -> list[Quantity]:
    """With "minus 5" as -5, and the numbers in "two million", "a dozen" and "half an hour"."""
    found = []
    for quantity in mentioned:
        start, value = quantity.span.start, quantity.value
        before = [token.lower() for token in question.tokens[max(start - 2, 0) : start]]
        is_sign = before[-1:] == ["negative"] or (before[-1:] == ["minus"] and question.is_plain(fold(before[0])))
        if isinstance(value, float) and is_sign:
            quantity = quantity._replace(span=Span(start - 1, quantity.span.end), value=-value)
        if quantity.spelled and isinstance(value, float) and (scale := _SCALES.get(_word_after(question, quantity))):
            quantity = Quantity(Span(start, quantity.span.end + 1), value * scale)
        found.append(quantity)
    taken = sum({quantity.span.bits for quantity in found})
    for i, word in enumerate(question.words):
        if not taken >> i & 1:
            found += [Quantity(Span(i, i + 1), number, spelled=True) for number in _WORDS.get(word, ())]
    for match in _ONE_OF_A_UNIT.finditer(question.text):
        span = question.span_at(match.start(), match.end() - 1)
        found.append(Quantity(span, 0.5 if match[1].lower().startswith("half") else 1.0, spelled=True))
    return found


def for_column(question: Question, mentioned: Sequence[Quantity], item: Item) -> Iterator[Quantity]:
    """20% may be 0.2, and 2 hours 120. Where the column's unit is known, only the number in that unit is given."""
    for quantity in mentioned:
        if quantity.until:
            yield quantity
        elif isinstance(quantity.value, float):
            numbers = _converted(quantity.value, _word_after(question, quantity), item)
            yield from (quantity._replace(value=number) for number in dict.fromkeys(numbers))


def for_any_figure(question: Question, quantity: Quantity) -> list[float]:
    """What a number may be when it is compared with a ratio or with a count of days."""
    number, word = quantity.value, _word_after(question, quantity)
    assert isinstance(number, float)
    if word in _PERCENT:
        return [number, denoise(number / 100)]
    days = {"week": 7, "month": 30, "year": 365}.get(word.removesuffix("s"))
    return [number, number * days] if days else [number]


def _word_after(question: Question, quantity: Quantity) -> str:
    """Its unit may be written with it, as in 5kg."""
    last, following = question.tokens[quantity.span.end - 1], question.tokens[quantity.span.end : quantity.span.end + 1]
    attached = re.fullmatch(r"[\d.,]+([^\W\d]+)", last)
    return (attached[1] if attached else "".join(following)).lower()


def _converted(number: float, word: str, item: Item) -> list[float]:
    assert item.column
    keys, traits = item.column.by_key.ascending, item.column.traits
    if word in _PERCENT:
        largest = max(map(abs, keys[:1] + keys[-1:]), default=0)
        in_percent = any(name in item.caption for name in _PERCENT) and largest > 1
        if in_percent or largest > _MAX_FRACTION or "%" in "".join(item.column.cells_at(item.column.commonest)[:1]):
            return [number]
        return [denoise(number / 100), *[number] * (largest > 1)]
    named = [unit for name in item.caption.split() if name != "in" for unit in units_named(name.strip("()[]$,"))]
    own = [traits.unit] if traits and traits.unit != BARE else named
    asked = [] if word == "in" or word in _SCALES else units_named(word)
    for unit in asked:
        if same := next((other for other in own if other.dimension == unit.dimension), None):
            return [_in_unit(number, unit, same)]
    guesses = [_in_unit(number, BARE, scale) for scale in named if scale.dimension == NUMBER]
    guesses += [_in_unit(number, scale, BARE) for scale in asked if scale.dimension == NUMBER]
    guesses += [_in_unit(number, unit, usual) for unit in asked[:1] if unit.dimension == TIME for usual in _USUAL_TIMES]
    return [number, *(guess for guess in guesses if keys and keys[0] <= guess <= keys[-1] and guess >= 0.5)]


def _in_unit(number: float, unit: Unit, wanted: Unit) -> float:
    return denoise(float(Fraction(number) * unit.size / wanted.size))
