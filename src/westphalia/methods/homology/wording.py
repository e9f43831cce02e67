"""What `topology` found, in sentences. Its series and frames are indexed by position in the timeline."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from westphalia.methods.homology.clouds import Missing
from westphalia.network.temporal import TemporalNetwork
from westphalia.output.findings import Verdict, judge_as_shown
from westphalia.words import count, some


def finding_and_verdict(
    network: TemporalNetwork, separation: pd.Series, metrics: Mapping[str, Any]
) -> tuple[str, Verdict | None]:
    """The baseline is the mere number of units. It wins if it explains most of the variance of the separation."""
    units = f"{network.keys.unit_noun}s"
    if separation.nunique() < 2:
        return f"The widest gap between {units} is {separation.max():.1f} times the mean one.", None
    most, least = (network.span([position]) for position in (separation.idxmax(), separation.idxmin()))
    when = most if network.keys.time == "year" else f"{network.keys.time} {most}"
    finding = f"{units.capitalize()} were most divided in {when} and least in {least}"
    correlation = metrics["correlation_with_log_size"]["separation"]
    if correlation is None or separation.count() < 3:
        return f"{finding}.", None
    return f"{finding}; their number predicts {correlation**2:.0%} of that.", judge_as_shown(0.5, correlation**2, 2)


def summary(
    network: TemporalNetwork, periods: pd.DataFrame, metrics: Mapping[str, Any], left_out: int, missing: Missing
) -> str:
    unit, period = network.keys.unit_noun, network.keys.period_noun
    separation, last_class = periods["separation"], int(periods["topology_class"].max())
    classes = "1 class" if last_class == 1 else f"{last_class} classes"
    highest, lowest = (f"in {network.span([position])}" for position in (separation.idxmax(), separation.idxmin()))
    finding = f"It is {separation.max():.2f}"
    if separation.count() > 1:
        finding = f"It is highest {highest} ({separation.max():.2f}) and lowest {lowest} ({separation.min():.2f})"
    sentences = [
        f"By shape, {count(len(periods), period)} ({network.span(periods.index)}) make {classes}.",
        f"Separation is the widest gap between groups of {unit}s over the mean gap.",
        f"{finding}, in clouds of {metrics['cloud_size']} {unit}s.",
    ]
    size_free_r, raw_r = (metrics["correlation_with_log_size"][name] for name in ("entropy", "persistence_entropy"))
    if size_free_r is not None and raw_r is not None:
        sentences.append(
            f"Entropy correlates {size_free_r:.2f} with the log of the number of {unit}s (raw: {raw_r:.2f})."
        )
    if (correlation := metrics["correlation_with_log_size"]["separation"]) is not None:
        sentences.append(f"Separation correlates {correlation:.2f} with it.")
    if small := [network.span([position]) for position in periods.index[separation.isna()]]:
        sentences.append(f"Too small for such clouds: {some(small, 5)}.")
    inner = range(periods.index[0], periods.index[-1])
    if empty := [network.span([position]) for position in inner if position not in periods.index]:
        sentences.append(f"With too little data for any result: {some(empty, 5)}.")
    if left_out:
        sentences.append(f"Left out for missing values: {count(left_out, f'{unit}-{period}')}.")
    if missing == "paths":
        sentences.append("Pairs without a value are as far apart as the shortest path between them.")
    return " ".join(sentences)
