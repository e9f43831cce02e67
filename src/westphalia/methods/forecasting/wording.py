"""Scores in sentences, and in tables that are short enough to read."""

import pandas as pd

from westphalia.methods.forecasting import NEW, ONGOING, PERSISTENCE
from westphalia.methods.forecasting.models.calibration import FEWEST_EVENTS
from westphalia.methods.forecasting.scores import DECISIVE, HIGHER_IS_BETTER, LABELS, TOP, on_top_list
from westphalia.methods.forecasting.target import Target
from westphalia.output.findings import Verdict
from westphalia.words import count, percent

NAIVE = "the same as before"
STANDINGS: dict[Verdict, str] = {
    "model wins": "did clearly better than",
    "tie": "was not clearly better than",
    "baseline wins": "did worse than",
}
CLEARANCE = 0.05
"""Of an interval's width. With 1,000 resamples, another seed can move its ends by about that much."""


def label(target: Target, metric: str) -> str:
    return LABELS[metric].replace("periods", f"{target.network.keys.period_noun}s")


def number(target: Target, value: float, sign: str = "") -> str:
    """An amount's scores have its own unit, and so any size."""
    is_tiny = 0 < abs(value) < 0.001
    return f"{value:{sign}.3f}" if target.is_binary and not is_tiny else f"{value:{sign}.{2 if is_tiny else 3}g}"


def change(target: Target, row: pd.Series) -> str:
    """A row's difference from its baseline, with the interval."""
    value, low, high = (number(target, row[f"difference{end}"], "+") for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"


def overall(scores: pd.DataFrame, metric: str, population: str = "all") -> pd.DataFrame:
    """One metric, by model."""
    return scores[(scores["population"] == population) & (scores["metric"] == metric)].set_index("model")


def best_model(target: Target, scores: pd.DataFrame, among: list[str]) -> str:
    metric = DECISIVE[target.family][0]
    return (_direction(metric) * overall(scores, metric).loc[among, "value"]).fillna(0).idxmax()


def comparison(target: Target, scores: pd.DataFrame, model: str, baselines: list[str], metric: str) -> str:
    """As in "Average precision: boosted 0.248; logit 0.233", saying so when a baseline wins."""
    values, parts = overall(scores, metric)["value"], []
    for name in dict.fromkeys([model, *baselines]):
        title = f"{name} ({NAIVE})" if is_naive(target, name) else name
        wins = _direction(metric) * (values[name] - values[model]) > 0
        parts.append(f"{title} {number(target, values[name])}{', so the baseline wins' if wins else ''}")
    return f"{label(target, metric)}: {'; '.join(parts)}."


def is_naive(target: Target, model: str) -> bool:
    return model == (PERSISTENCE if target.is_binary else "history")


def ahead(target: Target, horizon: int, test: range) -> str:
    """As in "3 years ahead on 2011–2024"."""
    return f"{count(horizon, target.network.keys.period_noun)} ahead on {target.network.span(test)}"


def skill(target: Target, scores: pd.DataFrame, model: str, baselines: list[str], ahead: str) -> str:
    """A forecast's leading score beside the baselines', with the interval of the difference."""
    metric = DECISIVE[target.family][0]
    row = overall(scores, metric).loc[model]
    if pd.isna(row["value"]):
        return _untested(target, ahead)
    words = f"Tested {ahead}. {comparison(target, scores, model, baselines, metric)}"
    if model != target.baseline:
        words += f" Against {target.baseline}: {change(target, row)}."
    if target.is_lasting and pd.notna((of_new := overall(scores, metric, NEW)["value"])[model]):
        values = (f"{name} {number(target, of_new[name])}" for name in dict.fromkeys([model, target.baseline]))
        words += f" For new {target.event_noun}s alone: {'; '.join(values)}."
    return words


def record(target: Target, scores: pd.DataFrame, tested: pd.DataFrame, model: str, ahead: str) -> str:
    """The same for a reader who knows no score. `tested` has the test rows, with the model's predictions."""
    row, noun = overall(scores, DECISIVE[target.family][0]).loc[model], target.network.keys.period_noun
    if pd.isna(row["value"]):
        return _untested(target, ahead)
    judged = verdict(target, scores, model)
    standing = f"It {against_baseline(target, judged)}." if judged else "It is the baseline."
    if not target.is_binary:
        return f"Tested {ahead}, its typical error (RMSE) was {number(target, row['value'])}. {standing}"
    if not target.is_lasting:
        came_true = overall(scores, "top_20").loc[model, "value"]
        share = "none" if came_true == 0 else "all" if came_true == 1 else percent(came_true)
        return f"Tested {ahead}, {share} of each {noun}'s top {TOP} came true. {standing}"
    listed = on_top_list(tested["probability"].to_numpy(), pd.factorize(tested[target.network.keys.time])[0])
    happened, is_ongoing = tested[target.column] == 1, tested[ONGOING] == 1
    kinds = {"already under way": happened & is_ongoing, "that began later": happened & ~is_ongoing}
    held = " and ".join(
        f"{listed[rows].sum():.0f} of {count(int(rows.sum()), target.event_noun)} {kind}"
        for kind, rows in kinds.items()
        if rows.any()
    )
    return f"Tested {ahead}, each {noun}'s top {TOP} held {held}. {standing}"


def against_baseline(target: Target, judged: Verdict) -> str:
    """As in "did clearly better than a simple logit"."""
    noun = target.network.keys.period_noun
    baseline = f'"same as last {noun}"' if is_naive(target, target.baseline) else "a simple logit"
    return f"{STANDINGS[judged]} {baseline}"


def verdict(target: Target, scores: pd.DataFrame, model: str) -> Verdict | None:
    """The model wins only if the 95% interval of its gain is clear of 0, and rests on more than a few events."""
    row = overall(scores, DECISIVE[target.family][0]).loc[model]
    if model == target.baseline or pd.isna(row["value"]):
        return None
    gain, *bounds = (_direction(row["metric"]) * row[f"difference{end}"] for end in ("", "_low", "_high"))
    if gain < 0:
        return "baseline wins"
    has_few_events = target.is_binary and row["observed"] < FEWEST_EVENTS
    is_clear = min(bounds) > CLEARANCE * (max(bounds) - min(bounds))
    return "model wins" if is_clear and not has_few_events else "tie"


def top_pair(target: Target, pairs: pd.DataFrame) -> str:
    """The first of a forecast's pairs, as in "India–Pakistan (45%)"."""
    top = pairs.iloc[0]
    value = percent(top["probability"]) if target.is_binary else f"{top['expected']:.3g}"
    return f"{top['name1']}{'→' if target.network.directed else '–'}{top['name2']} ({value})"


def _untested(target: Target, ahead: str) -> str:
    return f"Its test, {ahead}, has no {target.event_noun}, so its skill is not known."


def answer(target: Target, scores: pd.DataFrame, tried: pd.DataFrame, names: str) -> str:
    """Whether the tried inputs help the model that does best without them."""
    model = best_model(target, scores, list(tried["baseline"].unique()))
    rows = [overall(tried[tried["baseline"] == model], metric).iloc[0] for metric in DECISIVE[target.family]]
    bounds = [_direction(row["metric"]) * row[end] for row in rows for end in ("difference_low", "difference_high")]
    if all(bound > 0 for bound in bounds):
        verdict = f"Yes: {names} improves the forecast"
    elif all(bound < 0 for bound in bounds):
        verdict = f"No: {names} makes the forecast worse"
    else:
        verdict = f"No clear gain from {names}"
    changes = "; ".join(f"{label(target, row['metric'])} {change(target, row)}" for row in rows)
    return f"{verdict}. With it, {model} changes by: {changes}."


def short_tables(target: Target, scores: pd.DataFrame) -> list[pd.DataFrame]:
    """One for each population that has rows."""
    frames, lead = [], DECISIVE[target.family][0]
    for population, part in scores[scores["rows"] > 0].groupby("population", sort=False):
        values = part.pivot_table("value", "model", "metric", sort=False, dropna=False)[part["metric"].unique()]
        frame = values.map("{:.3g}".format).replace("nan", "").rename(columns=lambda metric: label(target, metric))
        leading = part[part["metric"] == lead].set_index("model")
        changes = [f"{change(target, row)} on {row['baseline']}" for _, row in leading.iterrows()]
        changes = pd.Series(changes, leading.index).where(leading["difference"].abs() > 0, "")
        frame.insert(1, "Gain" if target.is_binary else "Change", changes)
        size = count(part["rows"].iloc[0], target.row_noun)
        if target.is_binary:
            frame["Expected"] = leading["expected"].round().astype(int)
            size = count(part["observed"].iloc[0], target.event_noun)
        frames.append(frame.reset_index(names=f"{population[0].upper()}{population[1:]}: {size}"))
    return frames


def _direction(metric: str) -> int:
    return 1 if metric in HIGHER_IS_BETTER else -1
