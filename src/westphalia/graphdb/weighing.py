"""All nodes and all relationships, in batches of bounded size.

A count alone bounds nothing, as one node may hold a year and the next an array of many megabytes, and the server
buffers whatever a client has asked for. So the server weighs them, a range of ids at a time. It sends the light ones at
once, and of the heavy ones only the weights, by which they are then fetched.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from westphalia.graphdb.graph import Graph

T = TypeVar("T")
U = TypeVar("U")
IDS_AT_ONCE = 2048
LIGHT, BATCH_WEIGHT = 500, 500_000
"""In values: an item of a list, a character or a byte weighs 1, a property 5 more, and a node or relationship 20."""
_WEIGHT = """reduce(weight = 20 + 5 * size(names), value IN [name IN names | held[name]] | CASE
    WHEN NOT value IS :: STRING | LIST<ANY> THEN weight
    WHEN value IS :: LIST<STRING> THEN reduce(length = weight, text IN value | length + 1 + size(text))
    ELSE weight + size(value) END)"""


@dataclass(frozen=True)
class Kind:
    pattern: str
    """Matches each as `x`."""
    entry: str
    """Its entry in a backup and then its id, where `held` is its properties."""


NODES = Kind("(x)", "[id(x), labels(x), held, id(x)]")
RELATIONSHIPS = Kind("(a)-[x]->(b)", "[id(a), type(x), held, id(b), id(x)]")


def batches_of(graph: Graph, kind: Kind) -> Iterator[list[list[Any]]]:
    """Every entry of that kind. It takes many transactions, so the caller must see to it that nothing is written."""
    with graph.session() as session:
        ranges = f"MATCH {kind.pattern} RETURN DISTINCT id(x) - id(x) % $step"
        firsts = session.run(ranges, step=IDS_AT_ONCE).value()
    for light, heavy in ahead(partial(_weigh, graph, kind), firsts):
        if light:
            yield light
        yield from ahead(partial(_fetch, graph, kind), by_weight(heavy, BATCH_WEIGHT))


def by_weight(weighed: Iterable[tuple[T, int]], limit: int) -> Iterator[list[T]]:
    """The items in batches. A batch exceeds `limit` only if it is a single item that does."""
    batch: list[T] = []
    total = 0
    for item, weight in weighed:
        if batch and total + weight > limit:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += weight
    if batch:
        yield batch


def ahead(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """As `map`, with threads at work on the next two items. `Executor.map` would work on all, and keep the results."""
    pending: deque[Future[U]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _weigh(graph: Graph, kind: Kind, first: int) -> list[Any]:
    """The light entries in a range of ids, and the id and weight of each heavy one."""
    with graph.session() as session:
        return session.run(
            f"MATCH {kind.pattern} WHERE id(x) IN range($first, $last) WITH *, properties(x) AS held "
            f"WITH *, keys(held) AS names WITH *, {_WEIGHT} AS weight "
            f"RETURN collect(CASE WHEN weight <= $light THEN {kind.entry} END), "
            "collect(CASE WHEN weight > $light THEN [id(x), weight] END)",
            first=first,
            last=first + IDS_AT_ONCE - 1,
            light=LIGHT,
        ).values()[0]


def _fetch(graph: Graph, kind: Kind, ids: list[int]) -> list[list[Any]]:
    with graph.session() as session:
        match = f"MATCH {kind.pattern} WHERE id(x) IN $ids WITH *, properties(x) AS held"
        return session.run(f"{match} RETURN collect({kind.entry})", ids=ids).value()[0]
