"""Other ways to spell a subject's headers, and to type its questions."""

import re
from collections.abc import Callable, Sequence
from random import Random

from nlprog.linking.catalog import plain_name
from tools.everyday.subjects import Field

_STYLES: list[Callable[[list[str]], str]] = [
    "_".join,
    " ".join,
    lambda words: " ".join(words).title(),
    lambda words: "".join(map(str.capitalize, words)),
    lambda words: "_".join(words).upper(),
]
_OPENINGS = ("please ", "can you tell me ", "show me ", "i need ", "quick question: ", "give me ", "hey, ")
PLAIN_FILE_NAMES = ("data", "export", "sheet1", "report", "table", "results")


def restyled(fields: Sequence[Field], random: Random) -> dict[Field, str]:
    """Headers in one style, with a long word now and then cut short."""
    style = random.choice(_STYLES)

    def header(field: Field) -> str:
        words = plain_name(field.name).split()
        if len(words) > 4:
            return field.name
        return style(
            [word[: random.choice((3, 4))] if len(word) > 6 and random.random() < 0.08 else word for word in words]
        )

    headers = {field: header(field) for field in fields}
    are_distinct = len({(field.table, name.lower()) for field, name in headers.items()}) == len(fields)
    return headers if are_distinct else {field: field.name for field in fields}


def with_other_values(question: str, query: str, fields: Sequence[Field], random: Random) -> tuple[str, str]:
    """One value that the question quotes is swapped for another of its column."""
    for field in fields:
        for value in field.values if field.kind != "flag" and f"{field.name} = " in query else ():
            quoted, compared = (
                re.compile(rf"\b{re.escape(value)}\b", re.I),
                re.compile(rf"= {re.escape(value)}(?=;|$| or )"),
            )
            other = random.choice(field.values)
            if len(value) > 3 and len(quoted.findall(question)) == 1 and compared.search(query) and other not in query:
                typed = other if value in question else other.lower()
                return quoted.sub(typed.replace("\\", ""), question), compared.sub(
                    f"= {other}".replace("\\", ""), query
                )
    return question, query


def retyped(question: str, random: Random) -> str:
    if random.random() < 0.3:
        question = question.lower()
    elif random.random() < 0.2:
        question = question[:1].upper() + question[1:]
    if random.random() < 0.3:
        question = question.rstrip("?.") if question.endswith(("?", ".")) else f"{question}?"
    if random.random() < 0.04 and question[:1].islower():
        question = random.choice(_OPENINGS) + question
    if random.random() < 0.04 and (long := list(re.finditer(r"[a-z]{7,}", question))):
        slip = random.choice(long).start() + random.randint(4, 5)
        question = question[:slip] + question[slip + 1 :]
    return question
