"""The Bayesian network-autoregressive models. `sar` has the method, and the names here are those of its options."""

from typing import Literal, get_args

ModelName = Literal["bare", "network", "topology", "latent"]
LikelihoodName = Literal["auto", "binary", "count", "continuous"]
Sampler = Literal["fast", "nuts"]
Intervals = Literal["robust", "posterior"]

MODELS: tuple[ModelName, ...] = get_args(ModelName)
"""Each adds to the one before."""
TOPOLOGICAL = ("h1_pc1", "h1_pc2")
LATENT = ("latent_1", "latent_2")
FACTORS: dict[ModelName, tuple[str, ...]] = {
    "bare": (),
    "network": (),
    "topology": TOPOLOGICAL,
    "latent": TOPOLOGICAL + LATENT,
}
"""The variables that moderate the covariates in each model."""
WITH_HINDSIGHT: ModelName = "latent"
"""Its factors were trained on the outcomes of all periods."""
FEWEST_DRAWS = 10
