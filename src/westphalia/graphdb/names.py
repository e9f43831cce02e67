"""Names that a source declares, and that a user may have taken before there was such a source."""

from collections.abc import Sequence

from westphalia import schema
from westphalia.graphdb import catalog, cypher
from westphalia.graphdb.graph import Transaction
from westphalia.schema.elements import Element, Node, Property


def elements_in_use(transaction: Transaction, elements: Sequence[Element]) -> list[Element]:
    """Those that are not ours yet, and of which the user has some."""
    unclaimed = catalog.unclaimed(transaction)
    return [
        element
        for element in elements
        if element.name in unclaimed
        and transaction.run(f"MATCH {cypher.loose_pattern(element)} RETURN 1 LIMIT 1").value()
    ]


def columns_in_use(transaction: Transaction, columns: Sequence[Property]) -> dict[str, str]:
    """Those that another source has, or that were set by hand, each with what to do about it."""
    added, advice = catalog.added_columns(catalog.sources(transaction)), {}
    for name, owner in ((column.name, column.owner) for column in columns):
        holding = f"MATCH {cypher.pattern(schema.STATE_YEAR)} WHERE x.{cypher.quoted(name)} IS NOT NULL"
        if name in added and added[name].owner != owner:
            advice[name] = f"add your table {added[name].owner.partition(':')[2]} again with --rename {name}=my_{name}"
        elif name not in added and transaction.run(f"{holding} RETURN 1 LIMIT 1").value():
            statement = f"MATCH (x:StateYear) SET x.my_{name} = x.{name} REMOVE x.{name}"
            advice[name] = f'rename yours with `westphalia query --write "{statement}"`'
    return advice


def renaming(element: Element) -> str:
    """The statement that gives the user's label or type another name."""
    if isinstance(element, Node):
        return f"MATCH (x:{element.name}) SET x:My{element.name} REMOVE x:{element.name}"
    copy = f"CREATE (a)-[y:MY_{element.name}]->(b) SET y = properties(x)"
    return f"MATCH (a)-[x:{element.name}]->(b) {copy} DELETE x"
