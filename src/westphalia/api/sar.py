"""The Bayesian network-autoregressive models."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from westphalia.api.calls import Calls, Names, as_names
from westphalia.states.years import Years, YearsLike, select_years

if TYPE_CHECKING:
    from westphalia.analytics.sar import SarAnalysisResult
    from westphalia.methods.autoregression.result import SarResult


class SarCalls(Calls):
    def sar(
        self,
        years: YearsLike = None,
        *,
        on: str | None = None,
        outcome: str | None = None,
        covariates: Names | None = None,
        network: str | None = None,
        models: Names | None = None,
        population: str | None = None,
        likelihood: str | None = None,
        year_effects: bool | None = None,
        intervals: str | None = None,
        reduced: bool = False,
        sampler: str | None = None,
        draws: int | None = None,
        first_year: int | None = None,
        last_year: int | None = None,
        out: str | os.PathLike[str] | None = None,
    ) -> "SarAnalysisResult | SarResult":
        """Fit the Bayesian models, as `westphalia sar` does. The graph stays as it is.

        For the states, what is not given comes from `[analyses.sar]`.

        Args:
            years: As in "1960:2010". With `on`, the network's own periods.
            on: The name of a stored network of yours, to fit in place of the states.
            outcome: A variable of pairs.
            covariates: Variables by name. For the states, `default` is the usual seven.
            network: The variable of pairs that gives W. For the states, also `igos` or `alliances`.
            models: Which to fit, of `bare`, `network`, `topology` and `latent`.
            population: `relevant` or `all`. With `on`, `all` or any flag of pairs.
            likelihood: `auto`, `binary`, `count` or `continuous`.
            year_effects: Give each period a random effect.
            intervals: `robust` to dependence between rows, or the plain `posterior`.
            reduced: Also fit the key subgraphs' pairs alone, and predict all others.
            sampler: `fast` or `nuts`.
            draws: The number of draws in each of the four chains.
            first_year: The first year, if `years` is not given.
            last_year: The last year, if `years` is not given.
            out: A folder for the tables, figures and posteriors.

        Returns:
            A result with the `summary`, `coefficients`, `comparison` and `posteriors`.

        Example:
            graph.sar("1960:2010", outcome="mid_count", models=["bare", "network"]).comparison
        """
        from westphalia.analytics.sar import ANALYSIS
        from westphalia.pipeline.fitting import fit_aside

        folder = None if out is None else Path(out)
        options: dict[str, Any] = {"outcome": outcome, "covariates": as_names(covariates), "models": as_names(models)}
        options |= {"likelihood": likelihood, "intervals": intervals, "sampler": sampler, "draws": draws}
        if on is not None:
            options |= {"ties": network, "period_effects": year_effects, "reduced": "key_pair" if reduced else None}
            options |= {"population": None if population == "all" else population}
            periods = (first_year, last_year) if years is None else years
            return self._sar_on(on, periods, _given(options), folder)
        if years is not None:
            chosen = select_years(years, Years(0, 9999))
            first_year, last_year = chosen.first, chosen.last
        options |= {"network": network, "year_effects": year_effects, "reduced": reduced, "population": population}
        options |= {"first_year": first_year, "last_year": last_year}
        return cast("SarAnalysisResult", fit_aside(self._graph, ANALYSIS, _given(options), folder))

    def _sar_on(self, name: str, periods: Any, options: dict[str, Any], out: Path | None) -> "SarResult":
        from westphalia.methods.autoregression import FACTORS
        from westphalia.methods.autoregression.sar import sar
        from westphalia.pipeline.networks import open_network, save_result
        from westphalia.pipeline.out_folders import check_out

        if out:
            check_out(self._graph.settings, out, "sar")
        opened = open_network(self._graph, name)
        choices = opened.choices
        options = _given({"outcome": choices.outcome or choices.tie, "ties": choices.tie}) | options
        named = [options.get(option, "") for option in ("outcome", "ties", "population", "reduced")]
        network = opened.with_results([*named, *options.get("covariates", ()), *FACTORS["latent"]])
        result = sar(network.between(periods), **options, seed=self._graph.settings.seed)
        if out:
            save_result(self._graph, opened, result, out, "sar", options | {"periods": periods})
        return result


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
