"""Business tables drawn at random: logs in which names repeat, and lists in which they don't."""

import datetime
import re
from random import Random
from typing import NamedTuple

import msgspec

from executors.tables.table import Table

_DATE_STYLES = ("{0:%Y-%m-%d}", "{0:%Y-%m-%d}", "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b %Y}", "{0:%Y-%m-%d} 09:30")
_ID_STYLES = ("{}", "{}", "{}", "A-{}", "{:06}", "INV{}")
_NOTE_HEADERS = ("Note", "Notes", "Comment", "Remarks", "Latest comment", "Description")


class Subject(msgspec.Struct, forbid_unknown_fields=True):
    nouns: str
    names: str
    groups: list[str]
    figures: list[str]
    date: str
    id: str = ""
    things: str = ""
    act: str = ""
    repeats: bool = False
    dev: bool = False


class Subjects(msgspec.Struct):
    words: dict[str, list[str]]
    """For each kind of name, the choices for each of its words."""
    subject: list[Subject]

    def name(self, kind: str, random: Random) -> str:
        return " ".join(random.choice(choices.split()) for choices in self.words[kind])


class Field(NamedTuple):
    header: str
    said: list[str]
    """What a question may call it."""
    contents: str
    cells: list[str]


class Drawn(NamedTuple):
    subject: Subject
    table: Table
    fields: dict[str, list[Field]]
    """By role: id, name, thing, group, figure, date and note."""


def draw_table(subjects: Subjects, subject: Subject, random: Random) -> Drawn:
    size = random.randint(8, 40) if subject.repeats else random.choice([4, 5, 6, 8, 12, 20])
    respell = random.choice([str, str, str, str.title, _snake_case, _snake_case, _camel_case])

    def field(spec: str, distinct: int = 0) -> Field:
        words, _, contents = spec.partition(": ")
        header, *others = words.split("|")
        said = [re.sub(r" \(.*", "", header).lower()] * 3 + others
        return Field(respell(header), said, contents, _cells(subjects, contents, size, distinct, random))

    def some(specs: list[str], least: int, distinct: int = 0) -> list[Field]:
        return [field(spec, distinct) for spec in random.sample(specs, random.randint(least, len(specs)))]

    fields = {
        "id": [field(f"{subject.id}: id")] if subject.id and random.random() < 0.85 else [],
        "name": [field(subject.names, random.randint(4, 8) if subject.repeats else size)],
        "thing": [field(subject.things, random.randint(3, 6))] if subject.things else [],
        "group": some(subject.groups, int(subject.repeats or size > 5), random.randint(3, 5)),
        "figure": some(subject.figures, 2),
        "date": [field(f"{subject.date.split('|')[0]}: {'log' if subject.repeats else 'history'}")],
        "note": [field(f"{random.choice(_NOTE_HEADERS)}: note")] if random.random() < 0.35 else [],
    }
    rest = [*fields["thing"], *fields["group"], *fields["figure"]]
    rest = random.sample(rest, len(rest)) if random.random() < 0.4 else rest
    columns = [*fields["id"], *fields["name"], *rest, *fields["note"]]
    columns.insert(random.randint(int(not subject.repeats), len(columns)), fields["date"][0])
    table = Table([column.header for column in columns], zip(*(column.cells for column in columns), strict=True))
    if not subject.repeats and random.random() < 0.3:
        adds = {field.header for field in fields["figure"] if not field.contents.startswith("percent")}
        total = [round(sum(c.keys), 2) if c.name in adds else "" for c in table.columns]
        table = Table(list(table.by_name), [*zip(*(c.cells for c in columns), strict=True), ["Total", *total[1:]]])
    return Drawn(subject, table, fields)


def _cells(subjects: Subjects, contents: str, size: int, distinct: int, random: Random) -> list[str]:
    match contents.split():
        case ["id"]:
            first, style = random.choice([1, 101, random.randint(1000, 9000)]), random.choice(_ID_STYLES)
            return [style.format(first + i) for i in range(size)]
        case ["log" | "history" as kind]:
            start = datetime.date(random.randint(2015, 2025) - 25 * (kind == "history"), 1, 1)
            days = random.sample(range(random.choice([400, 800]) if kind == "log" else 9000), size)
            style, days = random.choice(_DATE_STYLES), sorted(days) if random.random() < 0.5 else days
            return [style.format(start + datetime.timedelta(day)) for day in days]
        case ["note"]:
            notes = (
                ", ".join(subjects.name("remark", random) for _ in range(random.choice([1, 1, 6]))) for _ in range(size)
            )
            return [note.capitalize() * (random.random() < 0.6) for note in notes]
        case ["count", most]:
            style = random.choice(["{}", "{:,}"])
            return [style.format(random.randint(1, int(most))) for _ in range(size)]
        case ["money" | "decimal" | "percent" as kind, most]:
            styles = {
                "money": ["${:,.2f}", "{:.2f}", "£{:,.0f}", "{:.0f}"],
                "decimal": ["{:.1f}"],
                "percent": ["{:.1f}%"],
            }
            style = random.choice(styles[kind])
            return [style.format(random.uniform(0.02, 1) * int(most)) for _ in range(size)]
    values = [] if contents in subjects.words else contents.split(", ")
    while contents in subjects.words and len(values) < distinct:
        values = list(dict.fromkeys([*values, subjects.name(contents, random)]))
    return values if distinct == size == len(values) else random.choices(values, range(len(values) + 1, 1, -1), k=size)


def _snake_case(header: str) -> str:
    return re.sub(r"\W+", "_", header.lower()).strip("_")


def _camel_case(header: str) -> str:
    return header.title().replace(" ", "")
