"""`link`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from westphalia.cli.options import Alliances, AsFormat, Codes, Format, Home
from westphalia.cli.output import print_json, print_table, say
from westphalia.errors import WestphaliaError
from westphalia.words import count

if TYPE_CHECKING:
    from westphalia.analytics.link.report import Link

STRIP_WIDTH = 64
"""Characters, into which the days are divided."""


def link(
    one: Annotated[str, typer.Argument(metavar="A", help="A state's name or code.")],
    other: Annotated[str, typer.Argument(metavar="B", help="Another's.")],
    years: Annotated[
        str | None, typer.Option(metavar="A:B", help="First and last year; either may be left out.")
    ] = None,
    alliances: Annotated[Alliances | None, typer.Option(case_sensitive=False, help="By default, the graph's.")] = None,
    lag: Annotated[int | None, typer.Option(metavar="DAYS", help="In place of the first minimum.")] = None,
    window: Annotated[int, typer.Option(metavar="DAYS", help="A minimum is the lowest this far to each side.")] = 365,
    network: Annotated[bool, typer.Option("--network", help="Train and score the deep network.")] = False,
    balanced: Annotated[bool, typer.Option("--balanced", help="Train it on each class equally often.")] = False,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="Of each of its fits; by default 30.")] = None,
    test_on: Annotated[
        list[str] | None,
        typer.Option(metavar="C:D", help="Also test it on this pair, in the same years. Repeat for more."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the timeline, the curve and the tables.")] = None,
    codes: Codes = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Show one pair's daily history of alliance and dispute, how long its memory is, and how well it can be predicted.

    Example: westphalia link "United Kingdom" USA --years 1816:2007 --alliances cow --out uk_usa
    """
    from westphalia.api import connect

    others = [_pair(text) for text in test_on or ()]
    chosen = {"lag": lag, "window": window, "network": network, "balanced": balanced, "epochs": epochs}
    with connect(home) as graph:
        study = graph.link(one, other, years, alliances=alliances, test_on=others, codes=codes, out=out, **chosen)
    if output is Format.JSON:
        print_json(study.measures)
        return
    _tell(study)
    say(f"The figures and tables are in {out}" if out else "For the figures and tables, pass --out DIR.", "dim")


def _pair(text: str) -> tuple[str, str]:
    one, _, other = text.partition(":")
    if not (one.strip() and other.strip()):
        raise WestphaliaError(f"Write --test-on as two states, as in France:Spain, not {text!r}.")
    return one, other


def _tell(study: "Link") -> None:
    import numpy as np

    measures, signs = study.measures, study.series.signs
    say(study.series.label, "bold")
    say(
        f"{count(measures['days'], 'day')} with {count(measures['changes'], 'change')}. Alliances: {study.alliances}.\n"
    )
    parts = np.array_split(signs, min(STRIP_WIDTH, len(signs)))
    strip = "".join("×" if -1 in part else "+" if 1 in part else "·" for part in parts)
    say(f"{measures['first_day']} {strip} {measures['last_day']}")
    say("× holds a day of dispute, + one of alliance, · neither\n", "dim")
    dispersion = measures["dispersion"] or {}

    def class_row(name: str) -> list[str]:
        dispersions = [dispersion.get(name, {}).get(other) for other in dispersion]
        return [name, *map(_short, [study.priors[name], study.yesterday_error[name], *dispersions])]

    columns = ["Class", "Prior", "Error of “same as yesterday”", *(f"Dispersion in {name}" for name in dispersion)]
    print_table(columns, map(class_row, study.priors))
    say()
    if study.lag_days and (geometry := study.geometry):
        say(f"Lag: {count(study.lag_days, 'day')} ({study.lag_days / 365.25:.1f} years)")
        say(
            f"Inertia: global {geometry.global_inertia:,.1f}, within classes {geometry.within_inertia:,.1f}, between "
            f"{geometry.between_inertia:,.1f}. Fisher criterion: {_short(geometry.fisher_criterion) or 'none'}\n"
        )
    if study.errors is not None:
        rows = ([*row[:4], *map(_short, row[4:])] for row in study.errors.itertuples(index=False))
        print_table(["Protocol", "Pair", "Class", "Days", "Network's error", "Same as yesterday"], rows)
        say()
    for note in study.notes:
        say(note)


def _short(value: float | None) -> str:
    import numpy as np

    return "" if value is None or np.isnan(value) else np.format_float_positional(value, 3, fractional=False, trim="-")
