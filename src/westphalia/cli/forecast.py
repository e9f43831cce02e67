"""`forecast` and `backtest`."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from westphalia.cli.options import AsFormat, AsRows, Codes, Format, Home, On, RowFormat, listed
from westphalia.cli.output import print_frames, print_json, print_rows, print_table, say
from westphalia.words import percent

if TYPE_CHECKING:
    import pandas as pd

MODELS = "history, logit, boosted, gnn and ensemble"
Outcome = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="What to predict; by default mid_onset, or the network's outcome.")
]
Inputs = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Any columns, and `default` for the usual ones.")]


def forecast(
    year: Annotated[
        int | None, typer.Option(metavar="Y", help="By default this year, or the one after the cut-off.")
    ] = None,
    through: Annotated[str | None, typer.Option(metavar="Y", help="The cut-off: no later data are used.")] = None,
    country: Annotated[str | None, typer.Option(metavar="NAME", help="Only this state's pairs.")] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many pairs.")] = 20,
    model: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {MODELS}.")] = None,
    outcome: Outcome = None,
    inputs: Inputs = None,
    on: On = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="With --on: for every pair, and the plots.")] = None,
    codes: Codes = None,
    home: Home = None,
    output: AsRows = RowFormat.TABLE,
) -> None:
    """Print the pairs likeliest to begin a dispute, or to have another outcome, and why. The graph stays as it is.

    Example: westphalia forecast --outcome ucdp_conflict --country Iran
    """
    from westphalia.flows.cluster import on_cluster
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.forecasting import read_watchlist
    from westphalia.settings import load_settings

    if on is None and through is not None and not through.isdecimal():
        raise typer.BadParameter(f"{through!r} is not a year.", param_hint="--through")
    settings = load_settings(home)
    asked = {"year": year, "through": through, "model": model, "outcome": outcome, "inputs": listed(inputs) or None}
    with ExitStack() as stack, on_cluster(settings):
        graph = cache(lambda: stack.enter_context(Graph(settings)))
        watchlist = read_watchlist(settings, graph, asked, country=country, codes=codes, on=on, out=out)
    pairs, about = watchlist.pairs.head(top), watchlist.about
    if output is RowFormat.TABLE:
        _print_watchlist(pairs, about)
    else:
        pairs = pairs.assign(reasons=pairs["reasons"].str.join("; ")) if output is RowFormat.CSV else pairs
        print_rows(list(pairs), pairs.to_numpy(object).tolist(), output)
    say(about["record"], progress=output is not RowFormat.TABLE)
    for line in (about["skill"], *about["notes"], f"Fitted at {about['fitted_at']}."):
        say(line, "dim", progress=output is not RowFormat.TABLE)


def _print_watchlist(pairs: "pd.DataFrame", about: Mapping[str, Any]) -> None:
    say(f"{about['title']}, from data through {about['data_through']}", "bold")
    if "meaning" in about:
        say(about["meaning"])
    columns = {"Rank": pairs["rank"], "Pair": pairs["name1"] + (" → " if about["directed"] else " – ") + pairs["name2"]}
    if "probability" in pairs:
        columns["Probability"] = pairs["probability"].map(lambda probability: f"{percent(probability):>5}")
    else:
        columns["Expected"] = pairs["expected"].map("{:.4g}".format)
    columns["Main reasons"] = pairs["reasons"].str.join("; ")
    print_table(list(columns), zip(*columns.values(), strict=True))


def backtest(
    test: Annotated[
        str | None, typer.Option(metavar="A:B", help="The years to predict. With --on, by default the last third.")
    ] = None,
    outcome: Outcome = None,
    inputs: Inputs = None,
    tried: Annotated[
        list[str] | None, typer.Option("--try", metavar="A,B", help="Test the models with and without these columns.")
    ] = None,
    on: On = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the predictions, scores and plots.")] = None,
    models: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help=f"Of {MODELS}; by default all, or with --try logit,boosted.")
    ] = None,
    refit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Years between fits: 2; with --try or --on, a third of all.")
    ] = None,
    horizon: Annotated[
        int, typer.Option(metavar="N", min=1, help="Years from the last known outcomes to the year predicted.")
    ] = 1,
    ablation: Annotated[
        bool | None, typer.Option("--ablation/--no-ablation", help="By default on, unless models or columns are tried.")
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Predict every pair's outcome from earlier years only, and score the models. The graph stays as it is.

    Example: westphalia backtest --test 2001:2014 --try trade --out my_backtest
    """
    from westphalia.api import connect

    with connect(home) as graph:
        result = graph.backtest(
            test,
            listed(models),
            outcome=outcome,
            inputs=listed(inputs) or None,
            try_=listed(tried),
            refit=refit,
            horizon=horizon,
            ablation=ablation,
            on=on,
            out=out,
        )
    if output is Format.JSON:
        tables = {"metrics": result.scores, "ablation": result.ablation, "tried": result.tried}
        records = {name: table.to_dict("records") for name, table in tables.items()}
        print_json({"summary": result.summary, **result.metrics, **records})
        return
    answer, _, details = result.summary.partition("\n")
    say(f"{answer}\n", "bold")
    print_frames(result.shown)
    say(details)
    if out:
        say(f"Predictions, scores and plots are in {out}")
