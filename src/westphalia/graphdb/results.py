"""Writing an analysis's result in place of its last one."""

from collections.abc import Sequence

from westphalia.core import schema
from westphalia.core.elements import Node, Row, Series
from westphalia.core.table import Table
from westphalia.graphdb import catalog, cypher
from westphalia.graphdb.graph import Transaction


def replace_result(transaction: Transaction, run: Row, tables: Sequence[Table]) -> None:
    """Record the `Run`. A result node that comes again is kept, with whatever the user has put on it."""
    _remove_result(transaction, run["analysis"])
    transaction.run(f"CREATE (x:Run) SET x = $run {cypher.KEEP}", run=run).consume()
    for table in tables:
        element, rows = table.element, []
        for row in table.to_arrow().to_pylist():
            address = [row.pop(declared.name) for declared in element.address]
            rows.append([address, row | {"run_id": run["id"]} if element.result else row])
        if isinstance(element, Node):
            verb = "MERGE" if element.result else "MATCH"
            cypher.unwind(transaction, f"{verb} {cypher.by_key('x', element)} SET x += row[1]", rows)
        else:
            cypher.create(transaction, element, rows)
    for node in (node for node in schema.NODES if run["analysis"] in node.owners):
        transaction.run(f"MATCH {cypher.pattern(node)} WHERE x.run_id <> $id DETACH DELETE x", id=run["id"]).consume()


def names_taken(transaction: Transaction, analysis: str) -> dict[str, str]:
    """The properties that the analysis would write and that are the user's, each with its table or its label.

    They are if an added table has them, or if they hold values although the analysis has never run.
    """
    if analysis in catalog.runs(transaction):
        return {}
    added, taken = catalog.added_columns(catalog.sources(transaction)), {}
    for node in schema.NODES:
        for name in (declared.name for declared in node.results if declared.owner == analysis):
            if node is schema.STATE_YEAR and name in added and not isinstance(added[name], Series):
                taken[name] = f"your table {added[name].owner.partition(':')[2]}"
            elif transaction.run(f"MATCH {cypher.pattern(node)} WHERE x.{name} IS NOT NULL RETURN 1 LIMIT 1").value():
                taken[name] = node.name
    return taken


def _remove_result(transaction: Transaction, analysis: str) -> None:
    for node in schema.NODES:
        if names := [f"x.{declared.name}" for declared in node.results if declared.owner == analysis]:
            transaction.run(f"MATCH {cypher.pattern(node)} REMOVE {', '.join(names)}").consume()
    for relationship in schema.RELATIONSHIPS:
        if analysis in relationship.owners:
            match = f"MATCH {cypher.pattern(relationship)} WHERE x.run_id STARTS WITH $prefix"
            transaction.run(f"{match} DELETE x", prefix=f"{analysis}-").consume()
    transaction.run("MATCH (r:Run {analysis: $analysis}) DETACH DELETE r", analysis=analysis).consume()
