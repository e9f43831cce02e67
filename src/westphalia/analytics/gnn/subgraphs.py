"""`subgraphs`: each year's key subgraph, by SubgraphX (section 5.4).

It is chosen with that year's dispute labels, so the panel that the subgraphs form is selected on the outcome.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.gnn import SubgraphOptions, involvement, predictor
from westphalia.analytics.gnn.coalitions import DisputeGame, Shapley
from westphalia.analytics.gnn.figures import of_subgraphs as figures
from westphalia.analytics.gnn.graphs import YearGraph, as_ties, training_graphs, year_graphs
from westphalia.analytics.gnn.predictor import Predictor
from westphalia.analytics.gnn.saved import Saved
from westphalia.analytics.gnn.search import key_subgraph, random_subgraphs
from westphalia.errors import WestphaliaError
from westphalia.methods.parallel import parallel_map
from westphalia.methods.torch_runs import seeded
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.years import Years

RANDOM_SUBGRAPHS = 50


def run(history: History, options: SubgraphOptions, seed: int) -> Result:
    described = history.by_year(["topology_class"])["topology_class"]
    graphs = training_graphs(history, options, described.index)
    trained = [graph.year for graph in graphs]
    shown = involvement.hide_labels(graphs, np.random.default_rng(seed))
    network = predictor.fit(shown, described[trained].to_numpy(int) - 1, int(described.max()), options.steps, seed)
    disputes = involvement.held_out_scores(graphs, shown, [predictor.predict(network, graph) for graph in graphs])
    years, ties = explain(network, graphs, options, seed)
    pairs = int((years["states"] * (years["states"] - 1)).sum() // 2)
    shares = {
        "years_above_random": years.eval("shift > random_shift").mean(),
        "years_above_random_on_rest": years.eval("shift_on_rest > random_shift_on_rest").mean(),
        "years_above_baseline": years.eval("key_subgraph_score > baseline_score").mean(),
    }
    above, on_rest, baseline = (f"{share:.0%}" for share in shares.values())
    return Result(
        f"{len(years)} key subgraphs, with {pairs:,} pairs. Removing one moves the predictions more than removing a "
        f"random connected one in {above} of years ({on_rest} for the other states' alone). Its Shapley value beats "
        f"that of well-connected disputants in {baseline}. {involvement.told('held-out dispute labels', disputes)}",
        {"pairs": pairs, **shares, "random_subgraphs_beaten": years["random_beaten"].mean(), "disputes_auc": disputes},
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
    explained = parallel_map(partial(_explain, network, options, seed), (graph for graph in graphs if len(graph.edges)))
    if not explained:
        raise WestphaliaError(f"No two states have a tie of {' or '.join(options.ties)}, so there is no subgraph.")
    years, ties = zip(*explained, strict=True)
    return pd.DataFrame(years), pd.concat(ties, ignore_index=True)


def _explain(
    network: Predictor, options: SubgraphOptions, seed: int, graph: YearGraph
) -> tuple[dict[str, float], pd.DataFrame]:
    with seeded(seed):
        return _search(network, graph, options, seed)


def _search(
    network: Predictor, graph: YearGraph, options: SubgraphOptions, seed: int
) -> tuple[dict[str, float], pd.DataFrame]:
    rng, game, adjacency = np.random.default_rng([seed, graph.year]), DisputeGame(network, graph), graph.adjacency
    places, _ = key_subgraph(
        adjacency, Shapley.sampled(game, len(graph), options.coalitions, rng), options.size, options.rollouts
    )
    key = np.isin(np.arange(len(graph)), places)
    # The baseline needs no network: a connected set of states that are in a dispute, and have many ties.
    naive, _ = key_subgraph(adjacency, lambda sets: sets @ (graph.in_dispute + adjacency.mean(axis=1)), options.size, 1)
    # The winner of a search owes some of its value to luck, so it is valued again on new coalitions.
    valued = Shapley.sampled(game, len(graph), 10 * options.coalitions, rng)
    score, naive_score = valued(np.array([key, np.isin(np.arange(len(graph)), naive)]))
    removed = np.vstack([key, random_subgraphs(adjacency, len(places), RANDOM_SUBGRAPHS, rng)])
    moved = np.abs(game.probabilities(~removed) - game.probabilities(np.ones_like(key)[None])).astype(np.float64)
    (shift, *at_random), (on_rest, *at_random_on_rest) = moved.sum(axis=1), (moved * ~removed).sum(axis=1)
    attention = np.zeros(adjacency.shape)
    attention[*graph.index] = game.attention
    i, j = np.nonzero(np.triu(adjacency & key & key[:, None]))
    year = {
        "year": graph.year,
        "states": len(places),
        "key_subgraph_score": score,
        "baseline_score": naive_score,
        "shift": shift,
        "random_shift": np.mean(at_random),
        "shift_on_rest": on_rest,
        "random_shift_on_rest": np.mean(at_random_on_rest),
        "random_beaten": np.mean(shift > np.array(at_random)),
    }
    disputes = {"in_dispute1": graph.in_dispute[i].astype(int), "in_dispute2": graph.in_dispute[j].astype(int)}
    return year, graph.pairs(i, j).assign(weight=(attention[i, j] + attention[j, i]) / 2, **disputes)
