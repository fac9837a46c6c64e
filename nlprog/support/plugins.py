"""Users' own code, such as operators and objectives. Only a flag or a run's settings name it, and never a model."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from executors.errors import InputError
from nlprog.support.files import digest

F = TypeVar("F", bound=Callable[..., Any])


def import_named(name: str, noun: str) -> Any:
    """A `module` or a `module:attribute`, installed or in the current folder."""
    sys.path.append(folder := str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, SyntaxError, NameError, TypeError, ValueError) as error:
        raise InputError(f"cannot import the {noun} {name!r}: {error}") from None
    finally:
        del sys.path[-1 - sys.path[::-1].index(folder)]


def find_function(name: str, built_in: Mapping[str, F], noun: str) -> F:
    """A plain name is always a built-in one, and a user's is `module:function`."""
    if name in built_in:
        return built_in[name]
    if ":" not in name:
        raise InputError(f"unknown {noun} {name!r}: choose from {', '.join(built_in)}, or give module:function")
    if not callable(function := import_named(name, noun)):
        raise InputError(f"the {noun} {name!r} is not a function")
    return cast(F, function)


def import_operators(modules: Iterable[str]) -> None:
    for module in modules:
        import_named(module, "operators")


def code_digest(function: Callable[..., Any]) -> str:
    """A hash of the file that defines a function or, if there is none, as in a notebook, of its own code."""
    if isinstance(function, partial):
        return digest(
            [code_digest(function.func), [code_digest(v) if callable(v) else v for v in function.keywords.values()]]
        )
    if file := getattr(inspect.getmodule(function), "__file__", None):
        return digest([Path(file).read_bytes().splitlines()])
    code = getattr(inspect.unwrap(function), "__code__", None)
    return digest([code and (code.co_code, [value for value in code.co_consts if not inspect.iscode(value)])])
