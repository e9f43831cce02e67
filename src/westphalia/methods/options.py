"""Checking the numbers that a method is given as options."""

from westphalia.errors import WestphaliaError


def refuse_below(least: int, **options: int | None) -> None:
    """An option that is None has been left to its default."""
    for name, value in options.items():
        if value is not None and value < least:
            raise WestphaliaError(f"`{name}` is at least {least}.")
