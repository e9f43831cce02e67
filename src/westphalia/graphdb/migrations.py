"""Raising a graph that an earlier release wrote to today's schema."""

from collections.abc import Callable, Mapping, Sequence

from neo4j import Transaction

MIGRATIONS: Mapping[int, Sequence[Callable[[Transaction], object]]] = {1: (), 2: ()}
"""For each earlier schema version, the steps that raise a graph to the next. All run in one transaction."""
