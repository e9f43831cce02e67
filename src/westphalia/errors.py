"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class WestphaliaError(Exception):
    """A fault that the user can mend. The message names the cause and is shown without a traceback."""


def unknown(what: str, name: str, known: Iterable[str]) -> WestphaliaError:
    """The error for a name that is not among the known ones, with the nearest or else all of them."""
    names = list(known)
    close = get_close_matches(name, names, n=3)
    hint = f"Did you mean {' or '.join(close)}?" if close else f"Choose from: {', '.join(names)}."
    return WestphaliaError(f"There is no {what} called {name!r}. {hint}")


def explain(error: Exception) -> str:
    """Any failure as a message."""
    if isinstance(error, WestphaliaError | OSError):
        return str(error)
    return f"Unexpected {type(error).__name__}: {error}. Set WESTPHALIA_DEBUG=1 to see where."
