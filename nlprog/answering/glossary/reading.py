"""A glossary as it is written, before it meets a table."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from executors.errors import InputError, first_line
from executors.tables.table import Table
from executors.values.text import words
from nlprog.answering.glossary.entries import Entry, naming, suggestion
from nlprog.answering.glossary.terms import Terms

SECTIONS = ("keys", "columns", "conditions", "synonyms")
"""In the order in which they are applied: each may use those before it."""
MAX_BYTES = 1_000_000
MAX_ENTRIES = 1000
MAX_NAME = 100
MAX_TEXT = 5000
_KEPT_PER_TABLE = 4


@dataclass(frozen=True)
class Glossary:
    entries: tuple[Entry, ...] = ()

    @staticmethod
    def of(source: object) -> "Glossary":
        """From the path of a TOML file, or a mapping of the same shape. A `Glossary` is given back."""
        if isinstance(source, Glossary):
            return source
        sections = _read(Path(source)) if isinstance(source, str | PathLike) else source
        if not isinstance(sections, Mapping):
            raise InputError(f"a glossary is the path of a TOML file or a dict, not {type(source).__name__}")
        for name in sections:
            if name not in SECTIONS:
                known = ", ".join(f"[{section}]" for section in SECTIONS)
                raise InputError(
                    f"a glossary's entries go under {known}, not {name!r}{suggestion(str(name), SECTIONS)}"
                )
        entries = tuple(entry for name in SECTIONS for entry in _entries(name, sections.get(name, {})))
        if len(entries) > MAX_ENTRIES:
            raise InputError(f"a glossary has at most {MAX_ENTRIES:,} entries, not {len(entries):,}")
        return Glossary(entries)

    def applied_to(self, table: Table) -> Terms:
        """The result is kept with the table, and equal glossaries share it."""
        kept: dict[Glossary, Terms] = vars(table).setdefault("_terms", {})
        if self not in kept:
            if len(kept) >= _KEPT_PER_TABLE:
                kept.clear()
            kept[self] = Terms(self.entries, table)
        return kept[self]


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the glossary {path}: {first_line(error)}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"the glossary {path} has more than {MAX_BYTES:,} bytes")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the glossary {path} is not TOML in UTF-8: {first_line(error)}") from None


def _entries(section: str, written: object) -> Iterator[Entry]:
    if not isinstance(written, Mapping):
        raise InputError(f'the glossary\'s [{section}] must be a table of entries, each as name = "text"')
    seen = set()
    for name, text in written.items():
        if section == "synonyms" and type(text) in (int, float):
            text = str(text)
        with naming(Entry(section, str(name), "")):
            if isinstance(text, Mapping):
                raise InputError('put a name that has a dot in quotes, as in "orders.cust" = "customers.id"')
            if not isinstance(name, str) or len(name) > MAX_NAME or "\0" in name or not words(name):
                raise InputError(f"a name is text with a letter or a digit, and at most {MAX_NAME} characters")
            if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT:
                raise InputError(f"its meaning must be text of 1 to {MAX_TEXT:,} characters")
            entry = Entry(section, " ".join(name.split()), text.strip())
            if entry.name.casefold() in seen:
                raise InputError("it is given twice")
        seen.add(entry.name.casefold())
        yield entry
