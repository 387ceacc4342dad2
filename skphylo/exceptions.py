"""The errors and warnings that skphylo raises about its input."""

from collections.abc import Iterable


class InputError(ValueError):
    """The input cannot be used. The message says why, and what to do."""


class ParseError(InputError):
    """A text is not in the format that it claims. The message gives the position."""


class DataWarning(UserWarning):
    """The input was usable, but something in it deserves a look."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message, and count the rest."""
    quoted = [repr(str(name)) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")
