"""`panel`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from westphalia.cli.options import AsFormat, Codes, Columns, Format, Home, On, listed
from westphalia.cli.output import print_json, say
from westphalia.errors import WestphaliaError
from westphalia.words import count


class Unit(StrEnum):
    DYADS = "dyads"
    STATES = "states"
    LEADERS = "leaders"
    PAIRS = "pairs"
    UNITS = "units"


def panel(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .csv, .parquet, .dta or .xlsx.")],
    unit: Annotated[Unit | None, typer.Argument(case_sensitive=False, help="What a row is, beside its year.")] = None,
    years: Annotated[
        str | None,
        typer.Option(
            "--years",
            "--months",
            "--periods",
            metavar="A:B",
            help="First and last year, month or period; either may be left out.",
        ),
    ] = None,
    monthly: Annotated[bool, typer.Option("--monthly", help="A row per month, with the monthly series.")] = False,
    directed: Annotated[bool, typer.Option("--directed", help="Each pair in both orders.")] = False,
    relevant: Annotated[bool, typer.Option("--relevant", help="Only politically relevant dyads.")] = False,
    lag: Annotated[bool, typer.Option("--lag", help="Take the covariates from the period before.")] = False,
    drop_joiners: Annotated[
        bool, typer.Option("--drop-joiners", help="Of pairs in dispute, keep the originators.")
    ] = False,
    drop_ongoing: Annotated[
        bool, typer.Option("--drop-ongoing", help="Of years in dispute, keep those with an onset.")
    ] = False,
    reduced: Annotated[bool, typer.Option("--reduced", help="Only pairs within each year's key subgraph.")] = False,
    columns: Columns = None,
    country: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only rows with this state. Repeat for more.")
    ] = None,
    codes: Codes = None,
    on: On = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="MANIFEST", help="Make that panel again, and say whether it is the same.")
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Write dyad-years, state-years or leader-years, with codebook, BibTeX and manifest. Not covered is missing.

    Example: westphalia panel dyads --years 1946:2014 --relevant --lag --columns all --out dyads.dta
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.graphdb.panels import PanelOptions, read_panel
    from westphalia.pipeline.network_panels import NetworkPanelOptions, read_network_panel
    from westphalia.publish.panel_files import check_target, files_beside, write_panel
    from westphalia.settings import load_settings

    check_target(out)
    options = PanelOptions(
        unit="leaders" if unit is Unit.LEADERS else "states" if unit in {Unit.STATES, Unit.UNITS} else "dyads",
        years=years,
        columns=listed(columns) or None,
        countries=country or (),
        codes=codes,
        lag=lag,
        directed=directed,
        relevant=relevant,
        drop_joiners=drop_joiners,
        drop_ongoing=drop_ongoing,
        reduced=reduced,
        monthly=monthly,
    )
    if replay:
        if unit or on or options != PanelOptions("dyads"):
            raise WestphaliaError("--replay takes the rows and columns from the manifest. Give it only --out.")
        _replay(replay, out, home, output)
        return
    if on and replace(options, years=None, columns=None, lag=False, directed=False) != PanelOptions(options.unit):
        raise WestphaliaError("With --on, the rows and columns are chosen by --years, --columns, --lag and --directed.")
    if on and unit is Unit.LEADERS:
        raise WestphaliaError("Only the states have leaders. With --on, a row is one of `pairs` or `units`.")
    if not (unit or on):
        raise WestphaliaError("Say what a row is, `panel dyads`, `panel states` or `panel leaders`, or pass --replay.")
    with Graph(load_settings(home)) as graph:
        if on:
            rows: Literal["pairs", "units"] = "units" if options.unit == "states" else "pairs"
            built, described = read_network_panel(
                graph, NetworkPanelOptions(on, rows, periods=years, columns=options.columns, lag=lag, directed=directed)
            )
        else:
            built, described = read_panel(graph, options)
    write_panel(built, described, out)
    beside = files_beside(out)
    if output is Format.JSON:
        names = [column.about.name for column in built.columns]
        print_json({"file": out, **beside._asdict(), "rows": built.rows, "columns": names, "notes": built.notes})
        return
    say(f"Wrote {count(built.rows, 'row')} and {count(len(built.columns), 'column')} to {out}.")
    say(f"Beside it are {beside.codebook.name}, {beside.references.name} and {beside.manifest.name}.")
    for note in built.notes:
        say(note)


def _replay(path: Path, out: Path, home: Path | None, output: Format) -> None:
    """The exit code is 1 if the panel differs."""
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.replaying import read_manifest, replay
    from westphalia.settings import load_settings

    recorded = read_manifest(path)
    with Graph(load_settings(home)) as graph:
        replayed = replay(graph, path, recorded, out)
    if output is Format.JSON:
        print_json(
            {
                "identical": not replayed.differences,
                "file": out if replayed.is_written else None,
                "rows": replayed.rows,
                "differences": replayed.differences,
                "inputs": replayed.causes,
            }
        )
    else:
        say(
            " ".join(["The panel differs.", *replayed.differences])
            if replayed.differences
            else "The panel is identical.",
            "bold",
        )
        if replayed.causes and not replayed.differences:
            say("Its inputs differ, in ways that do not reach it:")
        if replayed.differences and not replayed.causes:
            say("No input differs, so Westphalia's code or a library now computes something else.")
        for cause in replayed.causes:
            say(f"  {cause}")
        if replayed.is_written:
            say(f"Wrote {count(replayed.rows, 'row')} to {out}.")
        else:
            say(f"{out} is left as it was. Name another file with --out to get the new panel.")
    if replayed.differences:
        raise typer.Exit(1)
