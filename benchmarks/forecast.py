"""The forecast: its time and memory, and its scores on the test years, the tuning years and between the wars.

uv run python benchmarks/forecast.py DOWNLOADS
"""

import sys
from pathlib import Path

import pandas as pd
from measure import command, header, loaded, row, seconds, weigh
from sklearn.metrics import average_precision_score, roc_auc_score

import westphalia

LIBYA = 620
OTHER_PERIODS = [("1969:2000", 8, 1), ("1920:1939", 2, 1), ("2001:2014", 7, 5)]
"""Each with the years between fits, and the horizon."""
OTHER_OUTCOMES = {"fatal_onset": "2001:2014", "ucdp_conflict": "2011:2024"}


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


def without_libya(predictions: pd.DataFrame) -> pd.DataFrame:
    """One coalition holds a third of the first onsets."""
    rest = predictions.query("not (year == 2011 and (ccode1 == @LIBYA or ccode2 == @LIBYA))")
    return rest.groupby("model").apply(
        lambda rows: pd.Series(
            {
                "onsets": rows["onset"].sum(),
                "auc_roc": roc_auc_score(rows["onset"], rows["probability"]),
                "average_precision": average_precision_score(rows["onset"], rows["probability"]),
                "no earlier dispute": roc_auc_score(
                    *rows.query("earlier_dispute == 0")[["onset", "probability"]].T.values
                ),
            }
        )
    )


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
        print(without_libya(pd.read_parquet(out / "predictions.parquet")), flush=True)
        for years, refit, horizon in OTHER_PERIODS:
            result = graph.backtest(years, refit=refit, horizon=horizon, ablation=False)
            print(result.summary, table(result.scores), sep="\n", flush=True)
        for outcome, years in OTHER_OUTCOMES.items():
            print(graph.backtest(years, ["history", "logit", "boosted"], outcome=outcome, refit=14), flush=True)
        print(graph.backtest("2001:2014", try_="gdp_per_capita"), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
