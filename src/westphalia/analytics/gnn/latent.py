"""`latent`: an embedding of every state-year, its two principal components, and the blocs (section 5.3).

The scores come from fits without a tenth of all pairs of states, tied or not. Such a pair is hidden in both directions
and in every year: with a vector per state, a tie seen in 1974 would give away 1975.
"""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.gnn import FACTORS, LatentOptions, autoencoder, blocs, involvement
from westphalia.analytics.gnn.autoencoder import Autoencoder, encode
from westphalia.analytics.gnn.blocs import Blocs, Points
from westphalia.analytics.gnn.figures import of_latent as figures
from westphalia.analytics.gnn.graphs import YearGraph, disputes_under_way, training_graphs, year_graphs
from westphalia.analytics.gnn.saved import Saved
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.years import Years

HELD_OUT = 0.1
UNCONDITIONED, NEIGHBOURS = "unconditioned network", "common neighbours"
MEMBERSHIPS = [f"bloc{bloc}_probability" for bloc in range(1, schema.BLOCS + 1)]
Scores = dict[str, float | None]


def run(history: History, options: LatentOptions, seed: int) -> Result:
    described = history.by_year(FACTORS)
    graphs = training_graphs(history, options, described.index)
    years = [graph.year for graph in graphs]
    factors = scale(described.loc[years].to_numpy())
    ties, disputes = held_out(graphs, factors, options, seed)
    network = autoencoder.fit(graphs, factors, [np.zeros_like(graph.adjacency) for graph in graphs], options, seed)
    states, embedding = _encoded(network, graphs, factors)
    alignment = blocs.smoothed(history, states, options.alignment)
    found = Blocs.fit(embedding, alignment, options.alignment_weight, seed)
    pca = PCA(2, svd_solver="full").fit(embedding)
    more = {
        "ccodes": network.ccodes,
        "factors": factors.tolist(),
        "blocs": asdict(found),
        "centre": pca.mean_.tolist(),
        "axes": pca.components_.tolist(),
    }
    saved = Saved("latent", options, seed, years, network.scales, network.state_dict(), more)
    states = _placed(saved, graphs, states, embedding, alignment)
    of_blocs = {"stability": blocs.stability(states, "bloc")}
    about_blocs = f"A state keeps its bloc in {of_blocs['stability']:.1%} of years"
    if len(pd.DataFrame(alignment).dropna().drop_duplicates()) > schema.BLOCS and options.alignment:
        states["baseline_bloc"] = _by_alignment_alone(alignment, seed)
        both = states.dropna(subset="baseline_bloc")
        of_blocs["baseline_stability"] = blocs.stability(states, "baseline_bloc")
        of_blocs["adjusted_rand_index"] = adjusted_rand_score(both["bloc"], both["baseline_bloc"])
        about_blocs += f" ({of_blocs['baseline_stability']:.1%} with {' and '.join(options.alignment)} alone)"
    cohesion = blocs.cohesion(states, embedding)
    cohesion["disputes"] = cohesion["year"].map(dict(zip(years, disputes_under_way(history, years), strict=True)))
    on_states = states[["ccode", "year", "bloc"]].assign(
        bloc_imputed=states["bloc_imputed"] == 1,
        embedding=embedding.tolist(),
        latent=states[["latent_1", "latent_2"]].to_numpy().tolist(),
        bloc_probabilities=states[MEMBERSHIPS].to_numpy().tolist(),
    )
    on_years = cohesion.pivot(index="year", columns="bloc", values="cohesion").rename(columns="bloc{}_cohesion".format)
    scores = [(task, *each) for task, own in (("ties", ties), ("disputes", disputes)) for each in own.items()]
    unconditioned = (
        "" if ties[UNCONDITIONED] is None else f" Without the topological factors: {ties[UNCONDITIONED]:.3f}."
    )
    return Result(
        f"{len(states):,} state-years. {involvement.told('held-out pairs', ties, NEIGHBOURS)}{unconditioned} "
        f"{involvement.told('held-out dispute labels', disputes)} {about_blocs}.",
        {
            "ties_auc": ties,
            "disputes_auc": disputes,
            "blocs": of_blocs,
            "explained_variance": float(sum(pca.explained_variance_ratio_)),
        },
        [Table(schema.STATE_YEAR, on_states), Table(schema.YEAR, on_years.reset_index())],
        {"states": states, "cohesion": cohesion, "scores": pd.DataFrame(scores, columns=["task", "model", "auc"])},
        {
            "latent_densities": figures.latent_densities(states),
            "cohesion": figures.cohesion(cohesion),
            "memberships": figures.memberships(states),
            "blocs": figures.blocs(states),
        },
        Years(years[0], years[-1]),
        saved.to_bytes(),
    )


def apply(saved: Saved[LatentOptions], history: History, years: Years) -> pd.DataFrame:
    """A year outside the training years takes the topological factors of the nearest one, named in `factors_year`."""
    network = saved.restore(Autoencoder(saved.scales, saved.more["ccodes"], saved.options.dimensions))
    graphs = year_graphs(history, saved.options, years)
    nearest = {graph.year: int(np.abs(np.subtract(saved.years, graph.year)).argmin()) for graph in graphs}
    states, embedding = _encoded(network, graphs, np.array(saved.more["factors"])[list(nearest.values())])
    states = _placed(saved, graphs, states, embedding, blocs.smoothed(history, states, saved.options.alignment))
    states["factors_year"] = [saved.years[nearest[year]] for year in states["year"]]
    return saved.marked(states).join(pd.DataFrame(embedding).rename(columns=lambda at: f"embedding_{at + 1}"))


def held_out(graphs: Sequence[YearGraph], factors: Points, options: LatentOptions, seed: int) -> tuple[Scores, Scores]:
    """AUCs on the held-out pairs' ties, and on held-out dispute labels."""
    rng = np.random.default_rng(seed)
    hidden = hide_pairs(graphs, rng)
    shown = involvement.hide_labels([graph.without(mask) for graph, mask in zip(graphs, hidden, strict=True)], rng)
    encoded = {}
    for name, given in (("network", factors), (UNCONDITIONED, np.zeros_like(factors))):
        network = autoencoder.fit(shown, given, hidden, options, seed)
        encoded[name] = [encode(network, *year) for year in zip(shown, given, strict=True)]
    matrices = {name: [year.ties for year in years] for name, years in encoded.items()}
    matrices[NEIGHBOURS] = [graph.adjacency.astype(np.float32) @ graph.adjacency for graph in shown]

    def tested(years: Sequence[NDArray[np.generic]]) -> NDArray[np.generic]:
        return np.concatenate([matrix[np.triu(mask)] for matrix, mask in zip(years, hidden, strict=True)])

    truth = tested([graph.adjacency for graph in graphs])
    ties = {name: involvement.auc(truth, tested(years)) for name, years in matrices.items()}
    return ties, involvement.held_out_scores(graphs, shown, [year.in_dispute for year in encoded["network"]])


def hide_pairs(graphs: Sequence[YearGraph], rng: np.random.Generator) -> list[NDArray[np.bool_]]:
    ccodes = np.unique(np.concatenate([graph.ccodes for graph in graphs]))
    drawn = np.triu(rng.random((len(ccodes), len(ccodes))) < HELD_OUT, 1)
    places = (np.searchsorted(ccodes, graph.ccodes) for graph in graphs)
    return [(drawn | drawn.T)[np.ix_(at, at)] for at in places]


def _encoded(network: Autoencoder, graphs: Sequence[YearGraph], factors: Points) -> tuple[pd.DataFrame, Points]:
    encoded = [encode(network, *year) for year in zip(graphs, factors, strict=True)]
    states = [
        graph.states.assign(in_dispute=pd.array(graph.in_dispute, "Int64"), dispute_probability=each.in_dispute)
        for graph, each in zip(graphs, encoded, strict=True)
    ]
    return pd.concat(states, ignore_index=True), np.concatenate([each.embedding for each in encoded], dtype=np.float64)


def _placed(
    saved: Saved[LatentOptions], graphs: Sequence[YearGraph], states: pd.DataFrame, embedding: Points, alignment: Points
) -> pd.DataFrame:
    first, second = np.array(saved.more["axes"]) @ (embedding - saved.more["centre"]).T
    probabilities = Blocs(**saved.more["blocs"]).probabilities(embedding, blocs.with_neighbours(alignment, graphs))
    return states.assign(
        latent_1=first,
        latent_2=second,
        bloc=probabilities.argmax(axis=1) + 1,
        **dict(zip(MEMBERSHIPS, probabilities.T, strict=True)),
        bloc_imputed=np.isnan(alignment).any(axis=1).astype(int),
    )


def _by_alignment_alone(alignment: Points, seed: int) -> pd.Series:
    nothing = alignment[:, :0]
    nearest = Blocs.fit(nothing, alignment, 1, seed).probabilities(nothing, alignment).argmax(axis=1) + 1
    return pd.Series(nearest, dtype="Int64").mask(np.isnan(alignment).any(axis=1))
