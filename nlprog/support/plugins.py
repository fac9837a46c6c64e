"""Users' own code, such as operators and objectives. Only a flag or a run's settings name it, and never a model."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from executors.errors import InputError
from nlprog.support.files import digest


def import_named(name: str, noun: str) -> Any:
    """A `module` or a `module:attribute`, installed or in the current folder."""
    sys.path.append(folder := str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, SyntaxError, NameError, TypeError, ValueError) as error:
        raise InputError(f"cannot import the {noun} {name!r}: {error}") from None
    finally:
        del sys.path[-1 - sys.path[::-1].index(folder)]


def import_operators(modules: Iterable[str]) -> None:
    for module in modules:
        import_named(module, "operators")


def code_digest(function: Callable[..., Any]) -> str:
    """A hash of the file that defines a function or, if there is none, as in a notebook, of its own code."""
    file = getattr(inspect.getmodule(function), "__file__", None)
    return digest([Path(file).read_bytes().splitlines() if file else inspect.unwrap(function).__code__.co_code])
