"""Independent pieces of an analysis, such as folds, years and cut-offs: done here, or on a cluster."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from westphalia.analytics.threads import in_parallel

S = TypeVar("S")
P = TypeVar("P")
T = TypeVar("T")
Elsewhere = Callable[[Callable[[Any, Any], Any], Any, Sequence[Any]], list[Any]]
cluster: ContextVar[Elsewhere | None] = ContextVar("cluster", default=None)


def spread(
    work: Callable[[S, P], T], shared: S, pieces: Iterable[P], lane: Callable[[P], Hashable] = lambda _: 0
) -> list[T]:
    """`work(shared, piece)` for each piece, in order. All three must pickle, and a piece may be done twice.

    On this machine the pieces of one lane take turns, and the lanes run side by side.
    """
    listed = list(pieces)
    if listed and (elsewhere := cluster.get()):
        return elsewhere(work, shared, listed)
    lanes = defaultdict(list)
    for at, piece in enumerate(listed):
        lanes[lane(piece)].append(at)

    def along(places: list[int]) -> dict[int, T]:
        return {at: work(shared, listed[at]) for at in places}

    # Ctrl-C stops the caller's own thread at once, and no other.
    parts = in_parallel(along, lanes.values()) if len(lanes) > 1 else map(along, lanes.values())
    done = {at: result for part in parts for at, result in part.items()}
    return [done[at] for at in range(len(listed))]


def each(work: Callable[[P], T], pieces: Iterable[P], lane: Callable[[P], Hashable] = lambda _: 0) -> list[T]:
    """`spread`, for pieces that share nothing."""
    return spread(operator.call, work, pieces, lane)
