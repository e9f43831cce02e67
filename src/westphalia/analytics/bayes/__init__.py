"""The Bayesian network-autoregressive model: equations 2.1, 4.1 and 5.1 of Arfi (2025), doi:10.1017/pan.2025.10019.

    η = α + (1 + ρW + … + ρ⁴W⁴) X β + Σ H (ζ + δ ΣX) + Σ L (ξ + θ ΣX) + u

H are a year's topological factors, L a dyad's latent factors, and u a year's random effect. The paper has no u, and so
treats some 65 values of H as hundreds of thousands. It does not say how W links dyads: `lags` has our reading.
"""

from typing import Literal, get_args

from pydantic import Field, field_validator

from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.methods.threads import one_blas_thread
from westphalia.states.dyad_columns import model_reads
from westphalia.states.history import History, Reads

ModelName = Literal["bare", "network", "topology", "latent"]
MODELS: tuple[ModelName, ...] = get_args(ModelName)
"""Each adds to the one before."""
FACTORS = ("h1_pc1", "h1_pc2")
NETWORKS = {"igos": "shared_igos", "alliances": "allied", "contiguity": "contiguity"}
COVARIATES = (
    "land_contiguity",
    "either_major",
    "capability_ratio",
    "defense",
    "min_democracy",
    "shared_igos",
    "past_disputes",
)


class SarOptions(Options):
    first_year: int = 1946
    last_year: int | None = 2010
    population: Literal["relevant", "all"] = "relevant"
    outcome: str = "mid_onset"
    likelihood: Literal["auto", "binary", "count", "continuous"] = "auto"
    covariates: tuple[str, ...] = Field(COVARIATES, min_length=1)
    network: Literal["igos", "alliances", "contiguity"] = "igos"
    models: tuple[ModelName, ...] = Field(MODELS, min_length=1)
    year_effects: bool = True
    sampler: Literal["fast", "nuts"] = "fast"
    draws: int = Field(1000, ge=10)
    """In each of four chains."""
    reduced: bool = True
    """Also fit the reduced panel of `subgraphs`, and predict all other dyad-years."""

    @field_validator("covariates")
    @classmethod
    def _with_defaults(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(each for name in names for each in (COVARIATES if name == "default" else [name]))

    def includes(self, part: ModelName) -> bool:
        return any(MODELS.index(name) >= MODELS.index(part) for name in self.models)


def reads(options: SarOptions) -> Reads:
    columns = [options.outcome, *options.covariates]
    columns += ["relevant"] * (options.population == "relevant" or options.reduced) + ["key_pair"] * options.reduced
    columns += [NETWORKS[options.network]] * (options.includes("network") or options.reduced)
    factors = Reads(("latent",) * options.includes("latent"), years=FACTORS * options.includes("topology"))
    return Reads.union([model_reads(columns), factors])


def run(history: History, options: SarOptions, seed: int) -> Result:
    from westphalia.analytics.bayes.results import fit_models

    with one_blas_thread():
        return fit_models(history, options, seed)


CAPTIONS = {
    "forest": ("How each term shifts the outcome in each model; an interval that crosses zero is no clear effect."),
    "predictive_check": (
        "What the best model simulates, beside what happened; a sound model has the observed values inside its bands."
    ),
    "comparison": (
        "How well each model predicts rows that it did not see; the baseline is the bare model, which has no network."
    ),
    "roc": (
        "How well a fit to the key subgraphs ranks all other pairs; the baselines are a random sample of the same "
        "size, and chance."
    ),
}
ANALYSIS = Analysis("sar", SarOptions, reads, run, descriptive=True, captions=CAPTIONS)
