"""Dispute onsets, or any other outcome of pairs, in a year to come: `methods.forecast` with the states' own inputs.

`dispute_history`, `armed_conflicts` and `inputs` declare those, and `reasons` has their wording. `design` says how old
each is and how the models use it. `watchlists` makes the lists, `wording` explains them, and `results` is what
`refresh` stores. `backtest` tests forward in time, and `saved` keeps a fitted model.
"""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result, SavedModel
from westphalia.analytics.forecast.inputs import default_reads
from westphalia.methods.forecasting import DEFAULT, FamilyName, ModelName
from westphalia.schema.elements import Property, Relationship
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.reads import Reads

ONSET, CONFLICT = "mid_onset", "ucdp_conflict"
"""The outcomes of the two lists that a refresh writes to the graph."""
OF_CONFLICTS = "conflict_"
"""Begins the names of the second list's files, figures and metrics."""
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
PREDICTED_CONFLICT = Relationship(
    name="PREDICTED_CONFLICT",
    meaning="One of the pairs likeliest to fight each other in the target year, as `ucdp_conflict` counts it.",
    owners=("forecast",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    result=True,
    key=("year",),
    properties=(
        *schema.PREDICTION,
        Property("observed_through", "integer", "The last year of armed conflicts that it saw"),
        Property("new", "flag", "The two did not fight each other in that year"),
        PREDICTED_DISPUTE["reasons"],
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


def calendar_year() -> int:
    return datetime.now(UTC).year


def _as_names(given: Any) -> Any:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


class ForecastOptions(Options):
    outcome: str = ONSET
    inputs: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = (DEFAULT,)
    family: FamilyName | None = None
    model: ModelName | None = None
    """By default `ensemble`, and for armed conflicts `boosted`."""
    conflicts: bool = True
    """Beside a list of disputes, make one of armed conflicts."""
    this_year: int | None = None
    """The calendar's, where it decides the target. As an option it is part of a run's id, so a new year is a change."""
    year: int | None = None
    """By default the year after `through`; with neither, that after the outcome's data, and `this_year`."""
    through: int | None = None
    """The cut-off; by default the newest year before the target."""
    first_year: int | None = None
    """The first year whose rows are used for training. What came before still counts as history."""
    test_years: int = Field(14, ge=1)
    half_life: float = Field(5, gt=0)
    """Years after which a past year of dispute counts half in `history`."""
    top: int = Field(500, ge=1)
    trees: int | None = Field(None, ge=1)
    """By default 300, and 100 for armed conflicts, which are too few to need more."""
    steps: int = Field(300, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _with_this_year(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A backtest, and a forecast that names its year, are the same in any year."""
        if any(given.get(name) for name in ("year", "through", "test")):
            return given | {"this_year": None}
        return given | {"this_year": given.get("this_year") or calendar_year()}

    @property
    def model_name(self) -> ModelName:
        return self.model or ("boosted" if self.outcome == CONFLICT else "ensemble")

    @property
    def tree_count(self) -> int:
        return self.trees or (100 if self.outcome == CONFLICT else 300)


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
    f"{OF_CONFLICTS}watchlist": (
        "The pairs likeliest to fight each other; the baseline is that the last observed conflicts go on."
    ),
    f"{OF_CONFLICTS}precision_recall": (
        'How many of the flagged pairs did fight each other in the test years; the baseline is "same as last year".'
    ),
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
    title="Forecast",
    question="Which pairs of states are likeliest to begin a dispute, or to fight each other?",
    captions=CAPTIONS,
    dispensable=("alliances", "armed_conflicts", "capabilities", "democracy", "ideal_points", "igos", "territories"),
    reuse=reuse,
    elements=[PREDICTED_DISPUTE, PREDICTED_CONFLICT, AT_RISK],
)
BACKTEST: Analysis[Any] = replace(ANALYSIS, options=BacktestOptions)
