"""Finding the sources and the analyses: our own, and those that other packages offer through entry points.

This is the one place where the lower layers reach the upper ones, and they do so by name alone. So a module that
declares a source or an analysis must not ask for the whole schema or catalogue while it is being imported.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from westphalia.errors import WestphaliaError

SOURCES, ANALYSES = "westphalia.sources", "westphalia.analyses"
"""The groups of entry points. Each of a group's points gives one source or analysis, or a sequence of them."""
_BUILT_IN = {SOURCES: "westphalia.ingest.built_in:SOURCES", ANALYSES: "westphalia.analytics.built_in:ANALYSES"}


@cache
def declared(group: str) -> tuple[Any, ...]:
    """Ours in their own order, and then the others by the names of their entry points."""
    parts = list(EntryPoint("westphalia", _BUILT_IN[group], group).load())
    expected = type(parts[0])
    for point in sorted(entry_points(group=group), key=lambda point: point.name):
        for part in _loaded(point):
            if not isinstance(part, expected):
                raise WestphaliaError(f"The plug-in {point.value} gives no {expected.__name__}. Mend or uninstall it.")
            if part.name in {earlier.name for earlier in parts}:
                raise WestphaliaError(f"The plug-in {point.value} takes the name {part.name}, which is in use.")
            parts.append(part)
    return tuple(parts)


def _loaded(point: EntryPoint) -> Sequence[Any]:
    try:
        given = point.load()
    except Exception as error:
        raise WestphaliaError(
            f"The plug-in {point.value} cannot be loaded ({type(error).__name__}: {error}). Mend or uninstall it."
        ) from error
    return given if isinstance(given, list | tuple) else [given]
