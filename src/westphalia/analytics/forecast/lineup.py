"""The models by name, and the variants that show what a group of inputs adds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from westphalia.analytics.forecast import ForecastOptions
from westphalia.analytics.forecast.eve import HINDSIGHT, NETWORK
from westphalia.analytics.forecast.models import Model
from westphalia.analytics.forecast.models.boosted import Boosted, WithTopology
from westphalia.analytics.forecast.models.classifier import Classifier
from westphalia.analytics.forecast.models.ensemble import Ensemble
from westphalia.analytics.forecast.models.logit import TERMS, WINDOW, Logit
from westphalia.analytics.forecast.models.temporal import Temporal
from westphalia.errors import WestphaliaError

Contender = Model | Ensemble
BASELINES = ("logit", "history")


def built_in(options: ForecastOptions, seed: int) -> dict[str, Contender]:
    window = WINDOW if options.first_year is None else None
    boosted, gnn = Boosted(options.trees, seed), Temporal(options.steps, seed)
    return {
        "history": Logit(TERMS[:1], window),
        "logit": Logit(TERMS, window),
        "boosted": boosted,
        "gnn": gnn,
        "ensemble": Ensemble((boosted, gnn)),
    }


def ablations(models: Mapping[str, Any]) -> dict[str, dict[str, Contender]]:
    """By the model that they vary."""
    boosted = models["boosted"]
    unaided = replace(boosted, without=HINDSIGHT)
    return {
        "boosted": {
            "boosted without network inputs": replace(boosted, without=NETWORK),
            "boosted with topological factors": WithTopology(boosted.trees, boosted.seed),
            "boosted without hindsight": unaided,
        },
        "ensemble": {"ensemble without hindsight": Ensemble((unaided, models["gnn"]))},
    }


def as_model(name: str, given: object) -> Model:
    if isinstance(given, type):
        raise WestphaliaError(f"The model {name} is a class. Pass an instance of it.")
    if hasattr(given, "predict_proba"):
        return Classifier(given)
    if not isinstance(given, Model):
        raise WestphaliaError(f"The model {name} needs `fit` and `predict`, or `fit` and `predict_proba`.")
    return given
