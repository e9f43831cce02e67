"""`latent`: an embedding of every state-year, its two principal components, and four blocs."""

from dataclasses import astuple

import numpy as np
import pandas as pd
from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Result, SavedModel
from westphalia.analytics.graph_networks import (
    IN_DISPUTE,
    NetworkOptions,
    disputes_under_way,
    training_network,
)
from westphalia.methods.graph_networks import FACTORS
from westphalia.schema.elements import Property, results_of
from westphalia.schema.table import Table
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.years import Years

STORED_BLOCS = ("units", "centres", "variance")
"""What a model's file calls the fields of `Blocs`."""
BLOCS = 4
IN_WORDS = {
    "allied": "alliances",
    "contiguity": "borders",
    "defense": "defence pacts",
    "shared_igos": "shared IGOs",
    "ideal_point": "votes at the United Nations",
}
"""What a bloc may rest on."""
PROPERTIES = {
    schema.STATE_YEAR.name: results_of(
        "latent",
        Property("embedding", "floats", "Its vector, in the vector index `stateyear_embedding`", indexed=True),
        Property("latent", "floats", "The first two principal components of `embedding`", items=2),
        Property("bloc", "integer", "Its bloc, from 1 to 4; a number means the same in every year", is_code=True),
        Property("bloc_imputed", "flag", "It has no ideal point near that year, so those of its ties stand in"),
        Property("bloc_probabilities", "floats", "How likely it is to belong to each of the four blocs", items=BLOCS),
    ),
    schema.YEAR.name: results_of(
        "latent",
        *(
            Property(f"bloc{bloc}_cohesion", "float", f"Mean cosine between the embeddings of bloc {bloc}'s states")
            for bloc in range(1, BLOCS + 1)
        ),
    ),
}


class LatentOptions(NetworkOptions):
    ties: tuple[str, ...] = Field(("allied", "contiguity"), min_length=1)
    edge_inputs: tuple[str, ...] = Field(("allied", "defense", "land_contiguity"), min_length=1)
    dimensions: int = Field(16, ge=2, le=512)
    alignment: tuple[str, ...] = ("ideal_point",)
    """`StateYear` properties that are smoothed and appended to the embedding, to find the blocs."""
    alignment_weight: float = Field(1, gt=0)

    @property
    def reads(self) -> Reads:
        return Reads.union([super().reads, reads_for(self.alignment), Reads(years=FACTORS)])


def run(history: History, options: LatentOptions, seed: int) -> Result:
    from westphalia.analytics.graph_networks import figures
    from westphalia.analytics.graph_networks.saved import Saved
    from westphalia.methods.graph_networks.latent import latent

    network = training_network(history, options)
    result = latent(
        network,
        **options.inputs,
        label=IN_DISPUTE,
        blocs=BLOCS,
        dimensions=options.dimensions,
        alignment=options.alignment,
        alignment_weight=options.alignment_weight,
        steps=options.steps,
        seed=seed,
    )
    states, model = _in_our_words(result.units), result.model
    trained = states["year"].unique().tolist()
    cohesion = result.cohesion.join(disputes_under_way(network, trained).rename("disputes"), on="year")
    on_states = states[["ccode", "year", "bloc"]].assign(
        bloc_imputed=states["bloc_imputed"] == 1,
        embedding=states.pop("embedding"),
        latent=states[["latent_1", "latent_2"]].to_numpy().tolist(),
        bloc_probabilities=states.filter(regex=r"^bloc\d_probability").to_numpy().tolist(),
    )
    on_years = cohesion.pivot(index="year", columns="bloc", values="cohesion").rename(columns="bloc{}_cohesion".format)
    fitted = {
        "ccodes": model.autoencoder.units.tolist(),
        "factors": model.factors.tolist(),
        "blocs": dict(zip(STORED_BLOCS, astuple(model.blocs), strict=True)),
        "centre": model.centre.tolist(),
        "axes": model.axes.tolist(),
    }
    rests_on = _what_a_bloc_rests_on(options)
    return Result(
        finding=result.finding,
        verdict=result.verdict,
        summary=result.summary.replace(result.metrics["bloc_rests_on"], rests_on),
        metrics={name.replace("labels", "disputes"): value for name, value in result.metrics.items()}
        | {"bloc_rests_on": rests_on},
        tables=[Table(schema.STATE_YEAR, on_states), Table(schema.YEAR, on_years.reset_index())],
        exports={"states": states, "cohesion": cohesion, "scores": result.scores.replace({"labels": "disputes"})},
        figures={
            "latent_densities": figures.latent_densities(states),
            "cohesion": figures.cohesion(cohesion),
            "memberships": figures.memberships(states),
            "blocs": figures.blocs(states),
        },
        years=Years(trained[0], trained[-1]),
        model=Saved.of(model.autoencoder, options, seed, trained, fitted).to_bytes("latent"),
    )


def reuse(content: bytes) -> SavedModel:
    from westphalia.analytics.graph_networks.saved import Saved
    from westphalia.methods.graph_networks.autoencoder import Autoencoder, Layout
    from westphalia.methods.graph_networks.blocs import Blocs, smoothed
    from westphalia.methods.graph_networks.latent import LatentModel, placed, with_embedding_columns

    saved = Saved.from_bytes(content, "latent", LatentOptions)
    layout = Layout(dimensions=saved.options.dimensions, label_classes=2, directed=False)
    model = LatentModel(
        autoencoder=saved.restore(Autoencoder(saved.scalers, saved.more["ccodes"], layout)),
        factors=np.array(saved.more["factors"]),
        blocs=Blocs(*(saved.more["blocs"][name] for name in STORED_BLOCS)),
        centre=np.array(saved.more["centre"]),
        axes=np.array(saved.more["axes"]),
    )

    def apply(history: History, years: Years) -> pd.DataFrame:
        """A year outside training takes the topological factors of the nearest within, named in `factors_year`."""
        inputs, graphs = saved.graphs(history, years)
        nearest = {year: int(np.abs(np.subtract(saved.years, year)).argmin()) for year in inputs.period_index(graphs)}
        aligning = [inputs.network.variables.find(name, "unit") for name in saved.options.alignment]
        factors, alignment = model.factors[list(nearest.values())], smoothed(inputs.network, graphs, aligning)
        states = _in_our_words(placed(model, inputs, graphs, factors, alignment))
        states["factors_year"] = [saved.years[nearest[year]] for year in states["year"]]
        return with_embedding_columns(saved.marked(states))

    return SavedModel(saved.options.reads, apply)


def _what_a_bloc_rests_on(options: LatentOptions) -> str:
    ties, alignment = (
        " and ".join(IN_WORDS.get(name, name) for name in names) for names in (options.ties, options.alignment)
    )
    grounds = f"{ties}, and by their {alignment}" if alignment else ties
    return (
        f"A bloc is a cluster of states that a model places near each other by their {grounds}. It is no alliance: two "
        "states in one bloc may share no treaty, and may be enemies. The number of blocs is fixed, so groups that have "
        "little to do with each other can share one."
    )


def _in_our_words(units: pd.DataFrame) -> pd.DataFrame:
    return units.drop(columns="predicted_label").rename(columns={"label_probability": "dispute_probability"})


CAPTIONS = {
    "latent_densities": (
        "Where states in a dispute lie in the embedding; the baseline is the states at peace in the same year."
    ),
    "cohesion": (
        "How alike each bloc's members are, beside the number of disputes; unrelated states would have a cohesion "
        "near zero."
    ),
    "memberships": (
        "How near some states are to each bloc over the years; a quarter each would mean no leaning at all."
    ),
    "blocs": ("The bloc of some states over the years; the baseline on the right groups them by UN votes alone."),
}
ANALYSIS = Analysis(
    "latent",
    LatentOptions,
    lambda options: options.reads,
    run,
    descriptive=True,
    title="Blocs",
    question="Which blocs do the states form, and who changes sides?",
    captions=CAPTIONS,
    reuse=reuse,
    properties=PROPERTIES,
)
