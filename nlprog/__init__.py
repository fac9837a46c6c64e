"""Learn to turn questions about tables into programs and SQL, from answers alone."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from executors.errors import InputError
    from nlprog.answering.model import Model
    from nlprog.answering.result import Result
    from nlprog.api import fit, load, read

__all__ = ["InputError", "Model", "Result", "fit", "load", "read"]
_HOMES = {"InputError": "executors.errors", "Result": "nlprog.answering.result"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import torch only when it is needed, so that commands such as --help stay quick."""
        if name not in __all__:
            raise AttributeError(f"module 'nlprog' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "nlprog.api")), name)
