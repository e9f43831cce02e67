"""`query`."""

import json
from typing import Annotated, Any

import typer

from westphalia.cli.options import AsRows, Home, RowFormat
from westphalia.cli.output import print_rows, say
from westphalia.errors import WestphaliaError


def query(
    cypher: Annotated[str, typer.Argument(help="One Cypher statement.")],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="K=V", help="A value for $K: JSON such as 2014 or [2, 20], or else text."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow the query to change the graph.")] = False,
    home: Home = None,
    output: AsRows = RowFormat.TABLE,
) -> None:
    """Run Cypher on the graph, read-only unless you pass --write.

    Example: westphalia query 'MATCH (s:State {name: $name}) RETURN s.ccode' --param name=Ukraine
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.graphdb.query import run_query
    from westphalia.settings import load_settings

    parameters = dict(map(_parameter, param or ()))
    with Graph(load_settings(home)) as graph:
        answer = run_query(graph, cypher, parameters, write=write)
    print_rows(answer.columns, answer.rows, output)
    if write:
        updates = ", ".join(f"{name.replace('_', ' ')}: {number:,}" for name, number in answer.updates.items())
        say(updates.capitalize() or "Nothing changed.", "dim", progress=True)


def _parameter(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not (name and equals):
        raise WestphaliaError(f"Write --param as NAME=VALUE, not {pair!r}.")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value
