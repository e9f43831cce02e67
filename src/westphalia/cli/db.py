"""`db`: the local server, and backups."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from westphalia.cli.options import AsFormat, Format, Home
from westphalia.cli.output import print_json, say
from westphalia.errors import WestphaliaError
from westphalia.words import count

if TYPE_CHECKING:
    from westphalia.graphdb.server import LocalServer

app = typer.Typer(
    no_args_is_help=True,
    help="Start, stop or inspect the local Neo4j server, and keep backups.\n\nExample: westphalia db status",
)


@app.command()
def start(home: Home = None, output: AsFormat = Format.TABLE) -> None:
    """Start the local server. Other commands do this by themselves when they need it.

    Example: westphalia db start
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.settings import load_settings

    server, external = _server(home)
    if external:
        raise WestphaliaError("WESTPHALIA_NEO4J_URI names a server of your own, so there is no local one to start.")
    Graph(load_settings(home)).close()
    _show(server, external, output)


@app.command()
def stop(home: Home = None, output: AsFormat = Format.TABLE) -> None:
    """Stop the local server. Its data stays.

    Example: westphalia db stop
    """
    stopped = _server(home)[0].stop()
    if output is Format.JSON:
        print_json({"running": False, "stopped": stopped})
    else:
        say("Neo4j has stopped." if stopped else "Neo4j was not running.")


@app.command()
def status(home: Home = None, output: AsFormat = Format.TABLE) -> None:
    """Say whether the local server runs, and how to reach it from other tools.

    Example: westphalia db status
    """
    _show(*_server(home), output)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The zip to write.")], home: Home = None, output: AsFormat = Format.TABLE
) -> None:
    """Save the whole graph, your own additions too, with the raw files and the models. The server stays up.

    Example: westphalia db backup westphalia.zip
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.backups import write_backup
    from westphalia.pipeline.job import exclusively
    from westphalia.settings import load_settings

    settings = load_settings(home)
    with exclusively(settings), Graph(settings) as graph:
        manifest = write_backup(graph, file)
    if output is Format.JSON:
        print_json({"file": file, **manifest})
    else:
        say(f"Saved {_sizes(manifest)} to {file}")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup.")], home: Home = None, output: AsFormat = Format.TABLE
) -> None:
    """Replace the graph by a backup. What is there now is first saved to `backups/` in the home.

    Example: westphalia db restore westphalia.zip
    """
    from westphalia.pipeline.backups import read_manifest, restore_home
    from westphalia.pipeline.job import exclusively
    from westphalia.settings import load_settings

    settings, manifest = load_settings(home), read_manifest(file)
    with exclusively(settings):
        restored = restore_home(settings, file, manifest)
    if output is Format.JSON:
        print_json({"replaced": restored.replaced, "set_aside": restored.set_aside, **restored.manifest})
        return
    say(f"Restored {_sizes(manifest)}, as of {manifest['made_at']}. `westphalia publish` brings the exports in line.")
    if restored.replaced:
        say(f"What was there before is in {restored.replaced}")
    if restored.set_aside:
        say(f"The files of the damaged database are in {restored.set_aside}")


def _sizes(manifest: dict[str, Any]) -> str:
    nodes, links, files = (count(manifest[f"{noun}s"], noun) for noun in ("node", "relationship", "file"))
    return f"{nodes}, {links} and {files}"


def _server(home: Path | None) -> tuple["LocalServer", bool]:
    """The local server, and whether the settings name another."""
    from westphalia.graphdb.server import LocalServer
    from westphalia.settings import load_settings

    settings = load_settings(home)
    return LocalServer(settings), bool(settings.neo4j_uri)


def _show(server: "LocalServer", external: bool, output: Format) -> None:
    process, fault = server.process(), server.fault()
    facts: dict[str, object] = {"pid": process.pid} if process else {}
    if process and not fault:
        address = server.address
        facts = {
            "uri": address.bolt,
            "browser": address.browser,
            "user": "neo4j",
            "password_file": server.password_file,
        } | facts
    if output is Format.JSON:
        state = {"running": bool(process), "available": bool(process) and not fault, "fault": fault}
        print_json(state | {"external": external} | facts)
        return
    if fault:
        say(f"The local Neo4j is not available: {fault}. `westphalia db start` tries to recover it.")
    else:
        say("The local Neo4j is running." if process else "The local Neo4j is stopped.")
    for name, value in facts.items():
        say(f"  {name.replace('_', ' '):<15}{value}")
    if external:
        say("Commands use the server that WESTPHALIA_NEO4J_URI names instead.")
