"""Which units are alike, from their attributes and their neighbours'.

After the post "Exploring Geo-Connectivity and Multi-Feature Graphs with GNNs". A GraphSAGE per attribute learns to
predict the ties. A second one does so on the unified graph of unit-attribute nodes, and a unit's vector is the mean of
its nodes'. Departures from the post:

- A held-out tie is hidden in both directions, in every layer and from both stages.
- A true 0 is a value, and inputs are standardised by period, which keeps the level that unit length would erase.
- Vectors are scored at unit length, so that training shapes the very cosine that is published.
- The first stage's vectors lie in unrelated spaces, so each attribute has its own input columns in the second.
- "Neighbours are similar" is also tested on held-out ties and on the raw attributes, where it is not circular.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.limits import check_size, check_ties
from westphalia.methods.options import require_at_least
from westphalia.methods.result import Figures, MethodResult, against
from westphalia.methods.similarity import comparisons, stages
from westphalia.methods.similarity.comparisons import cosines, pairs_among
from westphalia.methods.similarity.links import Pairs, edges_and_non_edges, hold_out, tie_flags
from westphalia.methods.similarity.sage import Training
from westphalia.methods.similarity.series import attribute_layers, has_value
from westphalia.methods.similarity.stages import BASELINE, LOGIT, UNIFIED
from westphalia.network.catalogue import Name, Names, as_list
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Variable
from westphalia.output.findings import judge_as_shown
from westphalia.words import count, some

Scorer = Literal["dot", "mlp", "logit"]
FEWEST_PAIRS = 10
USUAL_PARTNERS = 10
TRAINED, HELD_OUT, RAW = "trained on these ties", "held-out ties", "raw attributes"
TIED, UNTIED = "yes", "no"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Embeddings(MethodResult):
    """What `embeddings` gives. In a table of pairs, `tied` is "yes", "no" or missing."""

    method = "embeddings"
    units: pd.DataFrame
    """Each one's `embedding`, of length 1, and its `cluster`. One with neither a tie nor a value has no cluster."""
    nearest: pd.DataFrame
    """For each first unit, the most similar: their cosine as `score`, and the attributes in which they are `alike`."""
    predicted_links: pd.DataFrame
    """The pairs without a tie that look most like those with one."""
    scores: pd.DataFrame
    """Each model's `auc` on held-out pairs, with the `lowest` and `highest` of the splits."""
    similarities: pd.DataFrame
    """Pairs' cosines on each `basis`. The first is circular: the model was trained to make tied units alike."""
    similarity_by_tie: pd.DataFrame
    """Their distribution among tied pairs and among the others."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """With a column for each dimension of the embedding."""
        vectors = pd.DataFrame(np.stack(self.units["embedding"])).add_prefix("d")
        return super().tables | {"units": self.units.drop(columns="embedding").join(vectors)}

    @property
    def figures(self) -> Figures:
        from westphalia.methods.similarity import figures

        return {
            "scores": figures.scores(self.scores, self.metrics["splits"]),
            "similarity_by_tie": figures.similarity_by(self.similarity_by_tie, "tied", [TIED, UNTIED]),
            "clusters": figures.clusters(self.units),
        }

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return [self.scores]


def embeddings(
    network: TemporalNetwork,
    *,
    ties: Name | None = None,
    attributes: Names = (),
    period: Any = None,
    partners: int | None = None,
    scorer: Scorer = "dot",
    dimensions: int = 64,
    epochs: int = 60,
    splits: int = 3,
    clusters: int = 8,
    nearest: int = 10,
    links: int | None = 100,
    seed: int = 0,
) -> Embeddings:
    """A vector for each unit of one period, from its place among the ties and from its attributes up to then.

    Args:
        network: In a directed one, a pair has the stronger of its two directions.
        ties: A variable of pairs; by default the network's only one. A flag is a tie where it is set. An amount ties
            each unit to its `partners` highest above 0, or for a distance its lowest. A pair without a value is neither
            trained nor tested on.
        attributes: Variables of units, each a layer of its values in the network's periods up to `period`. A category
            has its last known value. By default the vectors come from the ties alone.
        period: Whose units and ties are taken. By default the last in which `ties` has a value.
        partners: See `ties`. Any that equal the last of them are tied too. By default 10, or a third of the
            units if that is fewer.
        scorer: How two vectors predict a tie: by their "dot" product, or with an "mlp" added. With "logit" they train
            as for "dot", and a logit on common neighbours, paths, degrees and attributes ranks the links.
        dimensions: The length of a vector.
        epochs: The passes of training in the first stage. The second starts from its result, and takes half as many.
        splits: How often a tenth of the pairs is held out, for the scores.
        clusters: How many to form, by k-means.
        nearest: How many to list for each unit. One without any value has its nearest, but is nobody's.
        links: How many predicted links to list, or None for all.
        seed: The random seed of the splits, the training and k-means.

    Returns:
        `units` with `embedding` and `cluster`, each unit's `nearest`, the `predicted_links`, and `scores` beside the
        baseline of common neighbours.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = embeddings(legislature(), ties="agreement", attributes="age", epochs=10, splits=1, clusters=2)
        >>> result.units["cluster"].value_counts().tolist()
        [15, 15]
    """
    if scorer not in get_args(Scorer):
        raise unknown("scorer", scorer, get_args(Scorer))
    require_at_least(1, partners=partners, splits=splits, clusters=clusters, nearest=nearest, links=links)
    require_at_least(2, dimensions=dimensions, epochs=epochs)
    variable = _tie_variable(network, ties)
    snapshot = _chosen_snapshot(network, variable, period)
    check_size("embeddings", network, [snapshot.position])
    flags = tie_flags(snapshot, variable, partners or min(USUAL_PARTNERS, max(1, len(snapshot) // 3)))
    edges, non_edges = edges_and_non_edges(flags)
    check_ties("`embeddings`", len(edges), network.keys.period_noun)
    if min(len(edges), len(non_edges)) < FEWEST_PAIRS:
        advice = ""
        if len(non_edges) < FEWEST_PAIRS and np.triu(np.isnan(flags), 1).any() and not variable.is_distance:
            advice = " If a pair without a row has no tie, use fill=0."
        elif variable.is_amount and len(edges) + len(non_edges) >= 2 * FEWEST_PAIRS:
            advice = f" Take {'fewer' if len(non_edges) < FEWEST_PAIRS else 'more'} `partners`."
        raise WestphaliaError(
            f"Link prediction needs {FEWEST_PAIRS} pairs with a tie and as many without, and by {variable.name} there "
            f"are {len(edges):,} and {len(non_edges):,}.{advice}"
        )
    layers = attribute_layers(snapshot, [network.variables.find(name, "unit") for name in as_list(attributes)])

    training, trials = Training("mlp" if scorer == "mlp" else "dot", dimensions, epochs), []
    for split_seed in range(seed, seed + splits):
        split = hold_out(edges, non_edges, np.random.default_rng(split_seed))
        trials.append((split, stages.fit(layers, len(snapshot), split.edges, split.non_edges, training, split_seed)))
    final = stages.fit(layers, len(snapshot), edges, non_edges, training, seed)

    def described(pairs: Pairs, **matrices: NDArray[np.floating]) -> pd.DataFrame:
        first, second = pairs.T
        values = {name: matrix[first, second].astype(float) for name, matrix in matrices.items()}
        tied = pd.Series(flags[first, second]).map({1: TIED, 0: UNTIED})
        return snapshot.pair_keys(first, second).assign(tied=tied, **values)

    connected = (flags == 1).any(axis=1)
    measured = np.logical_or.reduce([has_value(layer) for layer in layers.values()]) if layers else connected
    placed = measured | connected  # The vectors of all others say nothing.
    units = snapshot.unit_keys().assign(cluster=pd.Series(dtype="Int64"), embedding=list(final.vectors))
    units.loc[placed, "cluster"] = comparisons.cluster(final.vectors[placed], clusters, seed)

    similar = cosines(final.vectors)
    closest = comparisons.nearest_pairs(similar, placed, measured, nearest)
    ranks = pd.Series(closest[:, 0]).groupby(closest[:, 0]).cumcount() + 1
    model = LOGIT if scorer == "logit" else UNIFIED
    candidates = described(pairs_among(placed), score=final.scores[model]).query("tied != @TIED")
    predicted = candidates.sort_values("score", ascending=False, kind="stable", ignore_index=True).iloc[:links]
    by_basis = [described(pairs_among(placed), similarity=similar).assign(basis=TRAINED)]
    by_basis += [described(split.test, similarity=cosines(fit.vectors)).assign(basis=HELD_OUT) for split, fit in trials]
    if layers:
        raw = comparisons.raw_cosines(list(layers.values()))
        by_basis.append(described(pairs_among(measured), similarity=raw).assign(basis=RAW))
    similarities = pd.concat(by_basis, ignore_index=True)

    scores = stages.held_out_scores(trials)
    auc = dict(zip(scores["model"], scores["auc"], strict=True))
    metrics = {
        "ties": len(edges),
        "splits": splits,
        "model": model,
        "auc": auc,
        "winner": max(auc, key=auc.__getitem__),
    }
    return Embeddings(
        finding=in_one_line(metrics, "ties"),
        verdict=judge_as_shown(auc[model], auc[BASELINE], 3),
        summary=(
            f"Each of {count(len(snapshot), network.keys.unit_noun)} of {network.keys.time} "
            f"{network.span([snapshot.position])} has a vector, "
            f"from {count(len(edges), 'tie')} and {count(len(layers), 'attribute')}. {about_scores(metrics, 'ties')}"
        ),
        metrics=metrics,
        units=units,
        nearest=described(closest, score=similar).assign(rank=ranks, alike=comparisons.alike_in(layers, closest)),
        predicted_links=predicted.assign(rank=predicted.index + 1),
        scores=scores,
        similarities=similarities,
        similarity_by_tie=comparisons.similarity_by(similarities, "tied", UNTIED),
    )


def in_one_line(metrics: Mapping[str, Any], ties: str) -> str:
    """The finding, in which `ties` is the word for them."""
    auc = metrics["auc"]
    return (
        f"Likeness finds hidden {ties} with AUC {auc[metrics['model']]:.3f}, against {auc[BASELINE]:.3f} by {BASELINE}."
    )


def about_scores(metrics: Mapping[str, Any], ties: str) -> str:
    """For a summary, in which `ties` is the word for them."""
    auc = metrics["auc"]
    model, other = (LOGIT, UNIFIED) if metrics["model"] == LOGIT else (UNIFIED, LOGIT)
    return (
        f"On {ties} that were hidden, in {count(metrics['splits'], 'split')}, the {model} has an AUC of "
        f"{auc[model]:.3f}, {against(auc[model], auc[BASELINE], BASELINE)}. The {other} has {auc[other]:.3f}. "
        f"The best of all is: {metrics['winner']}."
    )


def _tie_variable(network: TemporalNetwork, ties: Name | None) -> Variable:
    declared = network.variables.declared("pair")
    if ties is None and len(declared) != 1:
        raise WestphaliaError(f"Say which variable has the `ties`: {some([variable.name for variable in declared])}.")
    variable = declared[0] if ties is None else network.variables.find(ties, "pair")
    if variable.kind == "category":
        raise WestphaliaError(f"{variable.name} holds categories, and gives no ties. Make a flag of it first.")
    return variable


def _chosen_snapshot(network: TemporalNetwork, ties: Variable, period: Any) -> Snapshot:
    latest_first = map(network.snapshot, reversed(network.select(period)))
    snapshot = next((snapshot for snapshot in latest_first if snapshot.covers(ties)), None)
    if snapshot is None:
        raise WestphaliaError(f"{ties.name} has no value in {network.span(network.select(period))}.")
    return snapshot
