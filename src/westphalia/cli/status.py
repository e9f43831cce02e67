"""`status`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from westphalia.cli.network import print_networks
from westphalia.cli.options import AsFormat, Format, Home
from westphalia.cli.output import as_cell, print_json, print_table, say
from westphalia.cli.status_details import Row, age, say_wrapped, tell_of_failure, tell_of_run, tell_of_source, years_of
from westphalia.output.findings import LONGEST_FINDING, Answer
from westphalia.words import clipped, count

LONGEST_CELL = 40
BASELINE = {"model wins": "beaten", "tie": "ties", "baseline wins": "wins", None: ""}
CONFLICTS = "Conflicts: you and the publisher changed the same value, and yours stands."


def status(
    name: Annotated[
        str | None, typer.Argument(help="An analysis, a source, a network, NETWORK:ANALYSIS or a failed step.")
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Show the settings, sources, your edits, results, failures and conflicts in short rows, or all about one NAME.

    Example: westphalia status latent
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.status import about
    from westphalia.pipeline.status import status as read_status
    from westphalia.settings import load_settings

    settings = load_settings(home)
    with Graph(settings) as graph:
        report = read_status(graph, settings)
    if output is Format.JSON:
        print_json(report if name is None else about(report, name))
    elif name is None:
        say(f"Home    {report['home']}\nNeo4j   {report['server']}\nFiles   from {settings.files_come_from}\n")
        _tell_in_short(report)
    else:
        _tell_in_full(about(report, name))


def _tell_in_short(report: Row) -> None:
    if report["settings"]:
        given = (
            [setting["name"], clipped(as_cell(setting["value"]), LONGEST_CELL), setting["origin"]]
            for setting in report["settings"]
        )
        print_table(["Setting", "Value", "From"], given)
        say()
    if not report["sources"]:
        nothing = "No states are" if report["networks"] else "Nothing is"
        say(f"{nothing} loaded yet. Run `westphalia refresh`, or try `westphalia demo`.")
    else:
        print_table(["Source", "Version", "Years", "Rows", "Loaded"], map(_source, report["sources"]))
    if report["sources"] and report["not_loaded"]:
        say_wrapped(f"Not loaded: {', '.join(report['not_loaded'])}")
    if pinned := [source["name"] for source in report["sources"] if source["pinned"]]:
        say_wrapped(f"Pinned to one release, by their address or a file in your folder: {', '.join(pinned)}")
    if edits := report["edits"]:
        by_element = ", ".join(f"{name} {rows:,}" for name, rows in edits.items())
        say_wrapped(f"Your edits: {sum(edits.values()):,} ({by_element})")
    for fault in report["unreadable"]:
        say(fault, "bold")
    _print_results(report["results"])
    if report["networks"]:
        say()
        _tell_of_networks(report["networks"])
    if any(run["stale"] for results in (report, *report["networks"]) for run in results["results"]):
        say("`westphalia refresh` computes the stale results again.")
    if report["failures"]:
        say("\nThese steps failed when they last ran, and their last good data stay.", "bold")
        print_table(["Step", "First failed", "Cause"], map(_failure, report["failures"]))
    if report["conflicts"]:
        say(f"\n{CONFLICTS}", "bold")
        _print_conflicts([[clipped(cell, LONGEST_CELL) for cell in _conflict(row)] for row in report["conflicts"]])
    if report["sources"] or report["networks"] or report["failures"]:
        say("\n`westphalia status NAME` has the rest of any row.")


def _tell_in_full(parts: Row) -> None:
    for setting in parts["settings"]:
        say(f"{setting['name']} = {as_cell(setting['value'])}, from {setting['origin']}")
    for name in parts["not_loaded"]:
        say(f"{name} is not loaded. Run `westphalia load {name}`.")
    for source in parts["sources"]:
        tell_of_source(source)
    for run in parts["results"]:
        tell_of_run(_step(run), run)
    if parts["networks"]:
        _tell_of_networks(parts["networks"])
    for failure in parts["failures"]:
        say()
        tell_of_failure(failure)
    if parts["conflicts"]:
        say(f"\n{CONFLICTS}", "bold")
        _print_conflicts(list(map(_conflict, parts["conflicts"])))


def _tell_of_networks(networks: list[Row]) -> None:
    print_networks(networks)
    for network in networks:
        name = network["name"]
        if network["changed_files"]:
            say(f"`westphalia refresh` reads {name} again, as {' and '.join(network['changed_files'])} changed.")
        if network["edits"]:
            say(f"Your edits to {name}: {count(network['edits'], 'row')}")
        if network["conflicts"]:
            say(f"When {name} was last read, its files had changed values of yours too, and yours stand:", "bold")
            say("\n".join(f"  {conflict}" for conflict in network["conflicts"]))
        if network["unreadable"]:
            say(network["unreadable"], "bold")
        _print_results(network["results"])


def _print_results(runs: Sequence[Row]) -> None:
    if runs:
        say()
        print_table(["Analysis", "Run", "Baseline", "Finding"], map(_result, runs))


def _print_conflicts(rows: Sequence[Sequence[str]]) -> None:
    print_table(["Source", "Where", "Property", "Yours", "Publisher's"], rows)


def _source(source: Row) -> list[Any]:
    loaded = age(source["retrieved_at"])
    if source["failing"]:
        loaded += "; kept, as its last update failed"
    return [source["name"], clipped(source["version"], LONGEST_CELL), years_of(source), source["rows"], loaded]


def _result(run: Row) -> list[str]:
    answer, when = Answer.of(run), "stale" if run["stale"] else age(run["finished_at"])
    return [_step(run), when, BASELINE[answer.verdict], clipped(answer.finding, LONGEST_FINDING)]


def _step(run: Row) -> str:
    return f"{run['network']}:{run['analysis']}" if "network" in run else run["analysis"]


def _failure(failure: Row) -> list[str]:
    return [failure["step"], age(failure["since"]), clipped(failure["cause"], LONGEST_FINDING)]


def _conflict(conflict: Row) -> list[str]:
    values = [as_cell(conflict[side]) or "(none)" for side in ("yours", "publishers")]
    return [conflict["source"], conflict["where"], conflict["property"], *values]
