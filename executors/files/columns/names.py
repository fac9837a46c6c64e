"""What a header says about its column."""

import re
from enum import Enum

from executors.values.text import words


class Topic(Enum):
    CODE = """id ids code key sku isbn ean upc zip postcode postal phone telephone tel mobile fax version release build
        ver section clause chapter serial ref reference account iban ssn pin barcode"""
    """Its numbers name things."""
    POSITION = "no nr num number rank pos position index year yr season row"
    """It counts rows, or is the last word of a code's name."""
    VERBATIM = "user username login handle password token file filename path url symbol unit variable word gene tag"
    """Its case matters."""
    AMOUNT = """amount balance budget cost count fee income mileage paid pay population price profit qty quantity
        revenue salary sales spend total units value views wage weight"""
    DATE = "date dob datum fecha"
    PAST = "born birth birthday birthdate dob hired founded joined died"
    HOURS = "hour hr arrival departure arrive depart start end open close clock"


_WORDS = {topic: frozenset(words(topic.value)) for topic in Topic}


def is_about(name: str, *topics: Topic) -> bool:
    return any(not _WORDS[topic].isdisjoint(_words(name)) for topic in topics)


def names_codes(name: str) -> bool:
    """As "Phone" and "Order ID" do, but not "Phone bill" or "Mobile sales"."""
    rest = [word for word in _words(name) if word not in _WORDS[Topic.POSITION]]
    return bool(rest) and rest[-1] in _WORDS[Topic.CODE]


def names_positions(name: str) -> bool:
    return name == "#" or (
        bool(_words(name)) and _WORDS[Topic.POSITION].issuperset(_words(name)) and name.lower() != "number"
    )


def names_dates(name: str) -> bool:
    """As "Due date" and "Date of birth" do, but not "Sales to date" or "Salary at hire date"."""
    named = _words(name)
    has_preposition = not {"to", "at", "on", "by", "per", "since", "until"}.isdisjoint(named[:-1])
    return not has_preposition and not _WORDS[Topic.DATE].isdisjoint(named[:1] + named[-1:])


def _words(name: str) -> tuple[str, ...]:
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
