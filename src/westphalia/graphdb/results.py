"""Writing an analysis's result in place of its last one."""

from collections import defaultdict
from collections.abc import Sequence

from westphalia import schema
from westphalia.edits.merge import Key
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog, cypher
from westphalia.graphdb.edits import RETIRED, sweep
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.journal import Journal
from westphalia.graphdb.ledger import ROW_KEY, row_key
from westphalia.graphdb.present import stored_rows
from westphalia.schema.elements import Node, Relationship, Row, Series
from westphalia.schema.table import Table

Rows = Sequence[tuple[Key, Row]]
"""Each an address and its properties."""


def replace_result(journal: Journal, run: Row, tables: Sequence[Table]) -> None:
    """Record the `Run`. Whatever a user has put on a result stays: on the new one, or else on the old, retired."""
    transaction, analysis = journal.transaction, run["analysis"]
    blank = dict.fromkeys(declared.name for declared in schema.RUN.properties)
    transaction.run(f"MERGE (x:Run {{analysis: $run.analysis}}) SET x += $run {cypher.KEEP}", run=blank | run).consume()
    rows = defaultdict(list)
    for table in tables:
        if table.element.name not in schema.by_name():
            raise WestphaliaError(
                f"{analysis} gives a table of {table.element.name}, which is not among its `elements`."
            )
        for row in table.to_arrow().to_pylist():
            address = tuple(row.pop(declared.name) for declared in table.element.address)
            rows[table.element.name].append((address, row | {"run_id": run["id"]} if table.element.result else row))
    for element in schema.by_name().values():
        if isinstance(element, Node) and analysis in element.owners:
            _replace_nodes(transaction, element, rows[element.name])
        elif isinstance(element, Node):
            _replace_properties(journal, element, rows[element.name], analysis)
        elif isinstance(element, Relationship) and analysis in element.owners:
            _replace_relationships(journal, element, rows[element.name], analysis)
    sweep(journal)


def names_taken(transaction: Transaction, analysis: str) -> dict[str, str]:
    """The properties that the analysis would write and that are the user's, each with its table or its label.

    They are if an added table has them, or if they hold values although the analysis has never run.
    """
    if analysis in catalog.runs(transaction):
        return {}
    added, taken = catalog.added_columns(catalog.sources(transaction)), {}
    for node in schema.nodes():
        for name in (declared.name for declared in node.results if declared.owner == analysis):
            if node is schema.STATE_YEAR and name in added and not isinstance(added[name], Series):
                taken[name] = f"your table {added[name].owner.partition(':')[2]}"
            elif transaction.run(f"MATCH {cypher.pattern(node)} WHERE x.{name} IS NOT NULL RETURN 1 LIMIT 1").value():
                taken[name] = node.name
    return taken


def _replace_properties(journal: Journal, node: Node, rows: Rows, analysis: str) -> None:
    """The analysis's properties on nodes that belong to a source."""
    blank = dict.fromkeys(declared.name for declared in node.results if declared.owner == analysis)
    if not blank:
        return
    holding = f"MATCH {cypher.pattern(node)} WHERE any(name IN keys(x) WHERE name IN $names)"
    earlier = cypher.collect(journal.transaction, holding, cypher.address(node), names=list(blank))
    updates = dict.fromkeys(map(tuple, earlier), blank)
    for address, row in rows:
        updates[address] = updates.get(address, {}) | row
    journal.unwind(f"MATCH {cypher.by_key('x', node)} SET x += row[1]", updates.items(), node.name)


def _replace_nodes(transaction: Transaction, node: Node, rows: Rows) -> None:
    """One that does not come again is retired, and swept away unless it carries something of the user's."""
    blank = dict.fromkeys(declared.name for declared in node.properties if declared.name not in node.key)
    transaction.run(
        f"MATCH {cypher.pattern(node)} WHERE x.run_id IS NOT NULL SET x += $blank, x:{RETIRED}", blank=blank
    ).consume()
    cypher.unwind(transaction, f"MERGE {cypher.by_key('x', node)} SET x += row[1] REMOVE x:{RETIRED}", rows)


def _replace_relationships(journal: Journal, relationship: Relationship, rows: Rows, analysis: str) -> None:
    ours = [declared.name for declared in relationship.properties]
    is_result = f"(x.run_id STARTS WITH $prefix OR x.retired = true AND x.{ROW_KEY} IS NOT NULL)"
    is_bare = "all(name IN keys(x) WHERE name IN $ours)"
    chosen = {"prefix": f"{analysis}-", "ours": ours}
    annotated = stored_rows(journal.transaction, relationship, f"{is_result} AND NOT {is_bare}", **chosen)
    journal.transaction.run(f"MATCH {cypher.pattern(relationship)} WHERE {is_result} AND {is_bare} DELETE x", chosen)
    blank = dict.fromkeys([*ours, ROW_KEY, "retired"])
    created, updated = [], []
    for address, row in rows:
        if earlier := annotated.pop((*address, row_key(relationship, row)), None):
            updated.append([earlier.identity, blank | row])
        else:
            created.append([address, row])
    for key, earlier in annotated.items():
        updated.append([earlier.identity, blank | {ROW_KEY: key[len(relationship.address)], "retired": True}])
    journal.unwind(f"{cypher.by_id(relationship)} SET x += row[1]", updated)
    journal.unwind(cypher.creation(relationship), created)
