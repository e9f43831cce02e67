"""`panel`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Codes, Columns, Format, Home, listed
from westphalia.cli.output import print_json, say
from westphalia.core.errors import WestphaliaError
from westphalia.core.words import count


class Unit(StrEnum):
    DYADS = "dyads"
    STATES = "states"


def panel(
    unit: Annotated[Unit, typer.Argument(case_sensitive=False, help="What a row is, beside its year.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .csv, .parquet, .dta or .xlsx.")],
    years: Annotated[
        str | None, typer.Option(metavar="A:B", help="First and last year; either may be left out.")
    ] = None,
    directed: Annotated[bool, typer.Option("--directed", help="Each pair in both orders.")] = False,
    relevant: Annotated[bool, typer.Option("--relevant", help="Only politically relevant dyads.")] = False,
    lag: Annotated[bool, typer.Option("--lag", help="Take the covariates from the year before.")] = False,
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
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Write a dyad-year or state-year panel, with a codebook and BibTeX. What is not covered is missing, never 0.

    Example: westphalia panel dyads --years 1946:2014 --relevant --lag --columns all --out dyads.dta
    """
    from westphalia.core.panel import Design
    from westphalia.graphdb.graph import Graph
    from westphalia.graphdb.panels import read_panel
    from westphalia.publish.panel_files import check_target, write_panel
    from westphalia.settings import load_settings

    check_target(out)
    if unit is Unit.STATES and (directed or relevant or drop_joiners or drop_ongoing or reduced):
        raise WestphaliaError(
            "--directed, --relevant, --reduced, --drop-joiners and --drop-ongoing are for `panel dyads`."
        )
    design = Design(years, lag, (), directed, relevant, drop_joiners, drop_ongoing, reduced)
    with Graph(load_settings(home)) as graph:
        built = read_panel(graph, unit, listed(columns), design, country or (), codes)
    codebook, references = write_panel(built, out)
    if output is Format.JSON:
        files = {"file": out, "codebook": codebook, "references": references}
        print_json(
            files
            | {"rows": built.rows, "columns": [column.about.name for column in built.columns], "notes": built.notes}
        )
        return
    say(f"Wrote {count(built.rows, 'row')} and {count(len(built.columns), 'column')} to {out}.")
    say(f"Beside it are {codebook.name} and {references.name}.")
    for note in built.notes:
        say(note)
