"""The dyad-years that all the models are fitted to, and those that are dropped, by cause."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.analytics.bayes import FACTORS, NETWORKS, SarOptions
from westphalia.analytics.bayes.lags import network_lags
from westphalia.errors import WestphaliaError
from westphalia.states.dyad_columns import DyadColumn, columns_in
from westphalia.states.history import History
from westphalia.states.system import Matrix, System
from westphalia.states.years import select_years

Floats = NDArray[np.float64]
LATENT = ("latent_1", "latent_2")
CODES = {"contiguity": "land_contiguity", "dispute": "mid_ongoing"}
CAUSES = dict.fromkeys(FACTORS, "no topological factors") | dict.fromkeys(LATENT, "no lagged latent factors")


@dataclass(frozen=True)
class Sample:
    keys: pd.DataFrame
    """`year`, `ccode1` and `ccode2`, in that order of rows."""
    outcome: Floats
    names: Sequence[str]
    """Of the covariates."""
    covariates: Floats
    """(rows, 1 + powers, covariates): X, standardised, and then its lags under W, if any model has them."""
    factors: Mapping[str, Floats]
    """Standardised."""
    scales: pd.DataFrame
    """Each `term`'s `mean` and `sd` before that."""
    dropped: Mapping[str, int]

    def take(self, rows: NDArray[Any]) -> "Sample":
        """The lags stay those of the whole."""
        factors = {name: values[rows] for name, values in self.factors.items()}
        keys = self.keys.iloc[rows]
        return replace(self, keys=keys, outcome=self.outcome[rows], covariates=self.covariates[rows], factors=factors)


def read_sample(history: History, options: SarOptions) -> Sample:
    """A dropped row counts under its first cause only. All models get the same rows, or their ELPDs would differ."""
    (outcome, *more), covariates = columns_in(history, [options.outcome]), columns_in(history, options.covariates)
    if more:
        raise WestphaliaError(f"The outcome has to be one column of pairs, such as max_{options.outcome}.")
    names = [column.about.name for column in covariates]
    if outcome in covariates and not (outcome.lagged or outcome.outcome):
        raise WestphaliaError(f"{options.outcome} is never lagged, so it cannot be a covariate of itself.")
    for name in sorted(CODES.keys() & {options.outcome, *names}):
        raise WestphaliaError(f"{name} holds codes, not amounts. Use {CODES[name]}.")
    dropped: Counter[str] = Counter()
    frames, ties = [], {}
    for year in (years := select_years((options.first_year, options.last_year), history.years)):
        system, before = System(history, year), System(history, year - 1)
        values = {f"no {options.outcome}": _undirected(system, outcome)}
        if options.population == "relevant":
            (relevant,) = columns_in(history, ["relevant"])
            values["unknown relevance"] = relevant.matrix(system)
        values["no year before"] = system.borrow(before, before.dyads.astype(float))
        values |= {f"no lagged {column.about.name}": _lagged(system, before, column) for column in covariates}
        if options.includes("network"):
            tie = _lagged(system, before, *columns_in(history, [NETWORKS[options.network]]))
            values[f"no lagged {options.network} for W"] = tie
            ties[year] = tie if options.network == "igos" else np.sign(tie)
        factors = _factors(system, before, options)
        rows = np.triu(system.dyads) & (values.get("unknown relevance", 1) != 0)
        for cause, matrix in (values | {CAUSES[name]: each for name, each in factors.items()}).items():
            missing = rows & ~np.isfinite(matrix)
            dropped[cause] += int(missing.sum())
            rows &= ~missing
        i, j = np.nonzero(rows)
        keys = {"year": year, "ccode1": system.ccodes[i], "ccode2": system.ccodes[j], "i": i, "j": j}
        matrices = [
            values[f"no {options.outcome}"],
            *(values[f"no lagged {name}"] for name in names),
            *factors.values(),
        ]
        frames.append((pd.DataFrame(keys), np.stack([matrix[rows] for matrix in matrices], axis=1, dtype=np.float64)))
    places, table = (
        pd.concat([keys for keys, _ in frames], ignore_index=True),
        np.concatenate([own for _, own in frames]),
    )
    if places.empty:
        causes = "; ".join(f"{cause}: {rows:,}" for cause, rows in (+dropped).most_common())
        raise WestphaliaError(f"No dyad-year of {years} has all that the model needs ({causes or 'there is none'}).")
    scales = _scales(table[:, 1:], [*names, *factors], places["year"])
    standard = (table[:, 1:] - scales["mean"].to_numpy()) / scales["sd"].to_numpy()
    plain = standard[:, : len(names)]
    return Sample(
        places[["year", "ccode1", "ccode2"]],
        table[:, 0].copy(),
        names,
        np.hstack([plain[:, None], _lags(places, plain, ties)]) if ties else plain[:, None],
        dict(zip(factors, standard[:, len(names) :].T, strict=True)),
        scales,
        dict(+dropped),
    )


def _lagged(system: System, before: System, column: DyadColumn) -> Matrix:
    if column.lagged or column.outcome:
        return system.borrow(before, _undirected(before, column))
    return _undirected(system, column)


def _undirected(system: System, column: DyadColumn) -> Matrix:
    """A one-way column would speak only for the state with the lower code, and lose the other half in silence."""
    matrix = column.matrix(system)
    if not np.array_equal(matrix, matrix.T, equal_nan=True):
        raise WestphaliaError(
            f"{column.about.name} depends on which state comes first, and the model's dyads have no direction. "
            "For a property or a series X, use min_X or max_X."
        )
    return matrix


def _factors(system: System, before: System, options: SarOptions) -> dict[str, Matrix]:
    """The year's own topological factors, and the mean of the two states' latent factors of the year before."""
    factors: dict[str, Matrix] = {}
    if options.includes("topology"):
        own = system.history.by_year(FACTORS).reindex([system.year]).iloc[0]
        factors |= {name: np.full(system.dyads.shape, value) for name, value in own.items()}
    if options.includes("latent"):
        points = np.reshape([(np.nan,) * 2 if point is None else point for point in before.column("latent")], (-1, 2))
        means = (np.add.outer(values, values) / 2 for values in points.T)
        factors |= {name: system.borrow(before, mean) for name, mean in zip(LATENT, means, strict=True)}
    return factors


def _scales(values: Floats, terms: Sequence[str], years: pd.Series) -> pd.DataFrame:
    for term, spread in zip(terms, np.ptp(values, axis=0), strict=True):
        if spread == 0:
            hint = "Choose more years, or only the models bare and network." if term in FACTORS else "Leave it out."
            raise WestphaliaError(
                f"{term} has one value in all {len(years):,} rows, so it has no effect to find. {hint}"
            )
    return pd.DataFrame({"term": terms, "mean": values.mean(axis=0), "sd": values.std(axis=0)})


def _lags(places: pd.DataFrame, covariates: Floats, ties: Mapping[int, Matrix]) -> Floats:
    return np.concatenate(
        [
            network_lags(ties[year], rows["i"].to_numpy(), rows["j"].to_numpy(), covariates[rows.index])
            for year, rows in places.groupby("year")
        ]
    )
