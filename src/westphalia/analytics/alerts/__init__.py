"""`alerts`: the pairs whose hostility or deaths rose most against their own last year, in the latest months."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
from pydantic import Field

from westphalia import schema
from westphalia.analytics.alerts.surprise import Alerts, months_with_baseline, rank_pairs
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.months import month_number
from westphalia.schema.table import ENDS, Table
from westphalia.states.history import History
from westphalia.states.monthly_network import MonthlyNetwork
from westphalia.states.months import Sign, watched_series
from westphalia.states.reads import Reads

DISCLAIMER = "Alerts monitor the news of a month. They foretell nothing."
IN_WORDS = {"ucdp_deaths": "deaths in fighting", "gdelt_hostility": "hostile news", "civil_deaths": "civil war deaths"}
ALERT = Relationship(
    name="ALERT",
    meaning="A month in which a pair stood out from its own last twelve. It monitors, and foretells nothing.",
    owners=("alerts",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("series", "month"),
    result=True,
    properties=(
        Property("series", "text", "What rose"),
        Property("month", "integer", "As in 201902 for February 2019"),
        Property("rank", "integer", "1 for the greatest surprise in that series and month"),
        Property("value", "float", "The month's, in both directions together"),
        Property(
            "expected", "float", "The pair's average in the twelve months before, plus a little, for the days observed"
        ),
        Property("surprise", "float", "`value` times the logarithm of `value` over `expected`"),
        Property("days_observed", "float", "The share of the month's days that were observed"),
        Property("provisional", "flag", "The publisher will still revise the month"),
        schema.RUN_ID,
    ),
)


class AlertOptions(Options):
    series: tuple[str, ...] = Field(
        ("ucdp_deaths", "gdelt_hostility"), description="The monthly series to watch, as far as they are loaded"
    )
    hostile: dict[str, Sign] = Field({}, description='For a series with both signs: "negative" or "positive"')
    months: int = Field(12, ge=1, description="How many of each series' latest months to keep")
    top: int = Field(10, ge=1, description="Pairs for each month")


def latest_alerts(history: History, options: AlertOptions) -> list[Alerts]:
    """For each series that has data, its latest month first."""
    watched = [watched_series(history, name, options.hostile.get(name)) for name in options.series]
    months = [(series, month) for series in watched for month in months_with_baseline(series)[::-1][: options.months]]
    if not months:
        return []
    network = MonthlyNetwork(history)
    return [rank_pairs(network.at(month), series, options.top) for series, month in months]


def run(history: History, options: AlertOptions, seed: int) -> Result:
    alerts = latest_alerts(history, options)
    if not alerts:
        nothing = f"None of {', '.join(options.series)} has two months of data."
        return Result(nothing, finding="There is no monthly series to watch.")
    rows = pd.concat([month.to_frame() for month in alerts], ignore_index=True)
    stored = rows.assign(month=month_number(rows["year"], rows["month"])).rename(columns=ENDS)
    latest = {month.series: month for month in reversed(alerts)}
    newest = max(latest.values(), key=lambda month: month.month)
    return Result(
        summary=" ".join([*(" ".join([f"{in_words(month)}.", *month.notes]) for month in latest.values()), DISCLAIMER]),
        finding=f"{in_words(newest)}.",
        metrics={"latest_months": {series: str(month.month) for series, month in latest.items()}},
        tables=[Table(ALERT, stored.drop(columns=["year", "name1", "name2"]))],
        exports={"alerts": rows},
    )


def new_alerts(result: Result, earlier: Mapping[str, pa.Table]) -> pd.DataFrame:
    """Those of the result that the graph did not hold, whatever their rank or value."""
    if not result.tables:
        return pd.DataFrame()
    key = [*ENDS.values(), *ALERT.key]
    now, before = (
        pd.MultiIndex.from_frame(rows[key]) for rows in (result.tables[0].frame, earlier[ALERT.name].to_pandas())
    )
    return result.exports["alerts"][~now.isin(before)].round(2)


def pair_name(first: str, second: str) -> str:
    return first if first == second else f"{first}–{second}"


def in_words(alerts: Alerts) -> str:
    what = IN_WORDS.get(alerts.series, alerts.series)
    if alerts.pairs.empty:
        return f"In {alerts.month}, {what} rose for no pair"
    return f"In {alerts.month}, {what} rose most for {pair_name(*alerts.pairs[['name1', 'name2']].iloc[0])}"


ANALYSIS = Analysis(
    name="alerts",
    title="Alerts",
    question="Where did hostility or deaths rise most, against each pair's own last year?",
    options=AlertOptions,
    reads=lambda options: Reads(("name",), monthly=options.series),
    run=run,
    descriptive=False,
    news=new_alerts,
    elements=[ALERT],
)
