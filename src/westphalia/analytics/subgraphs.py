"""`subgraphs`: each year's few connected states that matter most to a network's predictions of who is in a dispute."""

import numpy as np
import pandas as pd
from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Result, SavedModel
from westphalia.analytics.graph_networks import IN_DISPUTE, NetworkOptions, as_ties, training_network
from westphalia.errors import WestphaliaError
from westphalia.network.variable import Values
from westphalia.schema.elements import Property, Relationship, results_of
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.variables import pair_variable
from westphalia.states.years import Years

SEARCH = {"size", "rollouts", "coalitions"}
PROPERTIES = {
    schema.YEAR.name: results_of(
        "subgraphs",
        Property("key_subgraph_score", "float", "The key subgraph's Shapley value: the dispute loss that it saves"),
    ),
}
KEY_TIE = Relationship(
    name="KEY_TIE",
    meaning="A tie within the year's key subgraph: the states that matter most to a network's predictions of disputes.",
    owners=("subgraphs",),
    start=schema.STATE_YEAR,
    end=schema.STATE_YEAR,
    symmetric=True,
    result=True,
    properties=(Property("weight", "float", "The mean of the two states' attention to each other"), schema.RUN_ID),
)


class SubgraphOptions(NetworkOptions):
    size: int = Field(6, ge=2)
    rollouts: int = Field(10, ge=1)
    coalitions: int = Field(24, ge=2)
    """Sampled for each Shapley value."""

    @property
    def reads(self) -> Reads:
        return Reads.union([super().reads, Reads(years=("topology_class",))])


def run(history: History, options: SubgraphOptions, seed: int) -> Result:
    from westphalia.analytics.graph_networks import figures
    from westphalia.analytics.graph_networks.saved import Saved
    from westphalia.methods.graph_networks.subgraphs import subgraphs

    network, search = training_network(history, options), options.model_dump(include=SEARCH)
    result = subgraphs(network, **options.inputs, **search, label=IN_DISPUTE, steps=options.steps, seed=seed)
    years, trained = result.periods.reset_index(), list(result.trained_on)
    return Result(
        finding=result.finding,
        verdict=result.verdict,
        summary=result.summary,
        metrics={name.replace("labels", "disputes"): value for name, value in result.metrics.items()},
        tables=[Table(schema.YEAR, years[["year", "key_subgraph_score"]]), as_ties(KEY_TIE, result.ties)],
        exports={"years": years, "ties": result.ties},
        figures={"key_subgraphs": figures.key_subgraphs(result.ties), "removal": figures.removal(years)},
        years=Years(trained[0], trained[-1]),
        model=Saved.of(result.model, options, seed, trained).to_bytes("subgraphs"),
    )


def reuse(content: bytes) -> SavedModel:
    from westphalia.analytics.graph_networks.saved import DISPUTES, Saved
    from westphalia.methods.graph_networks.predictor import Predictor
    from westphalia.methods.graph_networks.subgraphs import Search, explain

    saved = Saved.from_bytes(content, "subgraphs", SubgraphOptions)
    model = saved.restore(Predictor(saved.scalers, len(saved.weights["classes.bias"]), label_classes=2))
    search = Search(**saved.options.model_dump(include=SEARCH), seed=saved.seed)

    def apply(history: History, years: Years) -> pd.DataFrame:
        if beyond := [year for year in years if not history.covers("dyadic_disputes", year)]:
            raise WestphaliaError(f"A key subgraph needs the year's disputes, and the data have none for {beyond[0]}.")
        inputs, graphs = saved.graphs(history, years)
        _, ties = explain(model, inputs, DISPUTES, graphs, search)
        return saved.marked(ties.astype({"in_dispute1": int, "in_dispute2": int}))

    return SavedModel(saved.options.reads, apply)


def _in_key_subgraph(snapshot: StateSnapshot) -> Values:
    """Both states are in it, tied to each other or not."""
    ties = snapshot.history.arrays(KEY_TIE.name)
    of_year = ties["start_year"] == snapshot.year
    inside = np.isin(snapshot.ccodes, [ties["start_ccode"][of_year], ties["end_ccode"][of_year]])
    return np.where(of_year.any(), np.outer(inside, inside), np.nan)


KEY_PAIR = pair_variable(
    "key_pair",
    "flag",
    "Both states are in the year's key subgraph",
    source="subgraphs",
    role="outcome",
    descriptive=True,
    listed="by name",
    reads=Reads(relationships=(KEY_TIE.name,)),
    values=_in_key_subgraph,
)
CAPTIONS = {
    "key_subgraphs": (
        "The few connected states that matter most to the network's predictions of disputes; the next figure sets "
        "them against random ones."
    ),
    "removal": (
        "How far the predictions move without the key subgraph; the baseline removes a random connected one of "
        "the same size."
    ),
}
ANALYSIS = Analysis(
    "subgraphs",
    SubgraphOptions,
    lambda options: options.reads,
    run,
    descriptive=True,
    title="Key states",
    question="Which few connected states matter most to predicting who is in a dispute?",
    captions=CAPTIONS,
    reuse=reuse,
    elements=[KEY_TIE],
    properties=PROPERTIES,
    variables=[KEY_PAIR],
)
