"""`status`."""

from datetime import UTC, datetime
from typing import Any

from westphalia.cli.network import print_networks
from westphalia.cli.options import AsFormat, Format, Home
from westphalia.cli.output import as_cell, print_json, print_table, say
from westphalia.states.years import Years
from westphalia.words import count


def status(home: Home = None, output: AsFormat = Format.TABLE) -> None:
    """Show the settings, the sources, your edits, the results and which of them are stale, failures and conflicts.

    Example: westphalia status --format json
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.status import status as read_status
    from westphalia.settings import load_settings

    settings = load_settings(home)
    with Graph(settings) as graph:
        report = read_status(graph, settings)
    if output is Format.JSON:
        print_json(report)
        return
    say(f"Home    {report['home']}\nNeo4j   {report['server']}\nFiles   from {settings.files_come_from}\n")
    if report["settings"]:
        given = ([setting["name"], as_cell(setting["value"]), setting["origin"]] for setting in report["settings"])
        print_table(["Setting", "Value", "From"], given)
        say()
    if not report["sources"]:
        nothing = "No states are" if report["networks"] else "Nothing is"
        say(f"{nothing} loaded yet. Run `westphalia refresh`, or try `westphalia demo`.")
    else:
        print_table(["Source", "Version", "Years", "Rows", "Loaded"], map(_source, report["sources"]))
    if report["sources"] and report["not_loaded"]:
        say(f"Not loaded: {', '.join(report['not_loaded'])}")
    if pinned := [source["name"] for source in report["sources"] if source["pinned"]]:
        say(f"Pinned to one release, by their address or a file in your folder: {', '.join(pinned)}")
    if edits := report["edits"]:
        say(f"Your edits: {sum(edits.values()):,} ({', '.join(f'{name} {rows:,}' for name, rows in edits.items())})")
    for fault in report["unreadable"]:
        say(fault, "bold")
    if report["results"]:
        say()
        print_table(["Analysis", "Run", "Result"], map(_result, report["results"]))
    if report["networks"]:
        say()
        _tell_of_networks(report["networks"])
    if any(run["stale"] for results in (report, *report["networks"]) for run in results["results"]):
        say("`westphalia refresh` computes the stale results again.")
    if report["failures"]:
        say("\nThese steps failed when they last ran, and their last good data stay.", "bold")
        failures = ([each["step"], _age(each["since"]), each["cause"]] for each in report["failures"])
        print_table(["Step", "First failed", "Cause"], failures)
    if report["conflicts"]:
        say("\nConflicts: you and the publisher changed the same value, and yours stands.", "bold")
        print_table(["Source", "Where", "Property", "Yours", "Publisher's"], map(_conflict, report["conflicts"]))


def _tell_of_networks(networks: list[dict[str, Any]]) -> None:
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
        if network["results"]:
            say()
            print_table([f"Analysis of {name}", "Run", "Result"], map(_result, network["results"]))


def _source(source: dict[str, Any]) -> list[Any]:
    years = Years(source["first_year"], source["last_year"]) if "first_year" in source else "present day"
    age = _age(source["retrieved_at"])
    if source["failing"]:
        age += "; kept, as its last update failed"
    return [source["name"], source["version"], years, source["rows"], age]


def _result(run: dict[str, Any]) -> list[str]:
    summary = f"Stale: {run['stale']}. {run['summary']}" if run["stale"] else run["summary"]
    return [run["analysis"], _age(run["finished_at"]), summary]


def _conflict(conflict: dict[str, Any]) -> list[str]:
    values = [as_cell(conflict[side]) or "(none)" for side in ("yours", "publishers")]
    return [conflict["source"], conflict["where"], conflict["property"], *values]


def _age(moment: str) -> str:
    minutes = int((datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds() // 60)
    for unit, length in (("day", 1440), ("hour", 60), ("minute", 1)):
        if minutes >= length:
            return f"{count(minutes // length, unit)} ago"
    return "just now"
