"""Vector indexes on results. Neo4j fixes an index's length, and changes none within a transaction that writes data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from westphalia.graphdb.graph import Graph
from westphalia.schema.table import Table


@contextmanager
def vector_indexes(graph: Graph, tables: Sequence[Table]) -> Iterator[None]:
    """Around the write of these tables: drop an index of another length before it, and make those missing after it."""
    wanted = {
        f"{table.element.name}_{declared.name}".lower(): (
            table.element.name,
            declared.name,
            len(table.frame[declared.name].iloc[0]),
        )
        for table in tables
        for declared in table.element.properties
        if declared.indexed and declared.name in table.frame
    }
    with graph.session(write=True) as session:
        lengths = dict(
            session.run(
                "SHOW VECTOR INDEXES YIELD name, options RETURN name, options.indexConfig.`vector.dimensions`"
            ).values()
        )
        for name in (name for name in wanted if lengths.get(name) != wanted[name][2]):
            session.run(f"DROP INDEX {name} IF EXISTS").consume()
    yield
    with graph.session(write=True) as session:
        for name, (label, vector, length) in wanted.items():
            session.run(
                f"CREATE VECTOR INDEX {name} IF NOT EXISTS FOR (x:{label}) ON x.{vector} "
                f"OPTIONS {{indexConfig: {{`vector.dimensions`: {length}, `vector.similarity_function`: 'cosine', "
                "`vector.quantization.enabled`: false}}"
            ).consume()
            session.run("CALL db.awaitIndex($name)", name=name).consume()
