"""Fitting a formula."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from westphalia.api.calls import Calls, Names, as_names
from westphalia.graphdb.panels import PanelOptions
from westphalia.network.periods import PeriodsLike


class FitCalls(Calls):
    def fit(
        self,
        formula: str | Sequence[str],
        years: PeriodsLike = None,
        *,
        model: str | Sequence[str] = "regress",
        family: str | Sequence[str] | None = None,
        errors: str | Sequence[str] | None = None,
        fixed_effects: str | Sequence[str] | None = None,
        rank: int | None = None,
        draws: int | None = None,
        max_draws: int | None = None,
        resamples: int | None = None,
        directed: bool = False,
        relevant: bool = False,
        lag: bool = False,
        drop_joiners: bool = False,
        drop_ongoing: bool = False,
        countries: Names = (),
        codes: str | None = None,
        on: str | None = None,
        labels: Mapping[str, str] | None = None,
        out: str | os.PathLike[str] | None = None,
        write: str | None = None,
    ) -> Any:
        """Fit formulas to a panel, as `westphalia fit` does. Only the formulas' variables are read.

        Each of `formula`, `model`, `family` and `errors` is one value for all columns of the table, or a list with one
        for each.

        Args:
            formula: As in "mid_onset ~ land_contiguity + min_democracy".
            years: As in "1946:2014"; for a network of yours, its periods.
            model: `regress`, `ame` or `tergm`.
            family: `gaussian`, `binomial`, `probit`, `poisson` or `negative_binomial`. By default by the outcome.
            errors: For `regress`: `dyad_robust`, the default, `pair` or `classical`.
            fixed_effects: For `regress`: `units`, `periods` or both.
            rank: For `ame`: the number of latent dimensions.
            draws: For `ame`: the least number of draws in each chain.
            max_draws: For `ame`: chains that have not converged after so many draws are an error.
            resamples: For `tergm`: the number of bootstrap resamples.
            directed: Each pair in both orders.
            relevant: Only politically relevant dyads.
            lag: Take the covariates from the period before.
            drop_joiners: Of pairs in dispute, keep the originators.
            drop_ongoing: Of years in dispute, keep those with an onset.
            countries: Only rows with one of these states.
            codes: How those are written: name, iso3, iso2, iso-numeric, cow or gw.
            on: A network of yours, in place of the states.
            labels: Your own labels, by variable or by term.
            out: A folder for the table, the plots, the manifest and the BibTeX.
            write: For `ame`: store each state's effects and position in the graph, as a table of yours of this name.

        Returns:
            The method's result, with `coefficients` and `table`. For several columns, the `Table`, whose `fits` has
            each result.

        Example:
            graph.fit("mid_onset ~ land_contiguity + min_democracy", "1950:2000", relevant=True, lag=True).table
        """
        from westphalia.pipeline.formulas import columns_for, fit_formulas

        by_column = {"formula": formula, "model": model, "family": family, "errors": errors}
        columns = columns_for(
            {name: as_names(values) or () for name, values in by_column.items()},
            {
                "fixed_effects": as_names(fixed_effects) or None,
                "rank": rank,
                "draws": draws,
                "max_draws": max_draws,
                "resamples": resamples,
            },
        )
        chosen = PanelOptions(
            unit="dyads",
            years=years,
            countries=as_names(countries) or (),
            codes=codes,
            lag=lag,
            directed=directed,
            relevant=relevant,
            drop_joiners=drop_joiners,
            drop_ongoing=drop_ongoing,
        )
        folder = None if out is None else Path(out)
        table = fit_formulas(self._graph, columns, chosen, on=on, labels=labels or {}, out=folder, write=write)
        return table if len(columns) > 1 else next(iter(table.fits.values()))
