"""The forecast: its time and memory, and its scores on all of 1969–2014 and on its two parts.

uv run python benchmarks/forecast.py DOWNLOADS
"""

import sys
from pathlib import Path

import pandas as pd
from measure import command, header, loaded, row, seconds, weigh

import westphalia
from westphalia.methods.forecasting.backtest import Backtest
from westphalia.methods.forecasting.scores import Scoring

WHOLE, REFIT = "1969:2014", 4
PARTS = ("1969:2000", "2001:2014")
"""The tuning years, and the later ones. Both begin with a fit of the whole."""
CONFLICT_YEARS = {"1983:2010": (3,), "2011:2024": (1, 3)}
"""Each with its horizons."""


def table(scores: pd.DataFrame) -> str:
    shown = [
        "value",
        "low",
        "high",
        "difference",
        "difference_low",
        "difference_high",
        "onsets",
        "observed",
        "expected",
    ]
    return scores.set_index(["population", "model", "metric"]).filter(shown).round(5).to_string()


def rescored(result: Backtest, years: str) -> pd.DataFrame:
    """Those years of a backtest: each model against the logit, and the ensemble against its boosted member."""
    predictions = result.predictions.query("{} <= year <= {}".format(*years.split(":")))
    predicted = {name: rows["probability"].to_numpy() for name, rows in predictions.groupby("model")}
    scoring = Scoring(result.target, (), predictions.query("model == 'logit'"), predicted, seed=0)
    against_boosted = scoring.table({"ensemble": "boosted"}).assign(model="ensemble on boosted")
    return pd.concat([scoring.table(dict.fromkeys(predicted, "logit")), against_boosted])


def main(downloads: Path) -> None:
    with loaded(downloads) as home, westphalia.connect(home.path) as graph:
        header()
        backtest, out = [*home.program, "backtest", "--test", "2001:2014", "--out"], home.path / "all"
        whole, logit = (
            weigh(arguments, home.server)
            for arguments in ([*backtest, out], [*backtest, home.path / "logit", "--models", "logit"])
        )
        row("`backtest --test 2001:2014`", whole.seconds, 600, "with the logit alone", logit.seconds)
        row("Its peak memory, with the server", whole.gigabytes, 6, "the same", logit.gigabytes, "GB")
        row("`analyze forecast`", weigh([*home.program, "analyze", "forecast"]).seconds, 120, "the same", logit.seconds)
        empty = seconds(command(*home.program, "query", "RETURN 1"), 5)
        for more in ([], ["--country", "India"]):
            printing = seconds(command(*home.program, "forecast", *more), 5)
            row(f"`{' '.join(['forecast', *more])}`, saved", printing, 2, "an empty `query`", empty)
        print(
            "",
            *home.results(),
            *(table(pd.read_csv(out / f"{name}.csv")) for name in ("metrics", "ablation")),
            sep="\n",
        )
        print(graph.table("forecast", "ucdp_check").to_string())
        for outcome in ("mid_onset", "ucdp_conflict"):
            watchlist = graph.forecast(outcome=outcome)
            print(watchlist.head(10).to_string(), watchlist.attrs["record"], watchlist.attrs["skill"], sep="\n")
        result = graph.backtest(WHOLE, refit=REFIT, ablation=False)
        print(result.summary, table(result.scores), sep="\n", flush=True)
        for years in (WHOLE, *PARTS):
            print(years, table(rescored(result, years)), sep="\n", flush=True)
        for years, horizons in CONFLICT_YEARS.items():
            for horizon in horizons:
                print(graph.backtest(years, ["logit", "boosted"], outcome="ucdp_conflict", refit=14, horizon=horizon))
        print(graph.backtest("2001:2014", ["history", "logit", "boosted"], outcome="fatal_onset", refit=14), flush=True)
        print(graph.backtest("2001:2014", try_="gdp_per_capita"), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
