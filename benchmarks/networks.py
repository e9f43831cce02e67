"""The three graph networks: their time, memory and scores, and the batched Shapley values.

uv run python benchmarks/networks.py DOWNLOADS
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from measure import header, loaded, row, seconds, weigh
from torch_geometric.data import Data

import westphalia
from westphalia.analytics.graph_networks.saved import Saved
from westphalia.analytics.subgraphs import SubgraphOptions
from westphalia.methods.graph_networks.coalitions import LabelGame, Sets, Shapley
from westphalia.methods.graph_networks.labels import label_losses
from westphalia.methods.graph_networks.predictor import Predictor
from westphalia.methods.torch_runs import seeded
from westphalia.states.years import Years

YEAR, SETS = 2010, 8
COLD_WAR = (2, 200, 260, 365, 290, 265)


class OneAtATime:
    """As SubgraphX does it: the PyG network, run on each coalition's own graph."""

    def __init__(self, network: Predictor, graph: Data) -> None:
        self.network, self.data = network, network.scalers.scaled(graph)

    @torch.no_grad()
    def losses(self, coalitions: Sets) -> np.ndarray:
        losses = []
        for kept in torch.tensor(coalitions):
            logits = self.network.base_logit.repeat(len(kept), 1)
            if kept.any():
                logits[kept] = self.network(self.data.subgraph(kept))[0]
            losses.append(label_losses(logits, self.data.label).sum().item())
        return np.array(losses)


def shapley(home) -> tuple[float, float]:
    """The time to value the children of one node of the search, batched and not."""
    saved = Saved.from_bytes((home.path / "models/subgraphs.model").read_bytes(), "subgraphs", SubgraphOptions)
    network = saved.restore(Predictor(saved.scalers, len(saved.weights["classes.bias"]), label_classes=2))
    _, (graph,) = saved.graphs(home.history(saved.options.reads), Years(YEAR, YEAR))
    sets = np.random.default_rng(0).random((SETS, graph.num_nodes)) < 6 / graph.num_nodes
    games = LabelGame(network, graph), OneAtATime(network, graph)
    ours, plain = (
        Shapley.sampled(game, graph.num_nodes, saved.options.coalitions, np.random.default_rng(1)) for game in games
    )
    with seeded(0):
        np.testing.assert_allclose(ours(sets), plain(sets), atol=1e-3)
        # A copy has forgotten the coalitions that were evaluated.
        return seconds(lambda: replace(ours)(sets), 15), seconds(lambda: replace(plain)(sets), 5)


def main(downloads: Path) -> None:
    with loaded(downloads, "topology") as home, westphalia.connect(home.path) as graph:
        header()
        three = weigh([*home.program, "analyze", "classes", "latent", "subgraphs"], home.server)
        imported = weigh([sys.executable, "-c", "import torch_geometric"])
        row("`analyze classes latent subgraphs`", three.seconds, 180, "importing PyG", imported.seconds)
        row("Its peak memory, with the server", three.gigabytes, 4, "the same", imported.gigabytes, "GB")
        ours, plain = shapley(home)
        row(f"Shapley values of {SETS} subgraphs in {YEAR}", ours, plain / 10, "one coalition at a time", plain)
        blocs = graph.table("latent", "states").query("year == 1975 and ccode in @COLD_WAR")
        print("", *home.results(), blocs[["name", "bloc", "baseline_bloc"]], sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
