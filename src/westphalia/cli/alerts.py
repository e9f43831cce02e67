"""`alerts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from westphalia.cli.options import AsRows, Home, RowFormat, listed
from westphalia.cli.output import print_rows, print_table, say

if TYPE_CHECKING:
    from westphalia.analytics.alerts.surprise import Alerts
    from westphalia.states.months import Sign

SIGNS: dict[bool, "Sign"] = {True: "negative", False: "positive"}


def alerts(
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="By default each series' latest.")] = None,
    series: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Any monthly series. By default deaths and hostile news.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many pairs to list.")] = 10,
    negative: Annotated[
        bool | None,
        typer.Option("--negative/--positive", help="Which values are hostile, in a series with both signs."),
    ] = None,
    home: Home = None,
    output: AsRows = RowFormat.TABLE,
) -> None:
    """List the pairs whose hostility or deaths rose most against their own last year.

    It monitors the news, and foretells nothing.

    Example: westphalia alerts --month 2022-02
    """
    from westphalia.analytics.alerts import DISCLAIMER
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.alerting import find_alerts
    from westphalia.settings import load_settings

    with Graph(load_settings(home)) as graph:
        by_series = find_alerts(graph, listed(series), month, top, None if negative is None else SIGNS[negative])
    if output is RowFormat.TABLE:
        for ranked in by_series:
            _print(ranked)
    else:
        frames = [ranked.to_frame() for ranked in by_series]
        print_rows(list(frames[0]), [row for frame in frames for row in frame.to_numpy(object).tolist()], output)
        for ranked in by_series:
            for note in ranked.notes:
                say(f"{ranked.series}, {ranked.month}: {note}", "dim", progress=True)
    say(DISCLAIMER, "dim", progress=output is not RowFormat.TABLE)


def _print(ranked: "Alerts") -> None:
    from westphalia.analytics.alerts import in_words, pair_name

    say(f"{in_words(ranked)}.", "bold")
    rows = [
        [
            row.rank,
            pair_name(row.name1, row.name2),
            *(_rounded(getattr(row, name)) for name in ("value", "expected", "surprise")),
        ]
        for row in ranked.pairs.itertuples()
    ]
    if rows:
        print_table(["", "Pair", "Value", "Expected", "Surprise"], rows)
    for note in ranked.notes:
        say(note, "dim")
    say()


def _rounded(number: float) -> float:
    return round(number) if number >= 10 or number.is_integer() else round(number, 2)
