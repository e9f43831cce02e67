"""The rows that all the models are fitted to, and those that are dropped, by cause."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression import LATENT, TOPOLOGICAL
from westphalia.methods.autoregression.lags import network_lags
from westphalia.methods.autoregression.specification import Specification
from westphalia.methods.scaling import Scaler
from westphalia.network.as_of import PERIOD_BEFORE, SAME_PERIOD, as_of, existed
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Design:
    """A row per pair and period, in the order of the periods."""

    periods: pd.Index
    """The labels of those that have rows."""
    period_of_row: Places
    ends: Places
    """(rows, 2): the two units' places among all of the network's."""
    outcome: Floats
    names: Sequence[str]
    """Of the covariates."""
    covariates: Floats
    """(rows, 1 + powers, covariates): X, standardised, and then its lags under W, if any model has them."""
    factors: Mapping[str, Floats]
    """Standardised."""
    scales: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `term`'s `mean` and `sd` before that."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    flags: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    """Variables that mark some of the rows, and are in no model."""

    def take(self, rows: NDArray[Any]) -> "Design":
        """The lags stay those of the whole."""
        kept, period_of_row = np.unique(self.period_of_row[rows], return_inverse=True)
        return replace(
            self,
            periods=self.periods[kept],
            period_of_row=period_of_row,
            ends=self.ends[rows],
            outcome=self.outcome[rows],
            covariates=self.covariates[rows],
            factors={name: values[rows] for name, values in self.factors.items()},
            flags={name: values[rows] for name, values in self.flags.items()},
        )

    def with_standardized_outcome(self, name: str) -> "Design":
        scaler = Scaler.fit(self.outcome[:, None])
        scales = pd.concat([self.scales, _scales([f"outcome: {name}"], scaler)], ignore_index=True)
        return replace(self, outcome=scaler.standardized(self.outcome), scales=scales)


@dataclass(frozen=True, kw_only=True)
class _PeriodRows:
    position: int
    first: Places
    second: Places
    """In the period's own arrays."""
    values: Floats
    """(rows, 1 + covariates + factors), with the outcome first."""
    ties: Values | None
    flags: NDArray[np.bool_]
    """(flags, rows)"""


def read_design(network: TemporalNetwork, specification: Specification, flags: Sequence[Variable] = ()) -> Design:
    """A dropped row counts under its first cause only. All models get the same rows, or their ELPDs would differ."""
    dropped: Counter[str] = Counter()
    parts = [_read_period(snapshot, specification, flags, dropped) for snapshot in network]
    parts = [part for part in parts if len(part.values)]
    if not parts:
        causes = "; ".join(f"{cause}: {rows:,}" for cause, rows in (+dropped).most_common()) or "there is none"
        raise WestphaliaError(f"No pair in {network.span()} has all that the model needs ({causes}).")
    names = [variable.name for variable in specification.covariates]
    factors = [variable.name for variable in specification.factors]
    values, sizes = np.concatenate([part.values for part in parts]), [len(part.values) for part in parts]
    _check_variation(values[:, 1:], [*names, *factors], network.keys.period_noun)
    scaler = Scaler.fit(values[:, 1:])
    plain, standard_factors = np.hsplit(scaler.standardized(values[:, 1:]), [len(names)])
    lags = [
        network_lags(part.ties, part.first, part.second, of_period, directed=network.directed)
        for part, of_period in zip(parts, np.split(plain, np.cumsum(sizes)[:-1]), strict=True)
        if part.ties is not None
    ]
    marked = np.hstack([part.flags for part in parts])
    return Design(
        periods=network.timeline[[part.position for part in parts]],
        period_of_row=np.repeat(np.arange(len(parts)), sizes),
        ends=np.concatenate([network.members(part.position)[np.c_[part.first, part.second]] for part in parts]),
        outcome=values[:, 0].copy(),
        names=names,
        covariates=np.hstack([plain[:, None], np.concatenate(lags)]) if lags else plain[:, None],
        factors=dict(zip(factors, standard_factors.T, strict=True)),
        scales=_scales([*names, *factors], scaler),
        dropped=dict(+dropped),
        flags={flag.name: rows for flag, rows in zip(flags, marked, strict=True)},
    )


def _read_period(
    snapshot: Snapshot, specification: Specification, flags: Sequence[Variable], dropped: Counter[str]
) -> _PeriodRows:
    """It adds the rows that lack something to `dropped`."""
    lags, rows = specification.lags, snapshot.rows.copy()
    no = "no" if lags == SAME_PERIOD else "no lagged"

    def keep(present: NDArray[np.bool_], cause: str) -> None:
        dropped[cause] += int((rows & ~present).sum())
        rows[...] &= present

    def column(variable: Variable, values: Values, cause: str) -> Values:
        _check_direction(snapshot, variable, values)
        keep(np.isfinite(values), cause)
        return np.broadcast_to(values, rows.shape)

    if population := specification.population:
        rows &= snapshot[population] != 0
    outcome = specification.outcome
    columns = [column(outcome, snapshot[outcome], f"no {outcome.name}")]
    if population:
        keep(snapshot[population] == 1, f"no {population.name}")
    if lags != SAME_PERIOD:
        keep(existed(snapshot), f"no {snapshot.network.keys.period_noun} before")
    for covariate in specification.covariates:
        columns.append(column(covariate, as_of(snapshot, covariate, lags), f"{no} {covariate.name}"))
    ties = None
    if specification.ties:
        ties = _closeness(specification.ties, as_of(snapshot, specification.ties, lags))
        keep(np.isfinite(ties), f"{no} {specification.ties.name} for W")
    for factor in specification.factors:
        if factor.name in LATENT:
            values, cause = as_of(snapshot, factor, PERIOD_BEFORE), "no lagged latent factors"
        else:
            values, cause = snapshot[factor], "no topological factors"
        columns.append(column(factor, np.add.outer(values, values) / 2 if values.ndim == 1 else values, cause))
    first, second = np.nonzero(rows)
    return _PeriodRows(
        position=snapshot.position,
        first=first,
        second=second,
        values=np.stack([matrix[rows] for matrix in columns], axis=1, dtype=np.float64),
        ties=ties,
        flags=np.array([snapshot[flag][rows] == 1 for flag in flags], dtype=bool).reshape(len(flags), len(first)),
    )


def _closeness(ties: Variable, values: Values) -> Values:
    """The weights of P. Any code but 0 is a tie. A distance is inverted, and one of 0 counts as the next smallest."""
    if ties.is_code:
        return np.sign(np.abs(values))
    if (values < 0).any():
        raise WestphaliaError(f"{ties.name} has negative values, so it cannot weigh W. Name other ties.")
    if ties.is_distance:
        positive = values[values > 0]
        return 1 / np.maximum(values, positive.min() if positive.size else 1)
    return values


def _check_direction(snapshot: Snapshot, variable: Variable, values: Values) -> None:
    """A one-way variable would speak only for the unit with the lower id, and lose the other half in silence."""
    if not (snapshot.network.directed or variable.symmetric or np.array_equal(values, values.T, equal_nan=True)):
        raise WestphaliaError(
            f"{variable.name} depends on which {snapshot.network.keys.unit_noun} comes first, and the model's pairs "
            "have no direction. For a variable X, use min_X or max_X."
        )


def _check_variation(values: Floats, terms: Sequence[str], period_noun: str) -> None:
    for term, spread in zip(terms, np.ptp(values, axis=0), strict=True):
        if spread == 0:
            fewer_models = f"Choose more {period_noun}s, or only the models bare and network."
            hint = fewer_models if term in TOPOLOGICAL else "Leave it out."
            raise WestphaliaError(
                f"{term} has one value in all {len(values):,} rows, so it has no effect to find. {hint}"
            )


def _scales(terms: Sequence[str], scaler: Scaler) -> pd.DataFrame:
    return pd.DataFrame({"term": terms, "mean": scaler.mean, "sd": scaler.spread})
