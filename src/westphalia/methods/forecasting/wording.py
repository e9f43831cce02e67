"""Scores in sentences, and in tables that are short enough to read."""

import pandas as pd

from westphalia.methods.forecasting.scores import DECISIVE, HIGHER_IS_BETTER, LABELS
from westphalia.methods.forecasting.target import Target
from westphalia.words import count

NAIVE = "the same as before"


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


def overall(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One metric on all rows, by model."""
    return scores[(scores["population"] == "all") & (scores["metric"] == metric)].set_index("model")


def best_model(target: Target, scores: pd.DataFrame, among: list[str]) -> str:
    metric = DECISIVE[target.family][0]
    return (_direction(metric) * overall(scores, metric).loc[among, "value"]).fillna(0).idxmax()


def comparison(target: Target, scores: pd.DataFrame, model: str, baselines: list[str], metric: str) -> str:
    """As in "Average precision: boosted 0.248; logit 0.233", saying so when a baseline wins."""
    values, parts = overall(scores, metric)["value"], []
    for name in dict.fromkeys([model, *baselines]):
        title = f"{name} ({NAIVE})" if name == "history" and not target.is_binary else name
        wins = _direction(metric) * (values[name] - values[model]) > 0
        parts.append(f"{title} {number(target, values[name])}{', so the baseline wins' if wins else ''}")
    return f"{label(target, metric)}: {'; '.join(parts)}."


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
