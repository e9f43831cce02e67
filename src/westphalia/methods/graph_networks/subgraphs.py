"""Each period's key subgraph, by SubgraphX (Arfi 2025, section 5.4).

It is chosen with that period's labels, so the panel that the subgraphs form is selected on the outcome.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks import predictor
from westphalia.methods.graph_networks.coalitions import LabelGame, Shapley
from westphalia.methods.graph_networks.conditioning import topology_of
from westphalia.methods.graph_networks.figures import of_subgraphs
from westphalia.methods.graph_networks.graphs import Inputs, adjacency
from westphalia.methods.graph_networks.labels import Label, auc_sentence, held_out_scores, hide_labels
from westphalia.methods.graph_networks.predictor import Predictor, predict
from westphalia.methods.graph_networks.search import key_subgraph, random_subgraphs
from westphalia.methods.limits import check_size
from westphalia.methods.options import require_at_least
from westphalia.methods.parallel import parallel_map
from westphalia.methods.result import Figures, MethodResult
from westphalia.methods.torch_runs import seeded
from westphalia.network.catalogue import Name, Names
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.output.findings import judge_as_shown
from westphalia.words import count, some, spaced

RANDOM_SUBGRAPHS = 50


@dataclass(frozen=True, kw_only=True)
class Search:
    """The options of `subgraphs` that steer the search."""

    size: int
    rollouts: int
    coalitions: int
    seed: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SubgraphsResult(MethodResult):
    """What `subgraphs` found.

    Attributes:
        periods: By period, the key subgraph's size and its Shapley value `key_subgraph_score`, beside the
            `baseline_score` of well-connected units with the rarest labels. `shift` is how far all predictions move
            without it and `shift_on_rest` how far the other units' do, each beside a random subgraph's.
        ties: A row per tie within a key subgraph, with the two units' mean attention to each other as `weight`, and
            their labels. In a directed network unit 1 sends.
        model: The PyTorch network that is explained.
        trained_on: The periods that it saw.
    """

    method: ClassVar[str] = "subgraphs"
    periods: pd.DataFrame
    ties: pd.DataFrame
    model: Predictor
    trained_on: Sequence[Any]
    keys: Keys
    label: Label
    directed: bool

    @property
    def figures(self) -> Figures:
        return {
            "key_subgraphs": of_subgraphs.key_subgraphs(
                self.ties, self.keys, self.label.column, directed=self.directed
            ),
            "removal": of_subgraphs.removal(self.periods.reset_index(), self.keys),
        }


def subgraphs(
    network: TemporalNetwork,
    *,
    label: Name | None = None,
    ties: Names | None = None,
    partners: int = 3,
    node_inputs: Names = (),
    edge_inputs: Names | None = None,
    size: int = 6,
    rollouts: int = 10,
    coalitions: int = 24,
    steps: int = 360,
    seed: int = 0,
) -> SubgraphsResult:
    """Train a network to predict the units' labels, and find in each period the connected few that it needs most.

    The network also learns the period variable `topology_class`, or else the classes of `topology` on the first tie.
    A period needs no class to be explained.

    Args:
        network: With one period or more.
        label: The unit variable to explain: a flag, a category or whole numbers, which may be missing for some. Inputs
            that are made from it, or are outcomes, come from the period before.
        ties: The pair variables that make an edge; by default the only one. A flag ties wherever it is set, an amount
            ties each unit to its highest few, and a distance to its nearest.
        partners: How many those few are. Equal values all count.
        node_inputs: Unit variables. By default none is seen, and a unit's input is its mean of each tie.
        edge_inputs: Pair variables; by default the ties.
        size: The number of units in a subgraph. It is connected by ties in either direction.
        rollouts: The number of passes of the tree search.
        coalitions: How many random sets of other units each Shapley value is averaged over.
        steps: The number of training steps, each on four periods.
        seed: The random seed of the held-out labels, the training and the search.

    Returns:
        The tables `periods` and `ties`.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = subgraphs(legislature(seats=16, terms=2), label="party", ties="agreement", size=3, steps=10)
        >>> result.periods["units"].tolist()
        [3, 3]
    """
    if label is None:
        candidates = [variable.name for variable in network.variables.declared("unit") if variable.kind != "float"]
        raise WestphaliaError(
            f"Say with `label` which variable of {network.keys.unit_noun}s the subgraphs are to explain. "
            + (f"Choose from: {some(candidates)}." if candidates else "The network has no flag or category of them.")
        )
    check_size("subgraphs", network)
    require_at_least(0, seed=seed)
    require_at_least(1, rollouts=rollouts, steps=steps)
    require_at_least(2, size=size, coalitions=coalitions)
    labelled = Label.named(network, label)
    inputs = Inputs.named(
        network, ties=ties, partners=partners, node_inputs=node_inputs, edge_inputs=edge_inputs, label=labelled
    )
    graphs = inputs.graphs(network.positions, for_training=True)
    described = topology_of(inputs, graphs, ["topology_class"], seed)
    targets = described["topology_class"].fillna(0).to_numpy(int) - 1
    shown = hide_labels(graphs, np.random.default_rng(seed))
    model = predictor.fit(shown, targets, max(targets.max(), 0) + 1, len(labelled.classes), steps, seed)
    scores = held_out_scores(network, labelled, shown, [predict(model, graph) for graph in graphs])
    search = Search(size=size, rollouts=rollouts, coalitions=coalitions, seed=seed)
    periods, key_ties = explain(model, inputs, labelled, graphs, search)
    units, noun = f"{network.keys.unit_noun}s", f"{network.keys.period_noun}s"
    pairs = int((periods[units] * (periods[units] - 1)).sum() // (1 if network.directed else 2))
    shares = {
        f"{noun}_above_random": (periods["shift"] > periods["random_shift"]).mean(),
        f"{noun}_above_random_on_rest": (periods["shift_on_rest"] > periods["random_shift_on_rest"]).mean(),
        f"{noun}_above_baseline": (periods["key_subgraph_score"] > periods["baseline_score"]).mean(),
    }
    above, on_rest, baseline = (f"{share:.0%}" for share in shares.values())
    ahead = min(shares[f"{noun}_above_random"], shares[f"{noun}_above_baseline"])
    return SubgraphsResult(
        finding=f"Key {units} outweigh naive picks in {ahead:.0%} of {noun}; "
        f"most often key: {_most_often(key_ties, network.keys)}.",
        verdict=judge_as_shown(ahead, 0.5, 2),
        summary=f"The search found {count(len(periods), 'key subgraph')}, which hold {count(pairs, 'pair')}. "
        f"In {above} of {noun}, removing one moves the predictions more than removing a random connected one. "
        f"Counting only the predictions for other {units}, that holds in {on_rest}. "
        f"In {baseline}, it is worth more to the model, by its "
        f"Shapley value, than well-connected {units} with the rarest label. "
        + auc_sentence(f"held-out labels ({spaced(labelled.variable.name)})", scores),
        metrics={
            "pairs": pairs,
            **shares,
            "random_subgraphs_beaten": periods["random_beaten"].mean(),
            "labels_auc": scores,
        },
        periods=periods,
        ties=key_ties,
        model=model,
        trained_on=described.index.tolist(),
        keys=network.keys,
        label=labelled,
        directed=network.directed,
    )


def explain(
    model: Predictor, inputs: Inputs, label: Label, graphs: Sequence[Data], search: Search
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per period that has any tie and any label, and a row per tie within its key subgraph."""
    network = inputs.network
    graphs = [graph for graph in graphs if graph.num_edges and not graph.label.isnan().all()]
    if not graphs:
        raise WestphaliaError(f"No {network.keys.period_noun} has both a tie and a label, so there is no subgraph.")
    index = inputs.period_index(graphs)
    # Numbered periods draw by their own number, so that one is searched alike wherever the timeline begins.
    draws = np.abs(index) if index.dtype.kind == "i" else [graph.position for graph in graphs]
    explained = parallel_map(partial(_explain, model, search), zip(graphs, map(int, draws), strict=True))
    ties = []
    for graph, (_, key, attention) in zip(graphs, explained, strict=True):
        sends = np.zeros_like(attention, dtype=bool)
        sends[*graph.edge_index.flip(0).numpy()] = graph.edge_sent.numpy()
        first, second = np.nonzero((sends if network.directed else np.triu(sends)) & key & key[:, None])
        labels = {
            f"{label.column}{side}": label.shown(graph.label.numpy()[end])
            for side, end in enumerate((first, second), 1)
        }
        pairs = network.snapshot(graph.position).pair_keys(first, second)
        ties.append(pairs.assign(weight=(attention + attention.T)[first, second] / 2, **labels))
    periods = pd.DataFrame([scores for scores, _, _ in explained], index=index)
    periods.insert(0, f"{network.keys.unit_noun}s", [key.sum() for _, key, _ in explained])
    return periods, pd.concat(ties, ignore_index=True)


def _most_often(ties: pd.DataFrame, keys: Keys) -> str:
    """The latest name of the unit that is in the most key subgraphs."""
    ends = [ties[[keys.time, end, f"name{side}"]].to_numpy() for side, end in enumerate(keys.pair, 1)]
    members = pd.DataFrame(np.hstack(ends).reshape(-1, 3), columns=["period", "unit", "name"]).drop_duplicates()
    by_unit = members.groupby("unit", sort=False)["name"]
    return str(by_unit.last()[by_unit.size().idxmax()])


def _explain(
    model: Predictor, search: Search, period: tuple[Data, int]
) -> tuple[dict[str, float], NDArray[np.bool_], NDArray[np.float64]]:
    """The period's scores, (units,) who is in its key subgraph, and the (units, units) attention."""
    graph, draw = period
    rng, tied, everyone = np.random.default_rng([search.seed, draw]), adjacency(graph), np.arange(graph.num_nodes)
    with seeded(search.seed):
        game = LabelGame(model, graph)
        shapley = Shapley.sampled(game, graph.num_nodes, search.coalitions, rng)
        key = np.isin(everyone, key_subgraph(tied, shapley, search.size, search.rollouts)[0])
        # The baseline needs no search of the network: a connected set of units with the rarest label and many ties.
        worth = (graph.label.numpy() == model.rarest_class) + tied.mean(axis=1)
        naive = np.isin(everyone, key_subgraph(tied, lambda sets: sets @ worth, search.size, rollouts=1)[0])
        # The winner of a search owes some of its value to luck, so it is valued again on new coalitions.
        score, naive_score = Shapley.sampled(game, graph.num_nodes, 10 * search.coalitions, rng)(np.array([key, naive]))
        removed = np.vstack([key, random_subgraphs(tied, key.sum(), RANDOM_SUBGRAPHS, rng)])
        changes = game.probabilities(~removed) - game.probabilities(np.ones_like(key)[None])
    moved = np.abs(changes).sum(axis=2, dtype=np.float64) / 2
    (shift, *at_random), (on_rest, *at_random_on_rest) = moved.sum(axis=1), (moved * ~removed).sum(axis=1)
    attention = np.zeros(tied.shape)
    attention[*graph.edge_index.numpy()] = game.attention
    scores = {
        "key_subgraph_score": score,
        "baseline_score": naive_score,
        "shift": shift,
        "random_shift": np.mean(at_random),
        "shift_on_rest": on_rest,
        "random_shift_on_rest": np.mean(at_random_on_rest),
        "random_beaten": np.mean(shift > np.array(at_random)),
    }
    return scores, key, attention
