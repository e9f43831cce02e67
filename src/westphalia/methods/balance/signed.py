"""A signed network, period by period: its triads, balance and camps, and the signs of the next period.

After "Political Signed Temporal Networks: A Deep Learning Approach". That paper is on single pairs, and proposes belief
propagation over one network per pair as its next step. We fit one pooled model to all pairs in its place.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.balance import pooled
from westphalia.methods.balance.camps import find_camps
from westphalia.methods.balance.features import pair_rows
from westphalia.methods.balance.pooled import ALONE, CHANGES, FEATURES, MARKOV, POOLED
from westphalia.methods.balance.signs import SignedTies, Signs, signed_ties
from westphalia.methods.balance.triads import BALANCE, TRIADS, measure_balance
from westphalia.methods.limits import check_size
from westphalia.methods.options import require_at_least
from westphalia.methods.parallel import parallel_map
from westphalia.methods.result import Figures, MethodResult
from westphalia.methods.threads import one_blas_thread
from westphalia.network.catalogue import Name
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.output.findings import Verdict, judge_as_shown
from westphalia.words import count

MOST_TEST_PERIODS = 30
USUAL_FITS = 3


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Signed(MethodResult):
    """What `signed` gives. With fewer than three periods, only `periods` and `units` have rows."""

    method = "signed"
    periods: pd.DataFrame
    """Indexed by period: the ties and triads of each kind, `frustration`, and `balance` beside its null."""
    units: pd.DataFrame
    """A row per unit and period: its `camp`, and as `frustration` its ties that the split breaks."""
    scores: pd.DataFrame
    """By `model`: the `log_loss`, and the average precision on each kind of change."""
    predictions: pd.DataFrame
    """Each pair's last `sign`, and the probability that its next is `negative`, `neutral` or `positive`."""
    new_ties: pd.DataFrame
    """The pairs without a positive tie that are likeliest to be at +1 next."""
    ruptures: pd.DataFrame
    """The pairs at +1 that are likeliest not to stay so."""
    keys: Keys

    @property
    def figures(self) -> Figures:
        from westphalia.methods.balance import figures

        periods = self.periods.reset_index()
        charts = {"balance": figures.balance(periods, self.keys), "triads": figures.triads(periods, self.keys)}
        if self.scores.empty:
            return charts
        return charts | {"skill": figures.skill(self.scores, self.metrics["test_periods"], self.keys)}

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        structure = self.periods[["balance", "balance_null", "balance_p", "frustration", "frustration_exact"]]
        return [structure.reset_index()] if self.scores.empty else [structure.reset_index(), self.scores]


def signed(
    network: TemporalNetwork,
    *,
    positive: Name | None = None,
    negative: Name | None = None,
    sign: Name | None = None,
    neutral: tuple[float, float] = (0, 0),
    shuffles: int = 200,
    test_periods: int | None = None,
    refit: int | None = None,
    top: int = 500,
    seed: int = 0,
) -> Signed:
    """Whether a friend's enemy is an enemy, which two camps that makes, and whose sign will change next.

    A pair is −1 if it has a negative tie in either direction, else +1 if it has a positive one, and else 0. One with a
    missing value is no tie in the triads and camps, and no row of the model.

    Args:
        network: Its `where` limits the pairs that are predicted, by the period before.
        positive: A variable of pairs, whose values above 0 are positive ties.
        negative: The same for negative ties.
        sign: In place of those two, one variable whose high values are positive and whose low ones are negative. By
            default it is the network's only variable of pairs.
        neutral: The lowest and the highest value of `sign` that are neither, as in (0.4, 0.7) for a share.
        shuffles: How many times the signs are shuffled over the same ties, to test `balance` against chance.
        test_periods: How many of the last periods are predicted from earlier ones. By default a third, and at most 30.
        refit: The periods between fits in that test. By default there are three fits.
        top: The length of `new_ties` and `ruptures`.
        seed: The random seed of the shuffles, the search for camps, and the sampling of neutral pairs.

    Returns:
        `periods` and `units` with the structure, `scores` of the forward test, and for the period after the last
        `predictions`, `new_ties` and `ruptures`. Where `frustration_exact` is False the split is only the best found,
        as it is for a period with over 5,000 unbalanced triads.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = signed(legislature(seats=16).between("9:12"), sign="agreement", neutral=(0.6, 0.7))
        >>> bool(result.periods.loc[12, "balance_p"] < 0.05)
        True
        >>> result.predictions["term"].unique().tolist()
        [13]
    """
    require_at_least(20, shuffles=shuffles)
    require_at_least(1, test_periods=test_periods, top=top)
    check_size("signed", network)
    ties = signed_ties(network, positive, negative, sign, neutral)
    signs = _signs_by_position(network, ties)
    if test_periods and len(signs) < test_periods + 2:
        tests = count(test_periods, f"test {network.keys.period_noun}")
        raise WestphaliaError(f"There must be two more with data than the {tests}, and there are {len(signs)}.")
    with one_blas_thread():
        tables, metrics = _next_signs(network, ties, list(signs), test_periods, refit, top, seed)
        periods, units = _structure(network, signs, shuffles, seed)
    finding, verdict = _finding(periods, tables["scores"], network.keys)
    return Signed(
        finding=finding,
        verdict=verdict,
        summary=f"{_about_structure(periods, network.keys)} {_about_skill(tables['scores'], metrics)}",
        metrics=metrics,
        periods=periods,
        units=units,
        keys=network.keys,
        **tables,
    )


def _signs_by_position(network: TemporalNetwork, ties: SignedTies) -> dict[int, Signs]:
    """Of the periods in which some pair's sign is known."""
    signs = {snapshot.position: ties.matrix(snapshot) for snapshot in network if snapshot.covers(ties.sign)}
    if not signs:
        raise WestphaliaError("No pair has a known sign. If a blank means that there is no tie, make it 0.")
    return signs


def _structure(
    network: TemporalNetwork, signs: Mapping[int, Signs], shuffles: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per period, and a row per unit and period."""
    periods, units = [], []
    splits = parallel_map(partial(find_camps, seed=seed), signs.values(), lane=id)
    for (position, matrix), split in zip(signs.items(), splits, strict=True):
        balance = measure_balance(matrix, shuffles, np.random.default_rng([seed, position]))
        periods.append(balance | {"frustration": split.frustration, "frustration_exact": split.is_exact})
        of_units = {"camp": pd.array(split.camps, "Int64"), "frustration": pd.array(split.broken, "Int64")}
        units.append(network.snapshot(position).unit_keys().assign(**of_units))
    columns = ["positive_ties", "negative_ties", *TRIADS, "frustration", *BALANCE, "frustration_exact"]
    labels = network.timeline[list(signs)].rename(network.keys.time)
    return pd.DataFrame(periods, index=labels, columns=columns), pd.concat(units, ignore_index=True)


def _next_signs(
    network: TemporalNetwork,
    ties: SignedTies,
    positions: Sequence[int],
    test_periods: int | None,
    refit: int | None,
    top: int,
    seed: int,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The result's tables on prediction, and its metrics."""
    through = positions[-1]
    test_periods = test_periods or max(min(len(positions) // 3, MOST_TEST_PERIODS), 1)
    test = range(positions[-test_periods], through + 1)
    rows = pd.concat(pair_rows(network, ties, through), ignore_index=True)
    past, future = rows[rows["position"] <= through], rows[rows["position"] > through]
    if past["position"].min() < test.start <= past["position"].max():
        scores, events = pooled.backtest(past, test, ceil(len(test) / USUAL_FITS) if refit is None else refit, seed)
        by_model = scores.set_index("model")
        metrics = {"test_periods": network.span(test), "tested": events}
        metrics |= by_model.astype(object).where(by_model.notna(), None).to_dict("index")
    else:
        scores, metrics, future = pd.DataFrame(columns=["model", "log_loss", *CHANGES]), {}, future.iloc[:0]
    probabilities = pooled.predict(past, future, FEATURES[POOLED], seed)
    pairs = network.snapshot(through + 1).pair_keys(future["first"].to_numpy(), future["second"].to_numpy())
    predictions = pairs.assign(sign=future["sign"].to_numpy())
    predictions[["negative", "neutral", "positive"]] = probabilities
    tables, changes = {"scores": scores, "predictions": predictions}, pooled.changes(future, probabilities)
    for name, change in (("new_ties", changes["new_positive"]), ("ruptures", changes["rupture"])):
        at_risk = pairs.assign(probability=change.probability)[change.at_risk.to_numpy()]
        likeliest = at_risk.sort_values("probability", ascending=False, kind="stable", ignore_index=True).head(top)
        tables[name] = likeliest.assign(rank=likeliest.index + 1)
    return tables, metrics


def _finding(periods: pd.DataFrame, scores: pd.DataFrame, keys: Keys) -> tuple[str, Verdict | None]:
    tested = periods["balance_p"].dropna()
    finding = "No balance to test."
    if len(tested):
        finding = f"Balanced beyond chance in {(tested < 0.05).sum()} of {count(len(tested), keys.period_noun)}."
    if scores.empty:
        return finding, None
    losses = scores.set_index("model")["log_loss"]
    ours, naive = losses[POOLED], losses.drop(POOLED).min()
    return f"{finding} Next signs: log loss {ours:.4f}, against {naive:.4f}.", judge_as_shown(-ours, -naive, 4)


def _about_structure(periods: pd.DataFrame, keys: Keys) -> str:
    size, tested = count(len(periods), keys.period_noun), periods["balance_p"].dropna()
    text = (
        f"Of {size}, {len(tested)} can be tested, and in {(tested < 0.05).sum()} of them more triads are balanced than "
        "with shuffled signs (p < 0.05)."
    )
    if not periods["negative_ties"].any() or not periods["positive_ties"].any():
        text = f"In {size} the ties do not have both signs, so there is no balance to test."
    if inexact := int((~periods["frustration_exact"]).sum()):
        text += f" In {count(inexact, keys.period_noun)} the camps are only the best split found."
    return text


def _about_skill(scores: pd.DataFrame, metrics: Mapping[str, Any]) -> str:
    if scores.empty:
        return "Nothing is predicted, since a fit and its test need pairs with a known sign in three periods."
    by_model = scores.set_index("model")

    def beside_baselines(score: str) -> str:
        values = by_model[score].round(4)  # A baseline that only equals the model does not win.
        best = values.idxmin() if score == "log_loss" else values.idxmax()
        rivals = {ALONE: "without neighbours", MARKOV: "by the last sign alone"}
        baselines = (
            f"{values[name]:.4f} {words}{' (which wins)' if name == best else ''}" for name, words in rivals.items()
        )
        return f"{values[POOLED]:.4f}, against {' and '.join(baselines)}"

    kinds = {"any_change": "all changes", "new_positive": "new positive ties", "rupture": "ruptures"}
    sentences = [
        f"On {words} its average precision is {beside_baselines(change)}."
        for change, words in kinds.items()
        if metrics["tested"][change]
    ]
    loss = f"Predicting the next signs in {metrics['test_periods']}, the model's log loss is"
    return " ".join([f"{loss} {beside_baselines('log_loss')}.", *sentences])
