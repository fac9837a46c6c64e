"""Other ways to write a word: synonyms, demonyms, country and state codes, abbreviations and misspellings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from executors.tables.column import Column
from executors.values.text import words

MIN_PREFIX = 4
MAX_ALIAS_WORDS = 3
_SYNONYMS = (
    "W, win, won, winner, winning, victory, beat",
    "L, loss, lost, lose, losing, defeat",
    "T, D, tie, tied, draw, drew",
    "H, home",
    "A, away, road, at",
    "M, male, men, man",
    "F, female, women, woman",
    "DQ, DSQ, disqualified",
    "Ret, DNF, retired, retire",
    "UK, GBR, United Kingdom, Great Britain, Britain",
    "US, USA, United States, America",
)
_SYNONYM_WORDS = frozenset(words(" ".join(_SYNONYMS))) - {"a", "at"}


@cache
def _aliases() -> dict[tuple[str, ...], list[str]]:
    """Each name's other names. Those in capitals are codes."""
    import countryinfo
    import pycountry

    groups = [group.split(", ") for group in _SYNONYMS]
    for country in countryinfo.all_countries():
        info = country.info()
        codes = [*(info.get("ISO") or {}).values(), info["name"][:3].upper()]
        groups.append([info["name"], *(info.get("demonym") or "").split(","), *filter(str.isalpha, map(str, codes))])
    states = pycountry.subdivisions.get(country_code="US") | pycountry.subdivisions.get(country_code="CA")
    groups += sorted([state.name, state.code[3:]] for state in states)
    aliases: dict[tuple[str, ...], list[str]] = {}
    for group in sorted(groups):
        for name in group:
            aliases.setdefault(words(name), []).extend(other for other in group if other != name and words(other))
    return aliases


def other_names(tokens: Sequence[str], folded: Sequence[str]) -> Iterator[str]:
    """What these few words of a question may be called in a table. A code counts only in capitals: "can" is a verb."""
    if len(folded) > 2 and all(map(str.isalpha, folded)):
        yield "".join(word[0] for word in folded).upper()
    written = "".join(tokens)
    if len(written) > 3 or (len(written) > 1 and (written.isupper() or folded[0] in _SYNONYM_WORDS)):
        yield from _aliases().get(tuple(folded), ())


def cells_named(name: str, column: Column) -> list[str]:
    """The cells that hold a name or, in capitals, a code."""
    cells = column.containing(words(name))
    return [cell for cell in cells if re.search(rf"\b{re.escape(name)}\b", cell)] if cells and name.isupper() else cells


def similar_word(word: str, column: Column) -> str | None:
    """A word of the column that starts as `word` does, or is a slip of the pen away from it."""
    if len(word) < MIN_PREFIX or not word.isalpha():
        return None
    candidates = column.words_starting(word[0])
    slips = (len(word) >= 5) + (len(word) >= 9)
    if slips and (found := process.extractOne(word, candidates, scorer=OSA.distance, score_cutoff=slips)):
        return found[0]
    candidates = column.words_starting(word[:MIN_PREFIX])
    shared, best = max(((Prefix.similarity(word, other), other) for other in candidates), default=(0, ""))
    close = best and shared >= min(len(word), len(best)) - 2 and 2 * shared >= max(len(word), len(best))
    return best if close else None


def shares_only_a_start(word: str, others: Sequence[str]) -> bool:
    """Whether `word` starts as one of the others does, though neither is the other cut short or mistyped."""
    alike = [other for other in others if other[:MIN_PREFIX] == word[:MIN_PREFIX]]
    return bool(alike) and not any(word.startswith(o) or o.startswith(word) or OSA.distance(word, o) < 2 for o in alike)


def abbreviates(short: str, word: str) -> bool:
    """Whether `short` could stand for `word`, as "pts" does for "points" and "qty" for "quantity"."""
    letters = iter(word)
    return short[0] == word[0] and len(short) < len(word) and all(letter in letters for letter in short)
