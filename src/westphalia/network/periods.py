"""Ordered periods: putting labels in order, choosing some, and naming those to come."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.words import some

PeriodsLike = Any
"""A period, "A:B" or (A, B) with both ends included and either left out, a range, or None for all."""


def in_order(labels: pd.Series) -> pd.Index:
    """The distinct labels, earliest first. Text whose order is in doubt is refused."""
    if isinstance(labels.dtype, pd.CategoricalDtype):
        if labels.cat.ordered:
            return labels.cat.remove_unused_categories().cat.categories
        labels = labels.astype(labels.cat.categories.dtype)
    distinct = pd.Index(labels.unique()).infer_objects()
    if distinct.inferred_type not in {"string", "mixed", "mixed-integer"}:
        return distinct.sort_values()
    texts = [str(label) for label in distinct]
    numbers = [tuple(map(int, re.findall(r"\d+", text))) for text in texts]
    shapes = {re.sub(r"(?<=\d)(st|nd|rd|th)\b|\d", "", text.lower()) for text in texts}
    are_numbered = len(shapes) == 1 and all(len(number) == 1 for number in numbers)
    start_with_year = len(shapes) == 1 and all(re.match(r"\D*\d{4}\D", text) for text in texts)
    if len(texts) > 1 and not ((are_numbered or start_with_year) and len(set(numbers)) == len(numbers)):
        raise WestphaliaError(
            f"The order of the periods in {labels.name} cannot be told: {some(texts, 4)}. "
            "Give them as numbers, as dates, or as an ordered Categorical."
        )
    return distinct[sorted(range(len(texts)), key=numbers.__getitem__)]


def select(timeline: pd.Index, wanted: PeriodsLike, within: range, noun: str) -> range:
    """The positions of the wanted periods, among those `within`."""
    if wanted is None:
        return within
    if isinstance(wanted, range):
        if wanted.step != 1:
            raise WestphaliaError(f"The {noun}s have to follow one another, and {wanted} skips some.")
        ends: Sequence[Any] = (wanted.start, wanted.stop - 1)
    elif isinstance(wanted, tuple):
        ends = wanted
    elif isinstance(wanted, str) and wanted.count(":") == 1 and wanted not in timeline:
        ends = [end.strip() or None for end in wanted.split(":")]
    else:
        ends = (wanted, wanted)
    covered = span(timeline[within.start], timeline[within.stop - 1])
    try:
        first, last = (_like(timeline, end) for end in ends)
        chosen = range(len(timeline))[_between(timeline, first, last)]
    except (KeyError, TypeError, ValueError):
        raise WestphaliaError(f"{wanted!r} names no {noun}s. Write one, or A:B. The network has {covered}.") from None
    chosen = range(max(chosen.start, within.start), min(chosen.stop, within.stop))
    if not chosen:
        raise WestphaliaError(f"There is no {noun} in {wanted}: the network has {covered}.")
    return chosen


def label_at(timeline: pd.Index, position: int) -> Any:
    """Outside the timeline, evenly spaced labels go on in the same steps. Others are counted from the nearer end."""
    labels = timeline.tolist()
    if 0 <= position < len(labels):
        return labels[position]
    end, steps = (labels[0], position) if position < 0 else (labels[-1], position - len(labels) + 1)
    if isinstance(timeline, pd.PeriodIndex):
        return end + steps * _usual_step(timeline.asi8)
    if timeline.dtype.kind in "iuf":
        return end + steps * _usual_step(timeline.to_numpy())
    if isinstance(timeline, pd.DatetimeIndex) and (step := frequency(timeline)):
        return end + steps * pd.tseries.frequencies.to_offset(step)
    return f"{end} {steps:+}"


def span(first: Any, last: Any) -> str:
    """As in "1946–2014"."""
    first, last = (str(label).removesuffix(" 00:00:00") for label in (first, last))
    return first if first == last else f"{first}–{last}" if (first + last).isdigit() else f"{first} to {last}"


def frequency(dates: pd.DatetimeIndex) -> Any:
    with warnings.catch_warnings(action="ignore"):  # pandas will give an offset in place of text, and either serves.
        return dates.inferred_freq


def _usual_step(numbers: np.ndarray) -> Any:
    return np.diff(numbers).min().item() if len(numbers) > 1 else 1


def _like(timeline: pd.Index, end: Any) -> Any:
    """A command line gives every label as text."""
    if isinstance(end, str) and timeline.dtype.kind in "iuf":
        return float(end)
    return str(end) if end is not None and isinstance(timeline, pd.DatetimeIndex | pd.PeriodIndex) else end


def _between(timeline: pd.Index, first: Any, last: Any) -> slice:
    if timeline.dtype.kind in "iufM" or isinstance(timeline, pd.PeriodIndex):
        return timeline.slice_indexer(first, last)
    texts = [str(label) for label in timeline]
    return slice(
        None if first is None else texts.index(str(first)), None if last is None else texts.index(str(last)) + 1
    )
