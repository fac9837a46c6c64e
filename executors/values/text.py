"""Tokens and folded words: the form in which questions and cells are compared."""

import re
import unicodedata
from functools import lru_cache

TOKEN = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:st|nd|rd|th)?(?![^\W_])|[^\W_]+|\S", re.IGNORECASE)
MONTH_NAMES = "january february march april may june july august september october november december".split()
MONTHS = {form: n for n, name in enumerate(MONTH_NAMES, 1) for form in (name, name[:3])} | {"sept": 9}

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
NUMBER_WORDS = {word: n for words in (_CARDINALS, _ORDINALS) for n, word in enumerate(words.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 3)
}
_DIGITS = re.compile(r"(\d[\d,.]*)(?:st|nd|rd|th)?")


def strip_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) != "Mn")


@lru_cache(maxsize=1 << 17)
def fold(token: str) -> str:
    """One spelling for a word's cases, accents, plurals, ordinals and abbreviations. Punctuation folds to ""."""
    word = strip_accents(token).casefold()
    if digits := _DIGITS.fullmatch(word):
        return digits[1].replace(",", "")
    word = "".join(filter(str.isalnum, word))
    if word in NUMBER_WORDS:
        return str(NUMBER_WORDS[word])
    if word in MONTHS:
        return MONTH_NAMES[MONTHS[word] - 1]
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


@lru_cache(maxsize=1 << 14)
def words(text: str) -> tuple[str, ...]:
    """The folded words of `text`."""
    return tuple(filter(None, map(fold, TOKEN.findall(unicodedata.normalize("NFC", text)))))
