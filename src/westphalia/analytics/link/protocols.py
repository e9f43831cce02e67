"""Three ways to score the network, each beside "same as yesterday" on the same days.

Shuffled windows overlap, so the paper's ten folds test on near copies of what was trained on. And nearly every day has
yesterday's sign, so the error on the days when it changes is given too. There the baseline's is 1.
"""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from westphalia.analytics.link import LinkOptions
from westphalia.analytics.link.information import first_minimum, mutual_information
from westphalia.analytics.link.network import Indices, Patterns, predict, train
from westphalia.errors import WestphaliaError
from westphalia.states.days import SIGNS, DailySeries, Signs

log = logging.getLogger(__name__)
SHUFFLED, FORWARD = "shuffled folds", "forward in time"
CHANGES = "days of change"
ORIGINS = (1 / 2, 2 / 3, 5 / 6, 1)
"""The shares of the series that the forward fits have seen. Each is tested up to the next."""
Test = tuple[str, str, Patterns, Indices, Signs]
"""The protocol, the pair, its patterns, those tested, and the network's answers."""


def evaluate(
    series: DailySeries, others: Sequence[DailySeries], lag: int, options: LinkOptions, seed: int
) -> pd.DataFrame:
    """A row per protocol, pair and class: the `days` tested, and each rule's share of errors."""
    for daily in (series, *others):
        if (length := len(daily.signs)) < lag + 2 * options.folds:
            raise WestphaliaError(f"{daily.label} has {length:,} days, too few for folds of {lag:,}-day windows.")
    rng = np.random.default_rng(seed)
    counts = []
    for protocol, pair, patterns, tested, answers in (
        *_shuffled(series, others, lag, options, rng),
        *_forward(series, options, rng),
    ):
        truth, yesterday = patterns.targets[tested], patterns.yesterdays[tested]
        classes = {name: truth == sign for name, sign in SIGNS.items()} | {CHANGES: truth != yesterday}
        for name, days in classes.items():
            counts.append(
                (protocol, pair, name, days.sum(), (answers != truth)[days].sum(), (yesterday != truth)[days].sum())
            )
    keys, rules = ["protocol", "pair", "class"], ["network_error", "yesterday_error"]
    totals = pd.DataFrame(counts, columns=[*keys, "days", *rules]).groupby(keys, sort=False).sum()
    totals[rules] = totals[rules].div(totals["days"], axis=0)
    totals = totals.reset_index()
    # Every fold's network is tested on all days of another pair.
    totals.loc[~totals["protocol"].isin([SHUFFLED, FORWARD]), "days"] //= options.folds
    return totals


def _shuffled(
    series: DailySeries, others: Sequence[DailySeries], lag: int, options: LinkOptions, rng: np.random.Generator
) -> Iterator[Test]:
    """The paper's protocol, and with other pairs its experiment of section 5.2."""
    patterns = Patterns(series.signs, lag)
    of_others = {other.label: Patterns(other.signs, lag) for other in others}
    folds = rng.permutation(len(patterns)) % options.folds
    for fold in range(options.folds):
        log.info("Training fold %d of %d.", fold + 1, options.folds)
        network = train(patterns, np.flatnonzero(folds != fold), options.epochs, options.balanced, rng)
        tested = np.flatnonzero(folds == fold)
        yield SHUFFLED, series.label, patterns, tested, predict(network, patterns, tested)
        for label, of_other in of_others.items():
            every = np.arange(len(of_other))
            yield "another pair", label, of_other, every, predict(network, of_other, every)


def _forward(series: DailySeries, options: LinkOptions, rng: np.random.Generator) -> Iterator[Test]:
    """The lag too is found anew from the days before each origin, and is at most half of them."""
    for origin, end in pairwise(round(share * len(series.signs)) for share in ORIGINS):
        lag = options.lag or first_minimum(mutual_information(series.signs[:origin]), options.window) or origin
        patterns = Patterns(series.signs[:end], min(lag, origin // 2) or 1)
        seen, tested = np.split(np.arange(len(patterns)), [origin - patterns.lag])
        if len(tested):
            log.info("Training on the days before %s, with a lag of %d.", series.days[origin], patterns.lag)
            network = train(patterns, seen, options.epochs, options.balanced, rng)
            yield FORWARD, series.label, patterns, tested, predict(network, patterns, tested)
