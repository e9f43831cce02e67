"""`subgraphs`: each year's key subgraph, by SubgraphX (section 5.4).

It is chosen with that year's dispute labels, so the panel that the subgraphs form is selected on the outcome.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from westphalia.analytics.analysis import Result
from westphalia.analytics.gnn import SubgraphOptions, involvement, predictor
from westphalia.analytics.gnn.coalitions import DisputeGame, Shapley
from westphalia.analytics.gnn.figures import of_subgraphs as figures
from westphalia.analytics.gnn.graphs import YearGraph, as_ties, training_graphs, year_graphs
from westphalia.analytics.gnn.predictor import Predictor
from westphalia.analytics.gnn.saved import Saved
from westphalia.analytics.gnn.search import key_subgraph, random_subgraphs
from westphalia.analytics.gnn.training import seeded
from westphalia.core import schema
from westphalia.core.errors import WestphaliaError
from westphalia.core.history import History
from westphalia.core.table import Table
from westphalia.core.years import Years

RANDOM_SUBGRAPHS = 50


def run(history: History, options: SubgraphOptions, seed: int) -> Result:
    described = history.by_year(["topology_class"])["topology_class"]
    graphs = training_graphs(history, options, described.index)
    trained = [graph.year for graph in graphs]
    shown = involvement.hide_labels(graphs, np.random.default_rng(seed))
    network = predictor.fit(shown, described[trained].to_numpy(int) - 1, int(described.max()), options.steps, seed)
    disputes = involvement.held_out_scores(graphs, shown, [predictor.predict(network, graph) for graph in graphs])
    years, ties = explain(network, graphs, options, seed)
    wins, pairs = (
        float((years["shift"] > years["random_shift"]).mean()),
        int((years["states"] * (years["states"] - 1)).sum() // 2),
    )
    return Result(
        f"{len(years)} key subgraphs, with {pairs:,} pairs. Removing one moves the predictions more than removing a "
        f"random connected one in {wins:.0%} of years. {involvement.told('held-out dispute labels', disputes)}",
        {
            "pairs": pairs,
            "years_above_random": wins,
            "random_subgraphs_beaten": float(years["random_beaten"].mean()),
            "disputes_auc": disputes,
        },
        [Table(schema.YEAR, years[["year", "key_subgraph_score"]]), as_ties(schema.KEY_TIE, ties)],
        {"years": years, "ties": ties},
        {"key_subgraphs": figures.key_subgraphs(ties), "removal": figures.removal(years)},
        Years(trained[0], trained[-1]),
        Saved("subgraphs", options, seed, trained, network.scales, network.state_dict()).to_bytes(),
    )


def apply(saved: Saved[SubgraphOptions], history: History, years: Years) -> pd.DataFrame:
    if beyond := [year for year in years if not history.covers("dyadic_disputes", year)]:
        raise WestphaliaError(f"A key subgraph needs the year's disputes, and the data have none for {beyond[0]}.")
    network = saved.restore(Predictor(saved.scales, len(saved.weights["classes.bias"])))
    return saved.marked(explain(network, year_graphs(history, saved.options, years), saved.options, saved.seed)[1])


def explain(
    network: Predictor, graphs: Sequence[YearGraph], options: SubgraphOptions, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per year that has any tie, and a row per tie within its key subgraph."""
    with seeded(seed):
        explained = [_explain(network, graph, options, seed) for graph in graphs if len(graph.edges)]
    if not explained:
        raise WestphaliaError(f"No two states have a tie of {' or '.join(options.ties)}, so there is no subgraph.")
    years, ties = zip(*explained, strict=True)
    return pd.DataFrame(years), pd.concat(ties, ignore_index=True)


def _explain(
    network: Predictor, graph: YearGraph, options: SubgraphOptions, seed: int
) -> tuple[dict[str, float], pd.DataFrame]:
    rng, game, adjacency = np.random.default_rng([seed, graph.year]), DisputeGame(network, graph), graph.adjacency
    places, _ = key_subgraph(
        adjacency, Shapley.sampled(game, len(graph), options.coalitions, rng), options.size, options.rollouts
    )
    key = np.isin(np.arange(len(graph)), places)
    # The winner of a search owes some of its value to luck, so it is valued again on new coalitions.
    (score,) = Shapley.sampled(game, len(graph), 10 * options.coalitions, rng)(key[None])
    removed = np.vstack([np.zeros_like(key), key, random_subgraphs(adjacency, len(places), RANDOM_SUBGRAPHS, rng)])
    whole, *without = game.probabilities(~removed)
    shift, *at_random = np.abs(without - whole).sum(axis=1, dtype=np.float64)
    attention = np.zeros(adjacency.shape)
    attention[*graph.index] = game.attention
    i, j = np.nonzero(np.triu(adjacency & key & key[:, None]))
    year = {
        "year": graph.year,
        "states": len(places),
        "key_subgraph_score": score,
        "shift": shift,
        "random_shift": np.mean(at_random),
        "random_beaten": np.mean(shift > np.array(at_random)),
    }
    disputes = {"in_dispute1": graph.in_dispute[i].astype(int), "in_dispute2": graph.in_dispute[j].astype(int)}
    return year, graph.pairs(i, j).assign(weight=(attention[i, j] + attention[j, i]) / 2, **disputes)
