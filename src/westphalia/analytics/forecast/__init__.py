"""Dispute onsets, or any other outcome of pairs, in a year to come: `methods.forecast` with the states' own inputs.

`dispute_history` and `inputs` declare those, and `reasons` has their wording. `design` says how old each is and how the
models use it. `results` is what `refresh` runs, `backtest` tests forward in time, and `saved` keeps a fitted model.
"""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result, SavedModel
from westphalia.analytics.forecast.inputs import default_reads
from westphalia.methods.forecasting import DEFAULT, ModelName
from westphalia.schema.elements import Property, Relationship
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.reads import Reads

ONSET = "mid_onset"
"""The only outcome whose forecast is written to the graph."""
PREDICTED_DISPUTE = Relationship(
    name="PREDICTED_DISPUTE",
    meaning="One of the pairs likeliest to begin a dispute in the target year.",
    owners=("forecast",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    result=True,
    key=("year",),
    properties=(
        *schema.PREDICTION,
        Property("disputes_through", "integer", "The last year of dispute data that it saw"),
        Property("reasons", "texts", "The facts that raise the probability most, in plain words"),
    ),
)
AT_RISK = Relationship(
    name="AT_RISK",
    meaning="A state's risk in a target year. For one after the state list, see `exports/forecast/states.csv`.",
    owners=("forecast",),
    start=schema.STATE,
    end=schema.YEAR,
    result=True,
    properties=(
        Property("probability", "float", "That a dispute episode begins between it and any other state"),
        *(PREDICTED_DISPUTE[name] for name in ("model", "data_through", "disputes_through", "run_id")),
    ),
)


def _as_names(given: Any) -> Any:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


class ForecastOptions(Options):
    outcome: str = ONSET
    inputs: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = (DEFAULT,)
    model: ModelName = "ensemble"
    year: int | None = None
    """By default the year after `through`; with neither, those after the outcome's data and after the state list."""
    through: int | None = None
    """The cut-off; by default the newest year before the target."""
    first_year: int | None = None
    """The first year whose rows are used for training. What came before still counts as history."""
    test_years: int = Field(14, ge=1)
    half_life: float = Field(5, gt=0)
    """Years after which a past year of dispute counts half in `history`."""
    top: int = Field(500, ge=1)
    trees: int = Field(300, ge=1)
    steps: int = Field(300, ge=1)


class BacktestOptions(ForecastOptions):
    """With a backtest's own choices, so that they are part of its run's id."""

    test: str
    models: tuple[str, ...]
    tried: tuple[str, ...]
    own: dict[str, str] = Field(default_factory=dict)
    """What tells each of the user's models from any other."""
    refit: int | None
    horizon: int
    ablation: bool | None


def reads(options: ForecastOptions) -> Reads:
    names = [options.outcome, *options.inputs, *(options.tried if isinstance(options, BacktestOptions) else ())]
    return Reads.union([default_reads(), reads_for(name for name in names if name != DEFAULT)])


def run(history: History, options: ForecastOptions, seed: int) -> Result:
    from westphalia.analytics.forecast.results import forecast_years

    return forecast_years(history, options, seed)


def reuse(content: bytes) -> SavedModel:
    from westphalia.analytics.forecast.saved import open_model

    return open_model(content)


CAPTIONS = {
    "watchlist": "The pairs at the top of the forecast; the baseline is a pair picked at random.",
    "precision_recall": (
        "How many of the flagged pairs did have the outcome in the test years; the baselines are a logit on a few "
        "terms, and the pair's past alone."
    ),
    "calibration": "What was expected in the test years, against what came; the baseline is the year before's value.",
}
ANALYSIS = Analysis(
    "forecast",
    ForecastOptions,
    reads,
    run,
    descriptive=False,
    captions=CAPTIONS,
    dispensable=("alliances", "armed_conflicts", "capabilities", "democracy", "ideal_points", "igos", "territories"),
    reuse=reuse,
    elements=[PREDICTED_DISPUTE, AT_RISK],
)
BACKTEST: Analysis[Any] = replace(ANALYSIS, options=BacktestOptions)
