"""All nodes or all relationships, in batches of bounded size.

A count alone bounds nothing, as one node may hold a year and the next an array of many megabytes. So the server weighs
them first, a range of ids at a time, and sends only the weights.
"""

from collections.abc import Iterator

import neo4j

NODES, RELATIONSHIPS = "(x)", "(a)-[x]->(b)"
IDS_AT_ONCE = 16_384
BATCH_WEIGHT = 500_000
"""In values: an item of a list, a character or a byte weighs 1, a property 5 more, and a node or relationship 20."""
_WEIGHT = """reduce(weight = 20, value IN [name IN keys(held) | held[name]] | weight + 5 + CASE
    WHEN value IS :: LIST<STRING> THEN reduce(length = 0, text IN value | length + 1 + size(text))
    WHEN value IS :: STRING | LIST<ANY> THEN size(value)
    ELSE 0 END)"""


def id_batches(runner: neo4j.Transaction | neo4j.Session, pattern: str) -> Iterator[list[int]]:
    """The ids of every `x` in `pattern`. A batch exceeds `BATCH_WEIGHT` only if it is a single one that does."""
    firsts = runner.run(f"MATCH {pattern} RETURN DISTINCT id(x) - id(x) % $step", step=IDS_AT_ONCE).value()
    weigh = (
        f"MATCH {pattern} WHERE id(x) IN range($first, $last) WITH x, properties(x) AS held "
        f"RETURN collect(id(x)), collect({_WEIGHT})"
    )
    batch: list[int] = []
    total = 0
    for first in firsts:
        ids, weights = runner.run(weigh, first=first, last=first + IDS_AT_ONCE - 1).values()[0]
        for identity, weight in zip(ids, weights, strict=True):
            if batch and total + weight > BATCH_WEIGHT:
                yield batch
                batch, total = [], 0
            batch.append(identity)
            total += weight
    if batch:
        yield batch
