"""`classes`: each year's topological class from its graph, and the ties that the network attends to."""

import numpy as np
import pandas as pd
from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Result, SavedModel
from westphalia.analytics.graph_networks import (
    IN_DISPUTE,
    NetworkOptions,
    as_ties,
    disputes_under_way,
    training_network,
)
from westphalia.methods.graph_networks import FACTORS
from westphalia.network.snapshot import Snapshot
from westphalia.schema.elements import Property, Relationship, results_of
from westphalia.schema.table import Table
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.years import Years

PROPERTIES = {
    schema.YEAR.name: results_of(
        "classes",
        Property("class_probabilities", "floats", "Of each `topology_class`, by a network that saw this year"),
        Property("held_out_class", "integer", "The likeliest class, by a network that saw none of its block"),
        Property("max_attention", "float", "The largest attention weight between two states"),
    ),
}
ATTENDS_TO = Relationship(
    name="ATTENDS_TO",
    meaning="One of the year's strongest attention edges: the start draws on the end. It describes the model only.",
    owners=("classes",),
    start=schema.STATE_YEAR,
    end=schema.STATE_YEAR,
    result=True,
    properties=(
        Property("weight", "float", "The share of the start's attention that goes to the end"),
        Property("even_weight", "float", "The share that it would be, were attention spread evenly"),
        Property("rank", "integer", "1 for the year's strongest"),
        schema.RUN_ID,
    ),
)


class ClassOptions(NetworkOptions):
    folds: int = Field(3, ge=2)
    block_years: int = Field(8, ge=1)
    top: int = Field(8, ge=1)

    @property
    def reads(self) -> Reads:
        return Reads.union(
            [
                super().reads,
                reads_for(["shared_igos"]),
                Reads(years=("topology_class", "persistence_entropy", *FACTORS)),
            ]
        )


def run(history: History, options: ClassOptions, seed: int) -> Result:
    from westphalia.analytics.graph_networks import figures
    from westphalia.analytics.graph_networks.saved import Saved
    from westphalia.methods.graph_networks.classes import classes

    network = training_network(history, options)
    result = classes(
        network,
        **options.inputs,
        label=IN_DISPUTE,
        folds=options.folds,
        block=options.block_years,
        top=options.top,
        steps=options.steps,
        seed=seed,
    )
    trained = result.periods.index.tolist()
    years = result.periods.assign(disputes=disputes_under_way(network, trained)).reset_index()
    igos = pd.concat([_most_shared_igos(network.at(year), options.top) for year in trained])
    on_years = years[["year", "held_out_class", "max_attention"]].assign(
        class_probabilities=years.filter(like="_probability").to_numpy().tolist()
    )
    return Result(
        finding=result.finding,
        verdict=result.verdict,
        summary=result.summary,
        metrics=result.metrics,
        tables=[Table(schema.YEAR, on_years), as_ties(ATTENDS_TO, result.attention)],
        exports={"years": years, "scores": result.scores, "attention": result.attention, "shared_igos": igos},
        figures={
            "topology_and_disputes": figures.topology_and_disputes(years),
            "class_probabilities": figures.class_probabilities(years),
            "largest_attention": figures.largest_attention(years),
            "attention_edges": figures.attention_edges(result.attention, igos),
        },
        years=Years(trained[0], trained[-1]),
        model=Saved.of(result.model, options, seed, trained).to_bytes("classes"),
    )


def reuse(content: bytes) -> SavedModel:
    from westphalia.analytics.graph_networks.saved import Saved
    from westphalia.methods.graph_networks.classes import classified
    from westphalia.methods.graph_networks.classifier import Classifier

    saved = Saved.from_bytes(content, "classes", ClassOptions)
    model = saved.restore(Classifier(saved.scalers, len(saved.weights["head.bias"])))

    def apply(history: History, years: Years) -> pd.DataFrame:
        return saved.marked(classified(model, *saved.graphs(history, years)).reset_index())

    return SavedModel(saved.options.reads, apply)


def _most_shared_igos(snapshot: Snapshot, top: int) -> pd.DataFrame:
    shared = snapshot["shared_igos"]
    first, second = np.nonzero(snapshot.rows & (shared > 0))
    best = np.argsort(-shared[first, second], kind="stable")[:top]
    return snapshot.pair_keys(first[best], second[best]).assign(shared_igos=shared[first, second][best].astype(int))


CAPTIONS = {
    "topology_and_disputes": (
        "The shape of the system beside the number of disputes; the baseline explanation of any likeness is that "
        "both follow the number of states."
    ),
    "class_probabilities": (
        "Which topological class the network gives each year; the held-out years are the test, where counting "
        "states is the baseline."
    ),
    "largest_attention": (
        "The network's strongest attention to one state each year; attention that was spread evenly would also be "
        "high for a state with few ties."
    ),
    "attention_edges": (
        "The ties that the network attends to most; the baseline beside them is the pairs that share the most IGOs."
    ),
}
ANALYSIS = Analysis(
    "classes",
    ClassOptions,
    lambda options: options.reads,
    run,
    descriptive=True,
    title="Kinds of year",
    question="Can the kind of a year, by the shape of the state system, be told from its ties alone?",
    captions=CAPTIONS,
    reuse=reuse,
    elements=[ATTENDS_TO],
    properties=PROPERTIES,
)
