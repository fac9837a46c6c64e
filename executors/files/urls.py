"""A server's URL, which may hold a password. Messages show only what `without_secrets` leaves of it."""

import re
from os import PathLike

from executors.errors import InputError

_HOST = r"(?:\[[^\]@/?]*\]|[^:@/?,]*)(?::[0-9]*)?"
_POSTGRES = re.compile(rf"(postgres(?:ql)?://)(?:[^@/?]*@)?({_HOST}(?:,{_HOST})*(?:/[^@?]*)?)(?:\?[^@]*)?")
"""In any other shape, libpq could take part of the password for a host or a port, and quote it in an error."""
_URL = re.compile(r"\s*[A-Za-z][\w+:-]+://")
_MAY_HOLD_A_PASSWORD = re.compile(r"\w\w:/.*@|//[^/]*:.*@|password\s*=", re.IGNORECASE | re.DOTALL)
MALFORMED = (
    "it must look like postgresql://user:password@host:5432/database, "
    "with any @ / ? & % or space in the password percent-encoded"
)


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.match(source))


def check_url(url: str) -> None:
    if not url.startswith(("postgresql://", "postgres://")):
        raise InputError("only a URL that starts with postgresql:// is read")
    if not _POSTGRES.fullmatch(url):
        raise InputError(MALFORMED)


def without_secrets(source: str | PathLike[str]) -> str:
    """A path as it is, and a URL without its user, password and parameters."""
    text = str(source)
    if url := _POSTGRES.fullmatch(text):
        return url[1] + url[2]
    return "the URL" if is_url(text) or _MAY_HOLD_A_PASSWORD.search(text) else text
