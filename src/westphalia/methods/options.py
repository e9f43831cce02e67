"""Checking the numbers that a method is given as options."""

from numbers import Integral

from westphalia.errors import WestphaliaError


def require_at_least(least: int, **options: object) -> None:
    """Refuse an option that is no whole number, or too small. One that is None has been left to its default."""
    for name, value in options.items():
        if value is not None and (not isinstance(value, Integral) or int(value) < least):
            raise WestphaliaError(f"`{name}` has to be a whole number of at least {least}, not {value!r}.")
