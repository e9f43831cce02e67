"""Each period's topological class from its graph, and the edges that the network attends to (Arfi 2025, section 5.2).

The paper tests on a random split. Neighbouring periods are near copies, so that flatters, and we also hold out blocks
of consecutive periods. Both splits are rotated, so that every period is tested once.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks import FACTORS, FEWEST_PERIODS, classifier
from westphalia.methods.graph_networks.classifier import Classifier, classify
from westphalia.methods.graph_networks.conditioning import topology_of
from westphalia.methods.graph_networks.figures import of_classes
from westphalia.methods.graph_networks.graphs import Inputs, adjacency
from westphalia.methods.graph_networks.labels import NETWORK, Label
from westphalia.methods.limits import check_size
from westphalia.methods.options import require_at_least
from westphalia.methods.parallel import parallel_map
from westphalia.methods.result import Figures, MethodResult, against
from westphalia.network.catalogue import Name, Names
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.output.findings import judge_as_shown
from westphalia.words import some

log = logging.getLogger(__name__)
MAJORITY = "majority class"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClassesResult(MethodResult):
    """What `classes` found.

    Attributes:
        periods: By period, the `topology_class`, the `predicted_class` and each class's probability from the network
            that saw all periods, the `held_out_class` from one that saw none of the period's block, and the
            `max_attention` of any unit to another.
        scores: The `accuracy` on held-out periods, by `split` and `model`.
        attention: Each period's top edges. Unit 1 gives unit 2 the `weight` of its attention, where an even spread
            would give it `even_weight`.
        model: The PyTorch network that saw all periods.
    """

    method: ClassVar[str] = "classes"
    periods: pd.DataFrame
    scores: pd.DataFrame
    attention: pd.DataFrame
    model: Classifier
    keys: Keys

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return [self.scores]

    @property
    def figures(self) -> Figures:
        periods = self.periods.reset_index()
        return {
            "topology": of_classes.topology(periods, self.keys),
            "class_probabilities": of_classes.class_probabilities(periods, self.keys),
            "largest_attention": of_classes.largest_attention(periods, self.keys),
            "attention_edges": of_classes.attention_edges(self.attention, self.keys),
        }


def classes(
    network: TemporalNetwork,
    *,
    ties: Names | None = None,
    partners: int = 3,
    node_inputs: Names = (),
    edge_inputs: Names | None = None,
    label: Name | None = None,
    folds: int = 3,
    block: int = 8,
    top: int = 8,
    steps: int = 360,
    seed: int = 0,
) -> ClassesResult:
    """Learn to tell each period's topological class from its graph, and list the edges that get the most attention.

    The classes are the network's period variable `topology_class`, or else those of `topology` on the first tie.

    Args:
        network: With at least four periods.
        ties: The pair variables that make an edge; by default the only one. A flag ties wherever it is set, an amount
            ties each unit to its highest few, and a distance to its nearest.
        partners: How many those few are. Equal values all count.
        node_inputs: Unit variables. By default none is seen, and a unit's input is its mean of each tie.
        edge_inputs: Pair variables; by default the ties.
        label: A unit variable that the network must not see. Inputs that are made from it, or are outcomes, then come
            from the period before.
        folds: The number of fits for each way of holding out periods.
        block: How many consecutive periods are held out together.
        top: How many attention edges are listed for each period.
        steps: The number of training steps, each on four periods.
        seed: The random seed of the splits and the training.

    Returns:
        The tables `periods`, `scores` and `attention`.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = classes(legislature(seats=12, terms=6), ties="agreement", folds=2, top=3, steps=5)
        >>> result.periods.index.tolist(), len(result.attention)
        ([1, 2, 3, 4, 5, 6], 18)
    """
    check_size("classes", network)
    require_at_least(0, seed=seed)
    require_at_least(1, block=block, top=top, steps=steps)
    require_at_least(2, folds=folds)
    inputs = Inputs.named(
        network,
        ties=ties,
        partners=partners,
        node_inputs=node_inputs,
        edge_inputs=edge_inputs,
        label=None if label is None else Label.named(network, label),
    )
    keys, graphs = network.keys, inputs.graphs(network.positions, for_training=True)
    described = topology_of(inputs, graphs, ["topology_class", "persistence_entropy", *FACTORS], seed)
    has_class = described["topology_class"].notna()
    if has_class.any() and not has_class.all():
        log.warning("Left out, for lack of a topological class: %s.", some(described.index[~has_class].tolist()))
    graphs, described = list(compress(graphs, has_class)), described[has_class]
    if len(graphs) < (needed := max(folds, FEWEST_PERIODS)):
        raise WestphaliaError(
            f"With {folds} folds, `classes` needs at least {needed} {keys.period_noun}s that have a topological class."
        )
    targets = described["topology_class"].to_numpy(int) - 1
    guesses, refits = _held_out(graphs, targets, keys, folds=folds, block=block, steps=steps, seed=seed)
    scores = guesses.eq(targets, axis=0).mean().rename("accuracy").rename_axis(["split", "model"])
    at_random, in_blocks = scores.index.unique("split")
    model = classifier.fit(graphs, targets, targets.max() + 1, steps, seed)
    periods = classified(model, inputs, graphs).assign(
        topology_class=targets + 1,
        held_out_class=guesses[in_blocks, NETWORK].to_numpy() + 1,
        persistence_entropy=described["persistence_entropy"],
        mean_component=described[list(FACTORS)].mean(axis=1),
    )
    attention = _top_attention(model, network, graphs, top)
    common = [
        attention.merge(_top_attention(refit, network, graphs, top), on=[keys.time, *keys.pair]) for refit in refits
    ]
    overlap = float(np.mean([len(edges) for edges in common]) / len(attention))
    compared = " ".join(_about_accuracy(split, scores[split]) for split in (in_blocks, at_random))
    accuracy, naive = scores[in_blocks, NETWORK], scores[in_blocks].drop(NETWORK)
    return ClassesResult(
        finding=f"Ties tell the class of {accuracy:.0%} of {keys.period_noun}s, "
        f"against {naive.max():.0%} by the {naive.idxmax()}.",
        verdict=judge_as_shown(accuracy, naive.max(), 2),
        summary=f"A graph network learnt the topological class of {len(graphs)} {keys.period_noun}s from their ties. "
        f"{compared} "
        f"Of the top attention edges, {overlap:.0%} come back in another fit.",
        metrics={
            "accuracy": {split: scores[split].to_dict() for split in (at_random, in_blocks)},
            "attention_overlap": overlap,
        },
        periods=periods,
        scores=scores.reset_index(),
        attention=attention,
        model=model,
        keys=keys,
    )


def _about_accuracy(split: str, accuracy: pd.Series) -> str:
    weaker, stronger = accuracy.drop(NETWORK).sort_values(kind="stable").index
    naive = against(accuracy[NETWORK], accuracy[stronger], f"the {stronger}", ".0%")
    return (
        f"On held-out {split} it is right in {accuracy[NETWORK]:.0%}, {naive}. "
        f"The {weaker} is right in {accuracy[weaker]:.0%}."
    )


def classified(model: Classifier, inputs: Inputs, graphs: Sequence[Data]) -> pd.DataFrame:
    """By period, what a fitted network makes of its graph."""
    outputs = [classify(model, graph) for graph in graphs]
    probabilities = np.array([output.probabilities for output in outputs])
    columns = {
        "predicted_class": probabilities.argmax(axis=1) + 1,
        **{f"class{number}_probability": column for number, column in enumerate(probabilities.T, 1)},
        "max_attention": [max(output.attention, default=np.nan) for output in outputs],
    }
    return pd.DataFrame(columns, index=inputs.period_index(graphs))


def _held_out(
    graphs: Sequence[Data], targets: NDArray[np.int64], keys: Keys, *, folds: int, block: int, steps: int, seed: int
) -> tuple[pd.DataFrame, list[Classifier]]:
    """Each period's class by split and model, from a fit without it; and the networks of the random split."""
    order, sizes = np.arange(len(graphs)), np.array([[graph.num_nodes] for graph in graphs])
    splits = {
        f"random {keys.period_noun}s": np.random.default_rng(seed).permutation(order) % folds,
        f"blocks of {keys.period_noun}s": order // min(block, len(graphs) // folds) % folds,
    }
    baselines = {MAJORITY: DummyClassifier(), f"number of {keys.unit_noun}s": DecisionTreeClassifier(random_state=seed)}
    guesses = {(split, name): np.zeros_like(targets) for split in splits for name in (NETWORK, *baselines)}
    fits = [(split, fold, order[fold_of != fold]) for split, fold_of in splits.items() for fold in range(folds)]
    models = parallel_map(
        partial(_fit_fold, graphs, targets, steps), [(seen, seed + fold + 1) for _, fold, seen in fits]
    )
    for (split, _, seen), model in zip(fits, models, strict=True):
        unseen = np.setdiff1d(order, seen)
        guesses[split, NETWORK][unseen] = [classify(model, graphs[at]).probabilities.argmax() for at in unseen]
        for name, naive in baselines.items():
            guesses[split, name][unseen] = naive.fit(sizes[seen], targets[seen]).predict(sizes[unseen])
    return pd.DataFrame(guesses), models[:folds]


def _fit_fold(
    graphs: Sequence[Data], targets: NDArray[np.int64], steps: int, fold: tuple[NDArray[np.intp], int]
) -> Classifier:
    seen, seed = fold
    return classifier.fit([graphs[at] for at in seen], targets[seen], targets.max() + 1, steps, seed)


def _top_attention(model: Classifier, network: TemporalNetwork, graphs: Sequence[Data], top: int) -> pd.DataFrame:
    """Unit 1 attends to unit 2."""
    periods = []
    for graph in graphs:
        weights = classify(model, graph).attention
        best = np.argsort(-weights, kind="stable")[:top]
        heeded, heeding = graph.edge_index.numpy()[:, best]
        even = 1 / (adjacency(graph).sum(axis=1)[heeding] + 1)
        pairs = network.snapshot(graph.position).pair_keys(heeding, heeded)
        periods.append(pairs.assign(weight=weights[best], even_weight=even, rank=np.arange(len(best)) + 1))
    return pd.concat(periods, ignore_index=True)
