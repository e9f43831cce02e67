"""`classes`: each year's topological class from its graph, and the edges that the network attends to (section 5.2).

The paper tests on a random split. Neighbouring years are near copies, so that flatters, and we also hold out blocks of
consecutive years. Both splits are rotated, so that every year is tested once.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.gnn import FACTORS, ClassOptions, classifier
from westphalia.analytics.gnn.classifier import Classified, Classifier, classify
from westphalia.analytics.gnn.figures import of_classes as figures
from westphalia.analytics.gnn.graphs import YearGraph, as_ties, disputes_under_way, training_graphs, year_graphs
from westphalia.analytics.gnn.saved import Saved
from westphalia.errors import WestphaliaError
from westphalia.methods.parallel import parallel_map
from westphalia.methods.result import verdict
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.system import System
from westphalia.states.ties import shared_igos
from westphalia.states.years import Years

RANDOM, BLOCKS = "random years", "blocks of years"
NETWORK, MAJORITY, SIZE = "network", "majority class", "number of states"


def run(history: History, options: ClassOptions, seed: int) -> Result:
    described = history.by_year(["topology_class", "persistence_entropy", *FACTORS])
    graphs = training_graphs(history, options, described.index)
    known = described.loc[[graph.year for graph in graphs]]
    labels, classes = known["topology_class"].to_numpy(int) - 1, int(described["topology_class"].max())
    guesses, refits = held_out(graphs, labels, classes, options, seed)
    scores = guesses.eq(labels, axis=0).mean().rename("accuracy").rename_axis(["split", "model"])
    network = classifier.fit(graphs, labels, classes, options.steps, seed)
    classified = [classify(network, graph) for graph in graphs]
    years = _years(graphs, classified).assign(
        topology_class=labels + 1,
        held_out_class=guesses[BLOCKS, NETWORK] + 1,
        persistence_entropy=known["persistence_entropy"].to_numpy(),
        mean_component=known[list(FACTORS)].mean(axis=1).to_numpy(),
        disputes=disputes_under_way(history, known.index),
    )
    attention = _top_attention(network, graphs, options.top)
    again = [
        attention.merge(_top_attention(refit, graphs, options.top), on=["year", "ccode1", "ccode2"]) for refit in refits
    ]
    overlap = float(np.mean([len(common) for common in again]) / max(len(attention), 1))
    igos = pd.concat([_top_igos(history, graph, options.top) for graph in graphs])
    on_years = years[["year", "held_out_class", "max_attention"]].assign(
        class_probabilities=[each.probabilities for each in classified]
    )
    compared = " ".join(
        f"Accuracy on held-out {split}: {scores[split, NETWORK]:.3f}; "
        + "; ".join(verdict(scores[split, NETWORK], scores[split, name], name) for name in (MAJORITY, SIZE))
        + "."
        for split in (BLOCKS, RANDOM)
    )
    return Result(
        f"{len(graphs)} years. {compared} Of the top attention edges, {overlap:.0%} come back in another fit.",
        {"accuracy": {split: scores[split].to_dict() for split in (RANDOM, BLOCKS)}, "attention_overlap": overlap},
        [Table(schema.YEAR, on_years), as_ties(schema.ATTENDS_TO, attention)],
        {"years": years, "scores": scores.reset_index(), "attention": attention, "shared_igos": igos},
        {
            "topology_and_disputes": figures.topology_and_disputes(years),
            "class_probabilities": figures.class_probabilities(years),
            "largest_attention": figures.largest_attention(years),
            "attention_edges": figures.attention_edges(attention, igos),
        },
        Years(graphs[0].year, graphs[-1].year),
        Saved("classes", options, seed, known.index.tolist(), network.scales, network.state_dict()).to_bytes(),
    )


def apply(saved: Saved[ClassOptions], history: History, years: Years) -> pd.DataFrame:
    network = saved.restore(Classifier(saved.scales, len(saved.weights["head.bias"])))
    graphs = year_graphs(history, saved.options, years)
    return saved.marked(_years(graphs, [classify(network, graph) for graph in graphs]))


def held_out(
    graphs: Sequence[YearGraph], labels: NDArray[np.int64], classes: int, options: ClassOptions, seed: int
) -> tuple[pd.DataFrame, list[Classifier]]:
    """Each year's class by split and model, from a fit without it; and the networks of the random split."""
    if options.folds > len(graphs):
        raise WestphaliaError(f"{options.folds} folds need as many years, and there are {len(graphs)}.")
    order, sizes = np.arange(len(graphs)), np.array([[len(graph)] for graph in graphs])
    splits = {
        RANDOM: np.random.default_rng(seed).permutation(order) % options.folds,
        BLOCKS: order // min(options.block_years, len(graphs) // options.folds) % options.folds,
    }
    guesses = {(split, name): np.zeros_like(labels) for split in splits for name in (NETWORK, MAJORITY, SIZE)}
    folds = [(split, fold, order[own != fold]) for split, own in splits.items() for fold in range(options.folds)]
    fit = partial(_fit_fold, graphs, labels, classes, options.steps)
    networks = parallel_map(fit, [(seen, seed + fold + 1) for _, fold, seen in folds])
    for (split, _, seen), network in zip(folds, networks, strict=True):
        unseen = np.setdiff1d(order, seen)
        guesses[split, NETWORK][unseen] = [classify(network, graphs[at]).probabilities.argmax() for at in unseen]
        for name, naive in ((MAJORITY, DummyClassifier()), (SIZE, DecisionTreeClassifier(random_state=seed))):
            guesses[split, name][unseen] = naive.fit(sizes[seen], labels[seen]).predict(sizes[unseen])
    return pd.DataFrame(guesses), networks[: options.folds]


def _fit_fold(
    graphs: Sequence[YearGraph], labels: NDArray[np.int64], classes: int, steps: int, fold: tuple[NDArray[np.intp], int]
) -> Classifier:
    seen, seed = fold
    return classifier.fit([graphs[at] for at in seen], labels[seen], classes, steps, seed)


def _years(graphs: Sequence[YearGraph], classified: Sequence[Classified]) -> pd.DataFrame:
    probabilities = np.array([each.probabilities for each in classified])
    return pd.DataFrame(
        {
            "year": [graph.year for graph in graphs],
            "predicted_class": probabilities.argmax(axis=1) + 1,
            **{f"class{number}_probability": column for number, column in enumerate(probabilities.T, 1)},
            "max_attention": [max(each.attention, default=np.nan) for each in classified],
        }
    )


def _top_attention(network: Classifier, graphs: Sequence[YearGraph], top: int) -> pd.DataFrame:
    """State 1 attends to state 2."""
    years = []
    for graph in graphs:
        weights = classify(network, graph).attention
        best = np.argsort(-weights, kind="stable")[:top]
        heeded, heeding = graph.index[:, best]
        even = 1 / (graph.adjacency.sum(axis=1)[heeding] + 1)
        years.append(
            graph.pairs(heeding, heeded).assign(weight=weights[best], even_weight=even, rank=np.arange(len(best)) + 1)
        )
    return pd.concat(years, ignore_index=True)


def _top_igos(history: History, graph: YearGraph, top: int) -> pd.DataFrame:
    system = System(history, graph.year)
    shared = shared_igos(system)["shared_igos"]
    i, j = np.nonzero(np.triu(system.dyads) & (shared > 0))
    best = np.argsort(-shared[i, j], kind="stable")[:top]
    return graph.pairs(i[best], j[best]).assign(shared_igos=shared[i, j][best].astype(int))
