"""`forecast` and `backtest`."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, AsRows, Codes, Format, Home, RowFormat, listed
from westphalia.cli.output import print_result, print_rows, print_table, say

MODELS = "history, logit, boosted, gnn and ensemble"


def forecast(
    year: Annotated[
        int | None, typer.Option(metavar="Y", help="By default the year after the cut-off, or after the state list.")
    ] = None,
    through: Annotated[int | None, typer.Option(metavar="Y", help="The cut-off: no later data are used.")] = None,
    country: Annotated[str | None, typer.Option(metavar="NAME", help="Only this state's pairs.")] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many pairs.")] = 20,
    model: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {MODELS}, the default.")] = None,
    codes: Codes = None,
    home: Home = None,
    output: AsRows = RowFormat.TABLE,
) -> None:
    """Print the pairs likeliest to begin a dispute, with the reasons. The graph stays as it is.

    Example: westphalia forecast --through 1990 --country Iraq
    """
    from westphalia.flows.cluster import on_cluster
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.forecasting import read_watchlist
    from westphalia.settings import load_settings

    settings, asked = load_settings(home), {"year": year, "through": through, "model": model}
    with ExitStack() as stack, on_cluster(settings):
        found = read_watchlist(settings, cache(lambda: stack.enter_context(Graph(settings))), asked, country, codes)
    pairs, about = found.pairs.head(top), found.about
    if output is RowFormat.TABLE:
        say(f"Dispute onsets in {about['year']}, from data through {about['data_through']}", "bold")
        rows = (
            [row.rank, f"{row.name1} – {row.name2}", _percent(row.probability), "; ".join(row.reasons)]
            for row in pairs.itertuples()
        )
        print_table(["Rank", "Pair", "Probability", "Main reasons"], rows)
    else:
        pairs = pairs.assign(reasons=pairs["reasons"].str.join("; ")) if output is RowFormat.CSV else pairs
        print_rows(list(pairs), pairs.to_numpy(object).tolist(), output)
    for line in (about["skill"], *about["notes"], f"Fitted at {about['fitted_at']}."):
        say(line, "dim", progress=output is not RowFormat.TABLE)


def _percent(probability: float) -> str:
    return f"{probability:6.1%}" if probability >= 0.0005 else "< 0.1%"


def backtest(
    test: Annotated[str, typer.Option(metavar="A:B", help="The years to predict.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the predictions, scores and plots.")] = None,
    models: Annotated[list[str] | None, typer.Option(metavar="A,B", help=f"Of {MODELS}; by default all.")] = None,
    refit: Annotated[int, typer.Option(metavar="N", min=1, help="Years between fits.")] = 2,
    horizon: Annotated[
        int, typer.Option(metavar="N", min=1, help="Years from the dispute data to the year predicted.")
    ] = 1,
    ablation: Annotated[
        bool | None, typer.Option("--ablation/--no-ablation", help="By default on, unless models are named.")
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Predict every dyad's onsets from earlier years only, and score the models. The graph stays as it is.

    Example: westphalia backtest --test 2001:2014 --out my_backtest
    """
    from westphalia.api import connect

    with connect(home) as graph:
        result = graph.backtest(test, listed(models), refit=refit, horizon=horizon, ablation=ablation, out=out)
    tables = {"metrics": result.scores, "ablation": result.ablation}
    print_result(result, output, tables, f"Predictions, scores and plots are in {out}" if out else None)
