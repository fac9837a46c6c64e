"""One line for a stored file that cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager

from executors.errors import InputError, first_line


@contextmanager
def loading(subject: str) -> Iterator[None]:
    """Name what was being loaded. A file can hold anything, so whatever goes wrong in here is taken to be its fault."""
    try:
        yield
    except MemoryError:
        raise
    except KeyError as error:
        raise InputError(f"cannot load {subject}: it lacks {error}") from None
    except Exception as error:
        raise InputError(f"cannot load {subject}: {first_line(error)}") from None


def check_format(found: object, latest: int) -> None:
    if found not in range(1, latest + 1):
        raise InputError(f"its format is {found}, and this nlprog reads up to {latest}; upgrade nlprog")
