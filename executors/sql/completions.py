"""Finding the query in what a language model wrote."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from executors.errors import InputError

Completion: TypeAlias = str | Sequence[Mapping[str, Any]]
"""Text, or a conversation's messages."""
_FENCE = re.compile(r"```(?:([\w-]*)[ \t]*\r?\n|(sql) )?(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)


def query_in(completion: Completion) -> str:
    """After any thinking: the last code block marked as SQL, else the last code block, else all the text."""
    text = _text(completion).rpartition("</think>")[2]
    if "```" not in text:
        return text.strip().strip("`") if text.lstrip().startswith("`") else text
    blocks = [((tag or inline).lower(), code) for tag, inline, code in _FENCE.findall(text) if code.strip()]
    marked = [code for tag, code in blocks if "sql" in tag or tag == "duckdb"]
    return str((marked or [code for _, code in blocks] or [text])[-1])


def _text(completion: Completion) -> str:
    if isinstance(completion, str):
        return completion
    if not (isinstance(completion, list | tuple) and all(isinstance(message, Mapping) for message in completion)):
        raise InputError(f"a query is text or a list of messages, not {completion!r:.60}")
    content = (completion[-1].get("content") if completion else None) or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
