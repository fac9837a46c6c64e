"""A question with a glossary's synonyms put into the table's own words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from executors.errors import InputError
from executors.tables.column import NUMERIC, Column, Kind, spaced
from executors.tables.database import Database
from executors.values.text import words
from nlprog.answering.glossary.entries import Entry, suggestion
from nlprog.answering.glossary.literals import cells_spelled
from nlprog.answering.glossary.names import Names
from nlprog.linking.catalog import plain_name

_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_SEPARATOR = r"(?:\s+|(?<=[^\W_])[-_](?=[^\W_]))"
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)(?!\w)""")
_SUGGESTED_ROWS = 1000


class Synonym(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    replacement: str


def synonym_of(entry: Entry, database: Database, names: Names) -> Synonym:
    """Its meaning is a column if there is one of that name, and otherwise a cell."""
    names.check_free(entry.name)
    if entry.text not in names:
        return Synonym(entry.name, _pattern(entry.name), _cell(entry.text, database, names))
    reference = names.find(entry.text)
    table, column = reference.holder, reference.column
    caption = _caption(database, table, column)
    if reference.path:
        caption = f"{plain_name(' '.join(reference.path[-1].columns))} {caption}"
    elif sum(column.casefold() in map(str.casefold, each.by_name) for each in database.tables.values()) > 1:
        caption = f"{_caption(database, table, '')} {caption}"
    return Synonym(entry.name, _pattern(entry.name), caption)


def reworded(question: str, synonyms: Iterable[Synonym], database: Database) -> tuple[str, list[str]]:
    text = unicodedata.normalize("NFC", question)
    found = [(match, synonym) for synonym in synonyms for match in synonym.pattern.finditer(text)]
    chosen: list[tuple[re.Match[str], str]] = []
    for match, synonym in sorted(found, key=lambda pair: (-len(pair[0][0]), pair[0].start())):
        is_free = all(match.end() <= other.start() or other.end() <= match.start() for other, _ in chosen)
        if is_free and not _is_in_a_name(match, synonym.name, database):
            chosen.append((match, synonym.replacement))
    chosen.sort(key=lambda pair: pair[0].start())
    for match, replacement in reversed(chosen):
        text = text[: match.start()] + replacement + text[match.end() :]
    notes = (f'By the glossary, "{match[0]}" is "{replacement}".' for match, replacement in chosen)
    return text if chosen else question, list(dict.fromkeys(notes))


def _is_in_a_name(match: re.Match[str], synonym: str, database: Database) -> bool:
    """Whether the question has a cell or a header there. One that is just the synonym must be in quotes."""
    question = match.string
    is_quoted = any(quote.span() == (match.start() - 1, match.end() + 1) for quote in _QUOTED.finditer(question))
    return any(
        outer.start() <= match.start() and match.end() <= outer.end()
        for name in _names_holding(words(match[0]), spaced(words(question)), database)
        if is_quoted or not _pattern(name).fullmatch(synonym)
        for outer in _pattern(name).finditer(question)
    )


def _names_holding(phrase: tuple[str, ...], question: str, database: Database) -> Iterator[str]:
    """The headers and cells that may hold a phrase, and whose words the question has in a row."""
    for name, table in database.tables.items():
        for column in table.columns:
            cells = [] if column.kind is Kind.NUMBER else column.containing(phrase)
            for text in (column.name, _caption(database, name, column.name), *cells):
                if words(text) and spaced(words(text)) in question:
                    yield text


def _pattern(phrase: str) -> re.Pattern[str]:
    """Whole words in any case, the last of them singular or plural."""
    *first, last = re.split(_SEPARATOR, unicodedata.normalize("NFC", phrase).strip())
    forms = [last]
    if len(last) > 1 and last[-1].isalpha():
        forms.append(f"{last}s")
        if last.lower().endswith(("s", "x", "z", "ch", "sh", "o")):
            forms.append(f"{last}es")
        if last.lower().endswith("y"):
            forms.append(f"{last[:-1]}ies")
    parts = [*map(re.escape, first), f"(?:{'|'.join(map(re.escape, forms))})"]
    return re.compile(rf"(?<!\w){_SEPARATOR.join(parts)}(?!\w)", re.IGNORECASE)


def _caption(database: Database, table: str, column: str) -> str:
    return database.captions.get((table, column)) or plain_name(column or table)


def _cell(text: str, database: Database, names: Names) -> str:
    columns = [column for table in database.tables.values() for column in table.columns]
    textual = [column for column in columns if column.kind is not Kind.NUMBER]
    if any(_holds(column, text) for column in columns):
        return text
    if cell := next((cell for column in textual for cell in cells_spelled(text, column)), None):
        return cell
    firsts = (cell for column in textual for cell in column.cells_at(column.body & (1 << _SUGGESTED_ROWS) - 1))
    raise InputError(f"{text!r} is neither a column nor a cell{names.suggestion(text) or suggestion(text, firsts)}")


def _holds(column: Column, text: str) -> bool:
    if column.kind in NUMERIC and _NUMBER.fullmatch(text) and column.matching(float(text)):
        return True
    return column.kind is not Kind.NUMBER and bool(column.matching(text))
