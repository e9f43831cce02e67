"""What came of a model's probabilities in its test periods, band by band and in plain words.

Whatever shows a forecast imports this, so it imports no model.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from westphalia.words import count, percent

EDGES = (0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
FEWEST_ROWS = 10
"""A band with fewer says too little, and is joined to the next."""


class Band(TypedDict):
    """The test rows whose probability was from `low` up to `high`, and how many of them had the event."""

    low: float
    high: float
    rows: int
    events: int
    words: str


def bands_of(probabilities: ArrayLike, happened: ArrayLike, tests: str, noun: str) -> list[Band]:
    """Bands that cover 0 to 1, ascending.

    Args:
        probabilities: (rows,): what was predicted for the test rows.
        happened: (rows,): 1 where the event came, and else 0.
        tests: Opens each band's sentence, as in "In tests 1 year ahead on 2001–2014".
        noun: What a row is, as in "pair".

    Example:
        >>> bands_of([0.3] * 40, [1] * 10 + [0] * 30, "In tests", "pair")[1]["words"]
        'In tests, it came true for 10 of 40 pairs given 20% to 40% (25%).'
    """
    rows = np.histogram(probabilities, EDGES)[0]
    events = np.histogram(probabilities, EDGES, weights=np.asarray(happened, float))[0]
    bands, below = [], ""
    for start, stop in pairwise(_cuts(rows.tolist())):
        low, high, size, hits = EDGES[start], EDGES[stop], int(rows[start:stop].sum()), int(events[start:stop].sum())
        given = f"given {_range_in_words(low, high)}"
        if size:
            share = f" ({percent(hits / size)})" if 0 < hits < size else ""
            below = f"it came true for {hits:,} of {count(size, noun)} {given}{share}"
            words = f"{tests}, {below}."
        else:
            words = f"{tests}, no {noun} was {given}{below and '; '}{below}."
        bands.append(Band(low=low, high=high, rows=size, events=hits, words=words))
    return bands


def track_record(bands: Sequence[Band], probability: float) -> str:
    """What came of such probabilities in the tests, as a sentence. It is empty if there are no bands.

    Args:
        bands: A forecast's `bands`.
        probability: One of that forecast's.

    Example:
        >>> track_record(bands_of([0.3] * 40, [1] * 10 + [0] * 30, "In tests", "pair"), 0.9)
        'In tests, no pair was given 40% or more; it came true for 10 of 40 pairs given 20% to 40% (25%).'
    """
    return next((band["words"] for band in bands if probability < band["high"] or band is bands[-1]), "")


def _cuts(rows: list[int]) -> list[int]:
    """Places in `EDGES`. What lies beyond every tested probability is a band of its own, which says so."""
    used = [place for place, size in enumerate(rows) if size]
    cuts = [used[0]]
    for place in used[:-1]:
        if min(sum(rows[cuts[-1] : place + 1]), sum(rows[place + 1 :])) >= FEWEST_ROWS:
            cuts.append(place + 1)
    return sorted({0, *cuts, used[-1] + 1, len(rows)})


def _range_in_words(low: float, high: float) -> str:
    if high == 1:
        return f"{100 * low:g}% or more" if low else "any probability"
    return f"{100 * low:g}% to {100 * high:g}%" if low else f"under {100 * high:g}%"
