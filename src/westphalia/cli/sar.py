"""`sar`."""

from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Format, Home, On, Texts, listed
from westphalia.cli.output import print_result


def sar(
    years: Annotated[str | None, typer.Option(metavar="A:B", help="By default 1946:2010.")] = None,
    population: Annotated[str | None, typer.Option(metavar="NAME", help="relevant, the default, or all.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="COLUMN", help="By default mid_onset.")] = None,
    covariates: Annotated[
        Texts, typer.Option(metavar="A,B", help="Dyad columns; `default` is the usual seven.")
    ] = None,
    network: Annotated[
        str | None, typer.Option(metavar="NAME", help="For W: igos, alliances, contiguity or any dyad column.")
    ] = None,
    models: Annotated[
        Texts, typer.Option(metavar="A,B", help="Of bare, network, topology and latent; by default the first three.")
    ] = None,
    likelihood: Annotated[str | None, typer.Option(metavar="NAME", help="auto, binary, count or continuous.")] = None,
    year_effects: Annotated[
        bool | None, typer.Option("--year-effects/--no-year-effects", help="The paper's form has none.")
    ] = None,
    intervals: Annotated[
        str | None, typer.Option(metavar="NAME", help="robust, the default, or the plain posterior.")
    ] = None,
    reduced: Annotated[bool, typer.Option("--reduced", help="Also predict from the key subgraphs' panel.")] = False,
    sampler: Annotated[str | None, typer.Option(metavar="NAME", help="fast, the default, or nuts.")] = None,
    draws: Annotated[int | None, typer.Option(metavar="N", help="In each of four chains; by default 1000.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the tables, figures and posteriors.")] = None,
    on: On = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Fit the Bayesian network-autoregressive models with choices of your own. The graph stays as it is.

    Example: westphalia sar --years 1960:2010 --covariates default,ideal_point_distance --out my_fit
    """
    from westphalia.api import connect

    with connect(home) as graph:
        result = graph.sar(
            years,
            on=on,
            population=population,
            outcome=outcome,
            covariates=listed(covariates) or None,
            network=network,
            models=listed(models) or None,
            likelihood=likelihood,
            year_effects=year_effects,
            intervals=intervals,
            reduced=reduced,
            sampler=sampler,
            draws=draws,
            out=out,
        )
    tables = {"coefficients": result.coefficients, "comparison": result.comparison, "diagnostics": result.diagnostics}
    print_result(result, output, tables, f"Tables, figures and posteriors are in {out}" if out else None)
