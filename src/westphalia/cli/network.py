"""`network`: a user's own networks, and any network as a file for other programs."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from westphalia.cli.options import AsFormat, Columns, Format, Home, On, Text, Texts, in_panel, listed
from westphalia.cli.output import print_json, print_table, say
from westphalia.words import count, some

if TYPE_CHECKING:
    from westphalia.pipeline.network_storing import AddedNetwork

app = typer.Typer(no_args_is_help=True, help="Store networks of your own, and export any for Gephi.")
KEYS, ROLES, FILES = "Ids and periods", "What the variables are", "The files"


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What to call it. The same name replaces a network.")],
    pairs: Annotated[Path, typer.Option(metavar="FILE", help="A row per pair and period.")],
    units: Annotated[Path | None, typer.Option(metavar="FILE", help="A row per unit, or per unit and period.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say how the files are read, and write nothing.")] = False,
    pair: Annotated[Texts, in_panel(KEYS, "A,B", "The two columns of ids. In a directed network A sends.")] = None,
    unit: Annotated[Text, in_panel(KEYS, "COLUMN", "The column of ids in --units.")] = None,
    time: Annotated[Text, in_panel(KEYS, "COLUMN", "The column of periods; '' if there is one period.")] = None,
    directed: Annotated[
        bool | None, in_panel(KEYS, "", "Whether a row holds one way or both.", "--directed/--undirected")
    ] = None,
    fill: Annotated[float | None, in_panel(KEYS, "NUMBER", "The value of a pair without a row, such as 0.")] = None,
    tie: Annotated[Text, in_panel(ROLES, "X", "The variable of pairs that the analyses take as the network.")] = None,
    outcome: Annotated[Text, in_panel(ROLES, "Y", "The variable of pairs to explain and forecast.")] = None,
    label: Annotated[Text, in_panel(ROLES, "Z", "The variable of units that the graph networks predict.")] = None,
    distance: Annotated[Texts, in_panel(ROLES, "A,B", "Columns in which small values are close ties.")] = None,
    known: Annotated[Texts, in_panel(ROLES, "A,B", "Columns that are settled when their period starts.")] = None,
    hindsight: Annotated[Texts, in_panel(ROLES, "A,B", "Columns coded with knowledge of later periods.")] = None,
    columns: Columns = None,
    missing: Annotated[Texts, in_panel(FILES, "MARK", "A mark or code for no value, such as -99.")] = None,
    text: Annotated[Texts, in_panel(FILES, "COLUMN", "Keep this column as it is written, NA included.")] = None,
    sheet: Annotated[Texts, in_panel(FILES, "NAME", "Look for the tables only on this sheet. Repeat for more.")] = None,
    encoding: Annotated[Text, in_panel(FILES, "NAME", "That of a text file, such as cp1250.")] = None,
    decimal: Annotated[Text, in_panel(FILES, "MARK", "The decimal mark: . or ,")] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Store a network of any units beside the states. `--on NAME` then points other commands at it.

    Example: westphalia network add senate --pairs pairs.csv --units members.csv --tie share_agreed --label party
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.job import exclusively
    from westphalia.pipeline.network_storing import add_network
    from westphalia.schema.networks import NetworkChoices
    from westphalia.settings import load_settings

    settings = load_settings(home)
    choices = NetworkChoices(
        pair=listed(pair),
        unit=unit,
        time=time,
        directed=directed,
        fill=fill,
        tie=tie,
        outcome=outcome,
        label=label,
        distances=listed(distance),
        known=listed(known),
        hindsight=listed(hindsight),
        columns=listed(columns),
        missing=missing or (),
        text=text or (),
        sheets=sheet or (),
        encoding=encoding,
        decimal=decimal,
    )
    with nullcontext() if dry_run else exclusively(settings), Graph(settings) as graph:
        added = add_network(graph, name, pairs, units, choices, dry_run=dry_run)
    if output is Format.JSON:
        variables = added.network.variables.to_frame()[["level", "kind", "role"]].reset_index().to_dict("records")
        told = {"dry_run": dry_run, "variables": variables, "reading": added.reading, "notes": added.notes}
        print_json({key: value for key, value in added.node.items() if key != "declaration"} | told)
    else:
        _tell(added, dry_run=dry_run)


def _tell(added: "AddedNetwork", *, dry_run: bool) -> None:
    from westphalia.pipeline.network_storing import size_of

    done, planned = ("Replaced", "Would replace") if added.replaced else ("Added", "Would add")
    say(f"{planned if dry_run else done} {added.node['name']}: {size_of(added.node)}.")
    for level in ("pair", "unit"):
        if variables := added.network.variables.declared(level):
            say(f"Of {level}s: {some([f'{variable.name} ({variable.kind})' for variable in variables], 40)}")
    for line in added.reading:
        say(f"  {line}")
    for note in added.notes:
        say(note)


@app.command("list")
def list_networks(home: Home = None, output: AsFormat = Format.TABLE) -> None:
    """List your networks, and the analyses that were run on each.

    Example: westphalia network list
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.network_storing import list_stored
    from westphalia.settings import load_settings

    with Graph(load_settings(home)) as graph:
        networks = graph.read(list_stored)
    if output is Format.JSON:
        print_json(networks)
    elif networks:
        print_networks(networks)
    else:
        say("There is no network of yours yet. Store one with `westphalia network add`.")


def print_networks(networks: list[dict[str, Any]]) -> None:
    def row(network: dict[str, Any]) -> list[Any]:
        files = ", ".join(file["name"] for file in network["files"].values())
        sizes = [network[size] for size in ("units", "span", "rows")]
        return [network["name"], *sizes, "yes" if network["directed"] else "no", files, ", ".join(network["analyses"])]

    print_table(["Network", "Units", "Periods", "Pair rows", "Directed", "From", "Analyses"], map(row, networks))


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="A network of yours.")], home: Home = None, output: AsFormat = Format.TABLE
) -> None:
    """Take a network out of the graph, with its results and your corrections. What else you put on it stays, retired.

    Example: westphalia network remove senate
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.job import exclusively
    from westphalia.pipeline.network_storing import remove_network
    from westphalia.settings import load_settings

    settings = load_settings(home)
    with exclusively(settings), Graph(settings) as graph:
        name, retired = remove_network(graph, name)
    if output is Format.JSON:
        print_json({"network": name, "retired": retired})
        return
    say(f"Removed {name}.")
    if retired:
        say(f"Kept {count(retired, 'node')} with properties or relationships of yours, labelled Retired.")


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .graphml or .gexf.")],
    year: Annotated[
        Text, typer.Option("--year", "--period", metavar="Y", help="The year, or the period of your network.")
    ] = None,
    ties: Annotated[Texts, typer.Option(metavar="A,B", help="The kinds of tie or variables that make an edge.")] = None,
    on: On = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Write one year of the states, or one period of your network, for Gephi, igraph or NetworkX.

    Example: westphalia network export --year 1962 --ties allied --out 1962.gexf
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.network_exports import export_period
    from westphalia.publish.snapshot_files import check_target
    from westphalia.settings import load_settings

    check_target(out)
    with Graph(load_settings(home)) as graph:
        written = export_period(graph, on, year, listed(ties), out)
    nodes, edges = written.number_of_nodes(), written.number_of_edges()
    if output is Format.JSON:
        print_json({"file": out, "nodes": nodes, "edges": edges, "directed": written.is_directed()})
    else:
        edge = "directed edge" if written.is_directed() else "edge"
        say(f"Wrote {count(nodes, 'node')} and {count(edges, edge)} to {out}.")
