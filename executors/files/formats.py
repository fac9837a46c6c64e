"""Spellings that mean something only when a whole column uses them: "Jan-24" alone could be a day, and "3M" a firm."""

import re
from collections.abc import Callable, Collection

from executors.files.spelling import mostly_figures
from executors.values.dates import full_year
from executors.values.numbers import denoise
from executors.values.text import MONTHS
from executors.values.types import Date

_SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
_OTHER_MONTHS = """januar janvier janv enero ene, februar février févr febrero, märz mär mrz mars marzo,
    avril avr abril abr, mai mayo, juni juin junio, juli juillet juil julio, août agosto ago, septembre septiembre,
    oktober okt octobre octubre, novembre noviembre, dezember dez décembre déc diciembre dic"""
_ANY_MONTHS = MONTHS | {name: n for n, names in enumerate(_OTHER_MONTHS.split(","), 1) for name in names.split()}
_Key = Date | float
_FEET = r"(?P<feet>\d{1,3}) ?(?:ft\.?|feet|foot|['′’])[ -]?"
_INCHES = r"(?P<inches>(?:1[01]|\d)(?:\.\d{1,3})?)(?!\d)(?: ?(?:in(?:ch(?:es)?)?\b\.?|[\"″”]|''))?"
HEIGHT = re.compile(_FEET + _INCHES, re.ASCII)


def feet(match: re.Match[str]) -> float:
    if match["feet"]:
        return denoise(int(match["feet"]) + float(match["inches"] or 0) / 12)
    return denoise(float(match["metric"]) / (30.48 if match["centi"] else 0.3048))


def _elapsed(match: re.Match[str]) -> float:
    return sum(float(part or 0) * size for part, size in zip(match.groups(), (60, 1, 1 / 60), strict=True))


# A pattern for every cell, a pattern for at least one (the sign that this is the format), and how to read a cell.
_FORMATS: tuple[tuple[str, str, Callable[[re.Match[str]], _Key]], ...] = (
    (r"([12]\d{3})-(0[1-9]|1[0-2])-([0-3]\d)T[\d:.+Z-]+", "", lambda m: Date(*map(int, m.groups()))),
    (
        rf"(?:([0-3]?\d)-)?({'|'.join(MONTHS)})-(\d\d)",
        "",
        lambda m: Date(full_year(int(m[3])), MONTHS[m[2].lower()], int(m[1] or 0)),
    ),
    (
        rf"([0-3]?\d)\.? ?(?:de )?({'|'.join(_ANY_MONTHS)})\.? ?(?:de )?([12]\d{{3}})",
        "",
        lambda m: Date(int(m[3]), _ANY_MONTHS[m[2].lower()], int(m[1])),
    ),
    (r"(0?[1-9]|1[0-2])/([12]\d{3})", "", lambda m: Date(int(m[2]), int(m[1]))),
    (r"Q([1-4])[ /-]?([12]\d{3})", "", lambda m: Date(int(m[2]), 3 * int(m[1]) - 2)),
    (r"([12]\d{3})[ /-]?Q([1-4])", "", lambda m: Date(int(m[1]), 3 * int(m[2]) - 2)),
    (
        r"(-?)[$€£¥]?(\d{1,15}(?:\.\d{1,9})?)((?-i:[kKMB]|bn)?)",
        r"[$€£¥].*\D$|\d[kK]",
        lambda m: denoise(float(m[1] + m[2]) * _SCALES[m[3].lower()]),
    ),
    (
        rf"(?:{_FEET}(?:{_INCHES})?|(?P<metric>\d{{1,3}}(?:\.\d{{1,3}})?) ?(?P<centi>c?)m)(?: \(.*\))?",
        HEIGHT.pattern,
        feet,
    ),
    (r"(?=\d)(?:(\d{1,6})h ?)?(?:(\d{1,6})m ?)?(?:(\d{1,6})s)?", r"h ?\d+m", _elapsed),
)
_MONTH = re.compile(r"([12]\d{3})-(0[1-9]|1[0-2])", re.ASCII)


def formatted_keys(cells: Collection[str]) -> dict[str, _Key]:
    """Each cell's date or number if all that have a digit share one of these formats, and otherwise nothing."""
    cells = mostly_figures(cells)
    for pattern, sign, read in _FORMATS:
        whole = re.compile(pattern, re.ASCII | re.IGNORECASE)
        if all(map(whole.fullmatch, cells)) and any(re.search(sign, cell) for cell in cells):
            return {match[0]: read(match) for match in map(whole.fullmatch, cells) if match}
    if all(map(_MONTH.fullmatch, cells)):
        months = {cell: Date(int(cell[:4]), int(cell[5:])) for cell in cells}
        if any(date.month != (date.year + 1) % 100 for date in months.values()):  # 2001-02 and 2002-03 are seasons.
            return dict(months)
    return {}
