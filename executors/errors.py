"""The errors that bad input raises. Any other exception is a bug."""


class InputError(ValueError):
    """A file, setting, table or program cannot be used. The message names the cause."""


class ProgramError(InputError):
    """A program or query cannot be parsed, or cannot run on its table."""


class AmbiguousDates(InputError):
    """Nothing shows whether dates such as 01/02/2024 have the day or the month first."""


class TimeLimit(InputError):
    """A database took too long over a query."""


def first_line(error: BaseException) -> str:
    """The cause that a library gives, for a message of one line."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
