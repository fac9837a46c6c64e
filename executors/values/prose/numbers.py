"""Numbers in running text."""

import re
from decimal import Decimal

from executors.values.numbers import as_number, denoise

_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
NUMBER = re.compile(
    r"(?P<clock>\d{1,3}(?::\d\d){1,2}(?:\.\d{1,9})?)(?:\s?(?P<half>[ap])\.?m\b)?"
    r"|(?P<sign>(?<![\w)])[-−–](?=[$€£¥]?\.?\d))?[$€£¥]?"
    r"(?P<digits>\d{1,3}(?:[, \u00a0\u202f]\d{3}){1,9}(?!\d)(?:\.\d+)?|\d{1,30}(?:\.\d+)?|(?<![\w.])\.\d+)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)}))?",
    re.ASCII | re.IGNORECASE,
)
_PLAIN = re.compile(r"[-−+]?[$€£¥]?((?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?) ?[%€]?", re.ASCII)
_GROUPING = re.compile(r"[^\d.]")
_MAX_EXACT_DIGITS = 15


def number_of(match: re.Match[str]) -> float:
    """The value of a `NUMBER` match. A time such as 3:02.5 counts in seconds."""
    if match["half"]:
        hours, minutes = map(float, match["clock"].split(":")[:2])
        return (hours % 12 + 12 * (match["half"].lower() == "p")) * 3600 + minutes * 60
    if match["clock"]:
        return denoise(sum(float(part) * 60.0**i for i, part in enumerate(reversed(match["clock"].split(":")))))
    digits = _GROUPING.sub("", match["digits"])
    size = float(digits) if len(digits) <= _MAX_EXACT_DIGITS else as_number(Decimal(digits))
    if match["scale"]:
        size = denoise(size * _SCALES[match["scale"].lower()])
    return -size if match["sign"] and size else size


def first_number(text: str) -> float | None:
    match = NUMBER.search(text)
    return number_of(match) if match else None


def is_plain_number(text: str) -> bool:
    """Whether `text` is one number and nothing else. Identifiers such as 007, or too long for a float, are not."""
    match = _PLAIN.fullmatch(text)
    return match is not None and sum(map(str.isdigit, match[1])) <= _MAX_EXACT_DIGITS
