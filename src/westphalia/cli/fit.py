"""`fit`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Codes, Format, Home, On, Texts, in_panel, listed
from westphalia.cli.output import print_json, say
from westphalia.errors import WestphaliaError

MODEL, ROWS = "The model", "The rows"


def fit(
    formulas: Annotated[list[str], typer.Argument(metavar="FORMULA...", help="Each is a column of the table.")],
    model: Annotated[Texts, in_panel(MODEL, "NAME", "regress, the default, ame or tergm.")] = None,
    family: Annotated[
        Texts, in_panel(MODEL, "NAME", "gaussian, binomial, probit, poisson or negative_binomial.")
    ] = None,
    errors: Annotated[Texts, in_panel(MODEL, "KIND", "regress: dyad_robust, the default, pair or classical.")] = None,
    fixed_effects: Annotated[Texts, in_panel(MODEL, "A,B", "regress: units, periods or both.")] = None,
    rank: Annotated[int | None, in_panel(MODEL, "N", "ame: the latent dimensions.")] = None,
    draws: Annotated[int | None, in_panel(MODEL, "N", "ame: the least in each chain.")] = None,
    max_draws: Annotated[int | None, in_panel(MODEL, "N", "ame: the most in each chain.")] = None,
    resamples: Annotated[int | None, in_panel(MODEL, "N", "tergm: by default 1000.")] = None,
    years: Annotated[str | None, in_panel(ROWS, "A:B", "First and last year, or period.")] = None,
    directed: Annotated[bool, in_panel(ROWS, "", "Each pair in both orders.", "--directed")] = False,
    relevant: Annotated[bool, in_panel(ROWS, "", "Only politically relevant dyads.", "--relevant")] = False,
    lag: Annotated[bool, in_panel(ROWS, "", "Take the covariates from the year before.", "--lag")] = False,
    drop_joiners: Annotated[
        bool, in_panel(ROWS, "", "Of pairs in dispute, keep the originators.", "--drop-joiners")
    ] = False,
    drop_ongoing: Annotated[
        bool, in_panel(ROWS, "", "Of years in dispute, keep those with an onset.", "--drop-ongoing")
    ] = False,
    country: Annotated[Texts, in_panel(ROWS, "NAME", "Only rows with this state. Repeat for more.")] = None,
    codes: Codes = None,
    on: On = None,
    label: Annotated[Texts, typer.Option(metavar="NAME=TEXT", help="Your label for a variable or a term.")] = None,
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
