"""`apply`."""

from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsRows, Home, RowFormat
from westphalia.cli.output import print_rows


def apply(
    analysis: Annotated[str, typer.Argument(help="classes, latent, subgraphs or forecast.")],
    years: Annotated[str, typer.Option(metavar="A:B", help="First and last year; either may be left out.")],
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="A copy of an earlier model.")] = None,
    home: Home = None,
    output: AsRows = RowFormat.TABLE,
) -> None:
    """Use an analysis's saved model on other years, without training it again or writing to the graph.

    Example: westphalia apply classes --years 2005:2014 --format csv
    """
    from westphalia.api import connect

    with connect(home) as graph:
        rows = graph.apply(analysis, years, model)
    rows = rows.round(3) if output is RowFormat.TABLE else rows
    print_rows(list(rows), rows.astype(object).where(rows.notna(), None).to_numpy().tolist(), output)
