"""Independent pieces of a method, such as folds, periods and cut-offs: done here, or by a cluster's executor."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from westphalia.methods.threads import in_parallel

Shared = TypeVar("Shared")
Piece = TypeVar("Piece")
Done = TypeVar("Done")
Executor = Callable[[Callable[[Any, Any], Any], Any, Sequence[Any]], list[Any]]
"""Takes the arguments of `parallel_map_with`, without the lane."""
cluster: ContextVar[Executor | None] = ContextVar("cluster", default=None)


def parallel_map_with(
    work: Callable[[Shared, Piece], Done],
    shared: Shared,
    pieces: Iterable[Piece],
    lane: Callable[[Piece], Hashable] = lambda _: 0,
) -> list[Done]:
    """`work(shared, piece)` for each piece, in order. A cluster pickles all three, and may do a piece twice.

    On this machine the pieces of one lane take turns, and the lanes run side by side.
    """
    listed = list(pieces)
    if listed and (executor := cluster.get()):
        return executor(work, shared, listed)
    lanes = defaultdict(list)
    for place, piece in enumerate(listed):
        lanes[lane(piece)].append(place)

    def do_lane(places: list[int]) -> dict[int, Done]:
        return {place: work(shared, listed[place]) for place in places}

    # Ctrl-C stops the caller's own thread at once, and no other.
    parts = in_parallel(do_lane, lanes.values()) if len(lanes) > 1 else map(do_lane, lanes.values())
    done = {place: result for part in parts for place, result in part.items()}
    return [done[place] for place in range(len(listed))]


def parallel_map(
    work: Callable[[Piece], Done], pieces: Iterable[Piece], lane: Callable[[Piece], Hashable] = lambda _: 0
) -> list[Done]:
    """`parallel_map_with`, for pieces that share nothing."""
    return parallel_map_with(operator.call, work, pieces, lane)
