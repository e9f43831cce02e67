"""What `sar` gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from westphalia.methods.autoregression import WITH_HINDSIGHT, figures, tables
from westphalia.methods.autoregression.libraries import az
from westphalia.methods.result import Figures, MethodResult
from westphalia.network.temporal import Keys

PARAMETERS = {
    "intercept": "Intercept",
    "rho": "Network dependence, ρ",
    "psi": "Share at risk, ψ",
    "dispersion": "Dispersion",
    "sigma": "Residual SD",
}
FACTOR_LABELS = {
    "h1_pc1": "Topological factor 1",
    "h1_pc2": "Topological factor 2",
    "latent_1": "Latent factor 1",
    "latent_2": "Latent factor 2",
}
MODEL_LABELS = {
    "bare": "Covariates only (bare)",
    "network": "With nearby pairs (network)",
    "topology": "With the shape too (topology)",
    "latent": "With latent factors too (latent, hindsight)",
}
INTERVALS = {"robust": "dyad-robust", "posterior": "posterior"}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SarResult(MethodResult):
    """The fitted models.

    Attributes:
        coefficients: A row per `model` and `term`: its `estimate`, `se`, 95% interval from `low` to `high`, `ess` and
            `r_hat`. `mean` and `sd` repeat the first two, beside the 94% interval from `hdi_low` to `hdi_high`.
        comparison: The models by ELPD, the best first. One with `hindsight` is last.
        diagnostics: Each model's sampler, and its worst R-hat and effective sample sizes.
        clustering: For each term of the best model, by how much its interval is wider than the plain posterior's.
        dropped: The rows that lack something, by their first cause.
        scales: The mean and the standard deviation by which each term was standardised.
        period_effects: Each model's effect of each period, if it has them.
        predictive_periods: The best model's simulated mean outcome in each period, beside the observed one.
        predictive_statistics: The same for three statistics that it was not fitted to.
        reduced_coefficients: With `reduced`: those of the fit to the reduced panel.
        reduced_scales: Its `scales`.
        reduced_scores: Its AUC on all other rows, beside that of a fit to a random sample.
        reduced_roc: The two ROC curves.
        posteriors: Each model's draws for ArviZ, as the sampler gave them: they take the rows as independent.
    """

    method = "sar"
    coefficients: pd.DataFrame
    comparison: pd.DataFrame
    diagnostics: pd.DataFrame
    clustering: pd.DataFrame
    dropped: pd.DataFrame
    scales: pd.DataFrame
    predictive_periods: pd.DataFrame
    predictive_statistics: pd.DataFrame
    period_effects: pd.DataFrame | None = None
    reduced_coefficients: pd.DataFrame | None = None
    reduced_scales: pd.DataFrame | None = None
    reduced_scores: pd.DataFrame | None = None
    reduced_roc: pd.DataFrame | None = None
    posteriors: Mapping[str, az.InferenceData]
    outcome: str
    """Its name, which says so if it was standardised."""
    outcome_label: str
    """The same in words."""
    labels: Mapping[str, str]
    """Of the covariates."""
    keys: Keys

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those of the periods are named in the network's own word, as `year_effects` is."""
        return {name.replace("period", self.keys.period_noun): table for name, table in super().tables.items()}

    @property
    def figures(self) -> Figures:
        coefficients, ranked = (
            table.replace({"model": MODEL_LABELS}) for table in (self.coefficients, self.comparison)
        )
        terms = self._term_labels()
        slopes = [term for term in terms if term in self.labels or term.partition(":")[0] in FACTOR_LABELS]
        title = f"Effect of one standard deviation, with its 95% {INTERVALS[self.metrics['intervals']]} interval"
        periods, statistics, best = self.predictive_periods, self.predictive_statistics, ranked["model"][0]
        charts = {
            "forest": figures.forest(coefficients, slopes, terms, title, self.outcome_label),
            "predictive_check": figures.predictive_check(periods, statistics, best, self.outcome_label),
            "comparison": figures.comparison(ranked),
        }
        if self.reduced_scores is None:
            return charts
        return {**charts, "roc": figures.roc(self.reduced_roc, self.reduced_scores)}

    @property
    def files(self) -> Mapping[str, bytes]:
        wide = tables.side_by_side(_marked(self.coefficients))
        labelled = wide.assign(term=wide["term"].map(self._term_labels()))
        latex = tables.as_latex(labelled, self.outcome, INTERVALS[self.metrics["intervals"]])
        posteriors = {f"posterior_{name}.nc": _as_netcdf(posterior) for name, posterior in self.posteriors.items()}
        return posteriors | {"coefficients.tex": latex.encode()}

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        ranked = _marked(self.comparison).drop(columns=["rank", "doubtful_rows", "hindsight"])
        return [tables.side_by_side(_marked(self.coefficients)), ranked.round(1)]

    def _term_labels(self) -> dict[str, str]:
        """In the order of the largest model's terms."""
        noun = self.keys.period_noun
        products = {f"{name}:covariates": f"{label} × covariates" for name, label in FACTOR_LABELS.items()}
        labels = {**PARAMETERS, f"{noun}_sd": f"SD of the {noun} effects", **FACTOR_LABELS, **products, **self.labels}
        return {term: labels[term] for term in tables.side_by_side(self.coefficients)["term"]}


def _marked(table: pd.DataFrame) -> pd.DataFrame:
    """For a reader, who may see the table or the figure without the summary."""
    return table.replace({"model": {WITH_HINDSIGHT: f"{WITH_HINDSIGHT} (hindsight)"}})


def _as_netcdf(posterior: az.InferenceData) -> bytes:
    with TemporaryDirectory() as folder:
        return Path(posterior.to_netcdf(str(Path(folder) / "posterior.nc"))).read_bytes()
