"""`fit`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Codes, Format, Home, On, listed
from westphalia.cli.output import print_json, say
from westphalia.errors import WestphaliaError

Names = list[str] | None
MODEL, ROWS = "The model", "The rows"


def _option(*flag: str, metavar: str | None = None, text: str, panel: str) -> typer.models.OptionInfo:
    return typer.Option(*flag, metavar=metavar, help=text, rich_help_panel=panel)


def fit(
    formulas: Annotated[list[str], typer.Argument(metavar="FORMULA...", help="Each is a column of the table.")],
    model: Annotated[Names, _option(metavar="NAME", text="regress, the default, ame or tergm.", panel=MODEL)] = None,
    family: Annotated[
        Names, _option(metavar="NAME", text="gaussian, binomial, probit, poisson or negative_binomial.", panel=MODEL)
    ] = None,
    errors: Annotated[
        Names, _option(metavar="KIND", text="regress: dyad_robust, the default, pair or classical.", panel=MODEL)
    ] = None,
    fixed_effects: Annotated[
        Names, _option(metavar="A,B", text="regress: units, periods or both.", panel=MODEL)
    ] = None,
    rank: Annotated[int | None, _option(metavar="N", text="ame: the latent dimensions.", panel=MODEL)] = None,
    draws: Annotated[int | None, _option(metavar="N", text="ame: the least in each chain.", panel=MODEL)] = None,
    max_draws: Annotated[int | None, _option(metavar="N", text="ame: the most in each chain.", panel=MODEL)] = None,
    resamples: Annotated[int | None, _option(metavar="N", text="tergm: by default 1000.", panel=MODEL)] = None,
    years: Annotated[str | None, _option(metavar="A:B", text="First and last year, or period.", panel=ROWS)] = None,
    directed: Annotated[bool, _option("--directed", text="Each pair in both orders.", panel=ROWS)] = False,
    relevant: Annotated[bool, _option("--relevant", text="Only politically relevant dyads.", panel=ROWS)] = False,
    lag: Annotated[bool, _option("--lag", text="Take the covariates from the year before.", panel=ROWS)] = False,
    drop_joiners: Annotated[
        bool, _option("--drop-joiners", text="Of pairs in dispute, keep the originators.", panel=ROWS)
    ] = False,
    drop_ongoing: Annotated[
        bool, _option("--drop-ongoing", text="Of years in dispute, keep those with an onset.", panel=ROWS)
    ] = False,
    country: Annotated[
        Names, _option(metavar="NAME", text="Only rows with this state. Repeat for more.", panel=ROWS)
    ] = None,
    codes: Codes = None,
    on: On = None,
    label: Annotated[Names, typer.Option(metavar="NAME=TEXT", help="Your label for a variable or a term.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the table, the plots, the manifest and the BibTeX.")
    ] = None,
    write: Annotated[
        str | None, typer.Option(metavar="NAME", help="ame: store the states' effects and positions as your table.")
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Fit regressions, latent factor models or temporal ERGMs, and set them side by side in a table for a paper.

    The formula, --model, --family and --errors are each given once for all columns, or once for each.

    Example: westphalia fit "mid_onset ~ land_contiguity + min_democracy" --years 1950:2000 --relevant --lag --out fit
    """
    from westphalia.api import connect
    from westphalia.methods.estimates.table import Table

    with connect(home) as graph:
        fitted = graph.fit(
            formulas,
            years,
            model=listed(model),
            family=listed(family),
            errors=listed(errors),
            fixed_effects=listed(fixed_effects),
            rank=rank,
            draws=draws,
            max_draws=max_draws,
            resamples=resamples,
            directed=directed,
            relevant=relevant,
            lag=lag,
            drop_joiners=drop_joiners,
            drop_ongoing=drop_ongoing,
            countries=country or (),
            codes=codes,
            on=on,
            labels=dict(map(_name_and_text, label or ())),
            out=out,
            write=write,
        )
    table = fitted if isinstance(fitted, Table) else fitted.table
    if output is Format.JSON:
        print_json(table.record | {"coefficients": table.coefficients.reset_index().to_dict("records")})
        return
    say(table.summary)
    say()
    say(table.text)
    if out:
        say(f"\nThe table, the plots, the manifest and the BibTeX are in {out}.")


def _name_and_text(label: str) -> tuple[str, str]:
    """A term may hold an equals sign of its own, within its brackets."""
    parts = re.fullmatch(r"((?:[^=(]|\(.*?\))+)=(.+)", label)
    if not parts:
        raise WestphaliaError(f"A label is written as NAME=TEXT, unlike {label!r}.")
    return parts[1].strip(), parts[2].strip()
