"""Every pair of every test period, predicted from earlier periods only.

This is evaluation on a rolling origin (Tashman 2000). Each fit predicts the periods up to the next, with inputs that
stay as fresh as the horizon allows, and every model is scored on the same rows as a baseline.
"""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import DEFAULT, FamilyName, ModelName, wording
from westphalia.methods.forecasting.design import Design, design_of, gap_notes, lags_for, require_values
from westphalia.methods.forecasting.fits import Fits
from westphalia.methods.forecasting.history import outcome_history
from westphalia.methods.forecasting.models.catalogue import Forecaster, ModelCatalogue
from westphalia.methods.forecasting.scores import DECISIVE, Scoring
from westphalia.methods.forecasting.target import Numbers, Target, require_family_known_by, target_of
from westphalia.methods.result import Figures, MethodResult
from westphalia.methods.rolling_origin import rolling_origins
from westphalia.methods.threads import one_blas_thread
from westphalia.network.catalogue import Name, Names
from westphalia.network.periods import PeriodsLike
from westphalia.network.temporal import TemporalNetwork
from westphalia.words import count

MODELS_FOR_TRYING = ("logit", "boosted")
USUAL_FITS = 3
OTHER_SEEDS = 2
"""With so many more, a model that draws at random is fitted again, both with the tried inputs and without."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Backtest(MethodResult):
    """How the models fared in the test periods.

    Attributes:
        predictions: A row per model and scored row: `model`, the keys, `probability` or `expected`, and the outcome.
        scores: A row per population, model and metric, with 95% intervals of it and of its gain on the baseline.
        ablation: The same for each model without some of its inputs, against that model.
        tried: The same for each model with the tried inputs, against that model without them.
        periods: The outcome's sum in each period, and what each model expected.
    """

    method = "backtest"
    predictions: pd.DataFrame
    scores: pd.DataFrame
    ablation: pd.DataFrame
    tried: pd.DataFrame
    periods: pd.DataFrame
    target: Target
    span: str
    observed: Numbers
    predicted: Mapping[str, Numbers]
    """By model, with the baseline."""
    short_tables: Sequence[pd.DataFrame]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"metrics": self.scores, "periods": self.periods, "ablation": self.ablation, "tried": self.tried}
        return {name: table for name, table in tables.items() if len(table)}

    @property
    def files(self) -> dict[str, bytes]:
        self.predictions.to_parquet(packed := io.BytesIO())
        return {"predictions.parquet": packed.getvalue()}

    @property
    def figures(self) -> Figures:
        from westphalia.methods.forecasting import figures

        drawn = [figures.precision_recall, figures.calibration] if self.target.is_binary else [figures.calibration]
        return {draw.__name__: draw(self.target, self.observed, self.predicted, self.span) for draw in drawn}

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return self.short_tables


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """What is tested, and when. `backtest` explains each."""

    test: range
    refit: int | None
    models: Sequence[str] | None
    own: Mapping[str, object]
    ablation: bool | None
    variants: Callable[[Forecaster], Mapping[str, Forecaster]] | None = None
    """Makes further ablations from `boosted`."""
    notes: Sequence[str] = ()


def backtest(
    network: TemporalNetwork,
    outcome: Name | None = None,
    *,
    inputs: Names = DEFAULT,
    test: PeriodsLike = None,
    try_: Names = (),
    models: str | Sequence[str] | None = None,
    own: Mapping[str, object] | None = None,
    refit: int | None = None,
    horizon: int = 1,
    ablation: bool | None = None,
    family: FamilyName | None = None,
    half_life: float = 5,
    trees: int = 150,
    steps: int = 100,
    seed: int = 0,
) -> Backtest:
    """Predict a pair variable in each test period from earlier periods only, and score the models.

    Training starts with the network's first chosen period. A row whose outcome is missing is neither trained on nor
    scored.

    Args:
        network: Any network with at least three periods.
        outcome: A variable of pairs: a flag, a count or an amount. It may be left out if there is only one.
        inputs: `default`, which is the outcome's own history, and any variables by name. Each is taken from `horizon`
            periods earlier, or one period later than that if its role is "known".
        test: The periods to predict, as in "100:117"; by default the last third of those with an outcome.
        try_: Variables whose worth is the question. Each model is tested with and without them, on the same rows.
            The difference's interval also allows for the chance in a fit, which is measured with two more seeds.
        models: Of `history`, `logit`, `boosted`, `gnn` and `ensemble`. By default all; with `try_`, `logit` and
            `boosted`; and with `own`, none but the baseline.
        own: Your models by name: scikit-learn estimators, or anything with `fit(periods, outcomes)` and
            `predict(period)`.
        refit: The periods between fits; by default as many as make three fits.
        horizon: The periods from the last that is known to the one that is predicted.
        ablation: Also test `boosted` and `ensemble` without groups of inputs; by default only when all models are.
        family: `binomial`, `poisson` or `gaussian`. By default a flag is the first and a count the second. If only
            the test periods show which it is, it has to be given.
        half_life: The periods after which a past value weighs half as much in the outcome's history.
        trees: The number of trees in `boosted`.
        steps: The number of training steps of `gnn`.
        seed: The random seed of the sampled rows, the models and the bootstrap.

    Returns:
        A `Backtest`, with `scores`, `predictions`, `ablation`, `tried` and `periods`.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = backtest(legislature(), "tie", try_="same_party", models="logit", test="7:12")
        >>> result.summary.partition(".")[0]
        'Yes: same_party improves the forecast'
    """
    target = target_of(network, outcome, family)
    design = design_of(target, outcome_history(target, half_life), lags_for(horizon), inputs, try_)
    protocol = Protocol(
        test=_test_positions(target, test),
        refit=refit,
        models=[models] if isinstance(models, str) else models,
        own=own or {},
        ablation=ablation,
    )
    if family is None:
        require_family_known_by(target, protocol.test.start - horizon)
    return run_backtest(ModelCatalogue(design, trees, steps, seed), protocol)


def run_backtest(catalogue: ModelCatalogue, protocol: Protocol) -> Backtest:
    """`backtest`, for a design that is already made, as that of the states is."""
    design, target, test = catalogue.design, catalogue.design.target, protocol.test
    refit = math.ceil(len(test) / USUAL_FITS) if protocol.refit is None else protocol.refit
    origins = rolling_origins(test, refit, design.horizon)
    chosen, with_tried, ablations = _models(catalogue, protocol)
    compared = chosen | {target.baseline: catalogue.builtin(target.baseline)}
    reseeded = _reseeded(catalogue, with_tried)
    groups = (*with_tried.values(), *ablations.values(), *reseeded.values())
    variants = {name: model for group in groups for name, model in group.items()}
    if taken := sorted({*get_args(ModelName), target.baseline, *variants}.intersection(protocol.own)):
        raise WestphaliaError(f"{taken[0]} is one of Westphalia's models. Give yours another name.")
    with one_blas_thread():
        fits = Fits(design, test[-1])
        trained = range(min(fits.require_training(origins[0].cutoff)), origins[-1].cutoff + 1)
        require_values(design, trained, "learn from")
        require_values(design, test, "predict from")
        rows, predicted, missing = fits.tested(compared | variants, origins)
        scoring = Scoring(target, design.defaults.subgroups, rows, predicted, catalogue.seed)
        scores = scoring.table(dict.fromkeys(compared, target.baseline))
        tried = scoring.table(_baselines(with_tried), {name: list(group) for name, group in reseeded.items()})
        ablation = scoring.table(_baselines(ablations))
    time, span, observed = target.network.keys.time, target.network.span(test), rows[target.column].to_numpy()
    listed = [*chosen, *(name for group in with_tried.values() for name in group)]
    predictions = pd.concat([_with_prediction(rows, target, name, predicted[name]) for name in listed])
    drawn = {name: predicted[name] for name in dict.fromkeys([*listed, target.baseline])}
    lines = [
        *([wording.answer(target, scores, tried, " with ".join(design.tried_names))] if design.tried else []),
        _finding(target, scores, list(compared)),
        _scope(design, test, refit, observed, missing, scoring.resampling.noun),
        *gap_notes(design, test, "the test rows"),
        *design.notes,
        *protocol.notes,
    ]
    metrics: dict[str, Any] = {"outcome": target.outcome.name, "family": target.family, "test": span}
    metrics |= {"refit": refit, "horizon": design.horizon, "resampled": scoring.resampling.noun}
    metrics |= {"test_rows": len(rows), "missing_outcomes": missing}
    shown = [tried[tried["population"] == "all"], scores, ablation[ablation["population"] == "all"]]
    return Backtest(
        summary="\n".join(lines),
        metrics=metrics,
        predictions=predictions.reset_index(drop=True),
        scores=scores,
        ablation=ablation,
        tried=tried,
        periods=pd.DataFrame({target.column: observed, **drawn}).groupby(rows[time], sort=False).sum().reset_index(),
        target=target,
        span=span,
        observed=observed,
        predicted=drawn,
        short_tables=[frame for table in shown for frame in wording.short_tables(target, table)],
    )


Variants = dict[str, dict[str, Forecaster]]
"""By the name of the model that they vary, and then by their own."""


def _models(catalogue: ModelCatalogue, protocol: Protocol) -> tuple[dict[str, Forecaster], Variants, Variants]:
    """Those that were asked for, the same with the tried inputs, and their ablations."""
    design, names = catalogue.design, [name.lower() for name in protocol.models or ()]
    is_everything = not (names or protocol.own or design.tried)
    if not (names or protocol.own):
        names = list(MODELS_FOR_TRYING if design.tried else get_args(ModelName))

    def models(*, with_tried: bool) -> dict[str, Forecaster]:
        builtin = {name: catalogue.builtin(name, with_tried=with_tried) for name in names}
        return builtin | {
            name: catalogue.users(name, given, with_tried=with_tried) for name, given in protocol.own.items()
        }

    with_tried: Variants = {}
    if design.tried:
        ending = f"with {', '.join(design.tried_names)}"
        with_tried = {name: {f"{name} {ending}": model} for name, model in models(with_tried=True).items()}
        with_tried.pop("history", None)
        if not with_tried:
            raise WestphaliaError("The model history takes no other inputs, so name another to try them with.")
    ablations: Variants = {}
    if is_everything if protocol.ablation is None else protocol.ablation:
        if not {"boosted", "ensemble"}.intersection(names):
            raise WestphaliaError("An ablation varies boosted and ensemble, so name one of them.")
        ablations = {name: catalogue.ablations(name) for name in ("boosted", "ensemble") if name in names}
        if protocol.variants and "boosted" in names:
            ablations["boosted"] |= protocol.variants(catalogue.builtin("boosted"))
    return models(with_tried=False), with_tried, ablations


def _reseeded(catalogue: ModelCatalogue, with_tried: Variants) -> Variants:
    """Both sides of each comparison, for the built-in models that draw at random."""
    others = [replace(catalogue, seed=catalogue.seed + step) for step in range(1, OTHER_SEEDS + 1)]
    return {
        side: {f"{side}, seed {other.seed}": other.builtin(name, with_tried=side != name) for other in others}
        for name, group in with_tried.items()
        if name in {"boosted", "gnn", "ensemble"}
        for side in (name, *group)
    }


def _baselines(variants: Variants) -> dict[str, str]:
    return {name: varied for varied, group in variants.items() for name in group}


def _test_positions(target: Target, test: PeriodsLike) -> range:
    network, observed = target.network, target.observed
    wanted = network.select(test)
    positions = range(max(wanted.start, observed.start), min(wanted.stop, observed.stop))
    if not positions:
        coverage = f"{target.outcome.name} is known for {network.span(observed)}"
        raise WestphaliaError(f"{coverage}, so {network.span(wanted)} cannot be tested.")
    return positions[-max(len(positions) // 3, 1) :] if test is None else positions


def _with_prediction(rows: pd.DataFrame, target: Target, name: str, predicted: Numbers) -> pd.DataFrame:
    table = rows.copy(deep=False)
    table.insert(3, target.predicted_column, predicted)
    table.insert(0, "model", name)
    return table


def _finding(target: Target, scores: pd.DataFrame, names: list[str]) -> str:
    metrics = ["average_precision", "auc_within"] if target.is_binary else [DECISIVE[target.family][0]]
    if wording.overall(scores, metrics[0])["value"].isna().all():
        return f"Without any {target.event_noun}, a ranking has no score."
    baselines = [name for name in dict.fromkeys([target.baseline, "history"]) if name in names]
    best = wording.best_model(target, scores, [name for name in names if name not in baselines] or names)
    sentences = [wording.comparison(target, scores, best, baselines, metric) for metric in metrics]
    if judged := wording.verdict(target, scores, best):
        sentences.insert(0, f"The model {best} {wording.against_baseline(target, judged)}.")
    return " ".join(sentences)


def _scope(design: Design, test: range, refit: int, observed: Numbers, missing: int, resampled: str) -> str:
    target, noun = design.target, design.target.network.keys.period_noun
    events = f" with {count(int(observed.sum()), target.event_noun)}" if target.is_binary else ""
    left_out = f" Left out, since the outcome is missing: {count(missing, target.row_noun)}." if missing else ""
    return (
        f"{target.outcome.name} in {target.network.span(test)}: {count(len(observed), target.row_noun)}"
        f"{events}, predicted {count(design.horizon, noun)} ahead, with a fit every {count(refit, noun)}."
        f"{left_out} Intervals are 95%, from resampling whole {resampled}."
    )
