"""The forecast of one period: every pair's value and reasons, each unit's, and the skill measured on earlier periods.

The model is trained, calibrated and tested with inputs that are as old as those of the forecast itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import DEFAULT, NEW, ONGOING, FamilyName, wording
from westphalia.methods.forecasting.design import design_of, gap_notes, lags_for, require_values
from westphalia.methods.forecasting.fits import Fits
from westphalia.methods.forecasting.history import outcome_history
from westphalia.methods.forecasting.models.catalogue import Forecaster, ModelCatalogue
from westphalia.methods.forecasting.reasons import reasons
from westphalia.methods.forecasting.scores import Scoring
from westphalia.methods.forecasting.target import Numbers, Target, target_of
from westphalia.methods.forecasting.track_record import Band, bands_of
from westphalia.methods.forecasting.units import unit_forecasts, units_as_tested
from westphalia.methods.result import Figures, MethodResult
from westphalia.methods.rolling_origin import Origin, rolling_origins
from westphalia.methods.threads import one_blas_thread
from westphalia.network.as_of import as_of
from westphalia.network.catalogue import Name, Names
from westphalia.network.periods import PeriodsLike
from westphalia.network.temporal import TemporalNetwork
from westphalia.words import percent

OWN_MODEL = "own"
BASELINES = ("logit", "history")
SHOWN = 10


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Forecast(MethodResult):
    """What is expected of one period.

    Attributes:
        pairs: The keys, the names, `probability` or `expected`, `rank`, `baseline_rank` and `reasons`; highest first.
        units: Each unit's `expected` sum over its pairs (the mean, for `gaussian`), and its `probability` of any event.
        scores: Of the model and the baselines in the test periods, as in a backtest.
        record: How it did in those periods, in plain words.
        bands: For a flag, what came of its probabilities there, for `track_record`. `unit_bands` has the units'.
    """

    method = "forecast"
    pairs: pd.DataFrame
    units: pd.DataFrame
    scores: pd.DataFrame
    target: Target
    title: str
    skill: str
    record: str
    bands: Sequence[Band]
    unit_bands: Sequence[Band]
    notes: Sequence[str]
    input_notes: Sequence[str]
    """Those of the notes that are about the inputs."""
    model_name: str
    model: Forecaster
    trained: range
    test: range
    test_rows: pd.DataFrame
    predicted: Mapping[str, Numbers]
    """Of the test rows, by model."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        pairs = self.pairs.assign(reasons=self.pairs["reasons"].str.join("; "))
        return {"pairs": pairs, "units": self.units, "metrics": self.scores}

    @property
    def figures(self) -> Figures:
        from westphalia.methods.forecasting import figures

        target, observed = self.target, self.test_rows[self.target.column].to_numpy()
        draw = figures.precision_recall if target.is_binary else figures.calibration
        tested = wording.ahead(target, self.metrics["horizon"], self.test)
        return {
            "watchlist": figures.watchlist(target, self.pairs, self.title, [self.record]),
            draw.__name__: draw(target, observed, self.predicted, tested),
        }

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        top = self.tables["pairs"].head(SHOWN)[["rank", "name1", "name2", self.target.predicted_column, "reasons"]]
        return [top.assign(probability=top["probability"].map(percent)) if self.target.is_binary else top]


def forecast(
    network: TemporalNetwork,
    outcome: Name | None = None,
    *,
    inputs: Names = DEFAULT,
    model: str | object = "ensemble",
    through: PeriodsLike = None,
    horizon: int = 1,
    test_periods: int = 14,
    family: FamilyName | None = None,
    half_life: float = 5,
    trees: int = 150,
    steps: int = 100,
    seed: int = 0,
) -> Forecast:
    """Predict a pair variable in a period to come, with reasons, and measure how well that would have done before.

    The units are those of that period if the network has it, and otherwise those of its last.

    Args:
        network: Any network with at least three periods.
        outcome: A variable of pairs: a flag, a count or an amount. It may be left out if there is only one.
        inputs: `default`, which is the outcome's own history, and any variables by name.
        model: `history`, `logit`, `boosted`, `gnn` or `ensemble`, or one of your own as `backtest` takes them.
        through: The cut-off; by default the last chosen period that has an outcome.
        horizon: The periods from the cut-off to the one that is predicted.
        test_periods: The skill is that of one fit which ends before the last so many, or before the last half.
        family: `binomial`, `poisson` or `gaussian`. By default a flag is the first and a count the second.
        half_life: The periods after which a past value weighs half as much in the outcome's history.
        trees: The number of trees in `boosted`.
        steps: The number of training steps of `gnn`.
        seed: The random seed of the sampled rows, the models and the bootstrap.

    Returns:
        A `Forecast`, with `pairs`, `units` and `scores`.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = forecast(legislature(), "tie", inputs=["default", "party"], model="logit")
        >>> result.pairs["term"].unique().tolist(), len(result.pairs), len(result.units)
        ([13], 435, 30)
    """
    target = target_of(network, outcome, family)
    design = design_of(target, outcome_history(target, half_life), lags_for(horizon), inputs)
    cutoff = network.select(through)[-1]
    if through is None:
        cutoff = min(cutoff, target.observed[-1])
    elif cutoff not in target.observed:
        coverage = f"{target.outcome.name} is known for {network.span(target.observed)}"
        raise WestphaliaError(f"{coverage}, so the cut-off cannot be {through}.")
    return run_forecast(ModelCatalogue(design, trees, steps, seed), model, cutoff + horizon, test_periods)


def run_forecast(catalogue: ModelCatalogue, chosen: str | object, position: int, test_periods: int) -> Forecast:
    """`forecast` of the period at that position, for a design that is already made, as that of the states is."""
    design, target, network = catalogue.design, catalogue.design.target, catalogue.design.target.network
    if test_periods < 1:
        raise WestphaliaError("`test_periods` is at least 1.")
    name = chosen.lower() if isinstance(chosen, str) else OWN_MODEL
    model = catalogue.builtin(name) if isinstance(chosen, str) else catalogue.users(name, chosen)
    baselines = [target.baseline] if target.is_lasting else list(BASELINES)
    models = {name: model} | {baseline: catalogue.builtin(baseline) for baseline in baselines}
    cutoff, snapshot = position - design.horizon, network.snapshot(position)
    period, through = network.span([position]), network.span([cutoff])
    if not snapshot.rows.any():
        raise WestphaliaError(f"In {period} the network has no pair to predict.")
    if unknown := [added.name for added in design.added if np.isnan(as_of(snapshot, added, design.lags)).all()]:
        raise WestphaliaError(
            f"{unknown[0]} has no value to predict {snapshot.period} from, so the tested skill would not hold. Give "
            f"its values for that {network.keys.period_noun}, or leave it out."
        )
    with one_blas_thread():
        fits = Fits(design, position)
        trained = list(fits.require_training(cutoff))
        require_values(design, range(trained[0], cutoff + 1), "learn from")
        tested = min(test_periods, len(trained) // 2, len(trained) - design.horizon)
        test = range(trained[-max(tested, 1)], cutoff + 1)
        if not fits.training(test.start - design.horizon):
            raise WestphaliaError(
                f"The values of {target.outcome.name} through {through} are too few to test a forecast of {period} on."
            )
        origins = rolling_origins(test, len(test), design.horizon)
        fits.earlier_cutoffs[cutoff] = origins[0].cutoff
        fits.prepare((model, origin) for origin in [Origin(cutoff, range(position, position + 1)), *origins])
        rows, predicted, missing = fits.tested(models, origins)
        scoring = Scoring(target, design.defaults.subgroups, rows, predicted, catalogue.seed)
        scores = scoring.table(dict.fromkeys(models, target.baseline))
        features, fitted = fits.features[position], fits.fitted(model, cutoff)
        values, of_baseline = (fits.predicted(models[part], cutoff, [position]) for part in (name, target.baseline))
        pairs = snapshot.pair_keys(*features.ends).assign(
            **{target.predicted_column: values},
            rank=pd.Series(-values).rank(method="first").astype(int),
            baseline_rank=pd.Series(-of_baseline).rank(),
            reasons=reasons(design, fitted, features, values, snapshot.names),
        )
    if ONGOING in rows:
        pairs[NEW] = features.pairs[design.defaults.last] != 1
    test_rows = rows.assign(**{target.predicted_column: predicted[name]})
    ahead = wording.ahead(target, design.horizon, test)
    units = unit_forecasts(target, pairs, test_rows)
    bands, unit_bands = _bands(target, test_rows, ahead)
    if network.keys.unit != "name":
        units.insert(2, "name", snapshot.names[snapshot.positions(units[network.keys.unit].to_numpy())])
    title, skill = f"{target.title} in {period}", wording.skill(target, scores, name, baselines, ahead)
    notes = input_notes = [*gap_notes(design, [position], f"the pairs of {period}"), *design.notes]
    if not snapshot.has_data:
        notes = [f"The {network.keys.unit_noun}s are those of {network.span([len(network.timeline) - 1])}.", *notes]
    pairs = pairs.sort_values("rank", ignore_index=True)
    return Forecast(
        finding=f"{'Likeliest' if target.is_binary else 'Highest'} in {period}: {wording.top_pair(target, pairs)}.",
        verdict=wording.verdict(target, scores, name),
        summary="\n".join([f"{title}, from data through {through}.", skill, *notes]),
        metrics={"outcome": target.outcome.name, "family": target.family, "model": name, "horizon": design.horizon}
        | {"test": network.span(test), "test_rows": len(rows), "missing_outcomes": missing},
        pairs=pairs,
        units=units,
        scores=scores,
        target=target,
        title=title,
        skill=skill,
        record=wording.record(target, scores, test_rows, name, ahead),
        bands=bands,
        unit_bands=unit_bands,
        notes=notes,
        input_notes=input_notes,
        model_name=name,
        model=fitted,
        trained=range(trained[0], cutoff + 1),
        test=test,
        test_rows=rows,
        predicted=predicted,
    )


def _bands(target: Target, test_rows: pd.DataFrame, ahead: str) -> tuple[list[Band], list[Band]]:
    """Of the pairs and of the units."""
    if not target.is_binary:
        return [], []
    units, tests = units_as_tested(target, test_rows), f"In tests {ahead}"
    return (
        bands_of(test_rows["probability"], test_rows[target.column], tests, "pair"),
        bands_of(units["probability"], units["happened"], tests, target.network.keys.unit_noun),
    )
