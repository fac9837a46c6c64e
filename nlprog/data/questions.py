"""What counts as a question."""

import re

from executors.errors import InputError
from executors.values.text import TOKEN

MAX_TOKENS = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


def question_tokens(text: str) -> list[re.Match[str]]:
    """Its words and signs. Too few or too many are refused."""
    if _SURROGATE.search(text):
        raise InputError("the question has bytes that are not text; save it as UTF-8")
    matches = list(TOKEN.finditer(text))
    if not 0 < len(matches) <= MAX_TOKENS:
        raise InputError(f"a question has 1 to {MAX_TOKENS} words and signs, not {len(matches)}")
    return matches
