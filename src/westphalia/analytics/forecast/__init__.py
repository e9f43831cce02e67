"""Dispute onsets in a year to come, and the harness that tests any such forecast forward in time.

`eve` gathers what was known before each year. `models/` turn that into probabilities, `fits` fits them up to a
cut-off, `backtest` and `scores` test them, `watchlist` forecasts a year, and `results` is what `refresh` runs.
"""

from typing import Literal

from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result, SavedModel
from westphalia.states import ties
from westphalia.states.history import History, Reads

ModelName = Literal["history", "logit", "boosted", "gnn", "ensemble"]
LONGEST_HORIZON = 20
HINDSIGHT_NOTE = "V-Dem's scores and the UN ideal points were estimated with hindsight."
WITH_HINDSIGHT = {"boosted", "ensemble"}
READS = Reads.union(
    [
        Reads(
            ("major", "cinc", "milex", "milper", "tpop", "democracy", "ideal_point", "capital_location"),
            (schema.IN_ARMED_CONFLICT_WITH,),
            with_months=(schema.IN_DISPUTE_WITH,),
        ),
        *(tie.reads for tie in ties.TIES),
    ]
)
DISPENSABLE = tuple(sorted(READS.owners - {"states", "dyadic_disputes", "contiguity"}))


class ForecastOptions(Options):
    model: ModelName = "ensemble"
    year: int | None = None
    """By default the year after `through`; with neither, those after the dispute data and after the state list."""
    through: int | None = None
    """The cut-off; by default the newest year before the target."""
    first_year: int | None = None
    """Of training. Disputes before it still count as history."""
    test_years: int = Field(14, ge=1)
    half_life: float = Field(5, gt=0)
    """Years after which a past year of dispute counts half in `history`."""
    top: int = Field(500, ge=1)
    trees: int = Field(300, ge=1)
    steps: int = Field(300, ge=1)


def run(history: History, options: ForecastOptions, seed: int) -> Result:
    from westphalia.analytics.forecast.results import forecast_onsets

    return forecast_onsets(history, options, seed)


def reuse(content: bytes) -> SavedModel:
    from westphalia.analytics.forecast.saved import open_model

    return open_model(content)


CAPTIONS = {
    "watchlist": (
        "The pairs likeliest to begin a dispute; the baseline for a pair picked at random is well under one in a "
        "hundred."
    ),
    "precision_recall": (
        "How many of the flagged pairs did begin a dispute in the test years; the baselines are the five-term "
        "logit, and past disputes alone."
    ),
}
ANALYSIS = Analysis(
    "forecast",
    ForecastOptions,
    lambda _: READS,
    run,
    descriptive=False,
    captions=CAPTIONS,
    dispensable=DISPENSABLE,
    reuse=reuse,
)
