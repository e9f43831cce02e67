"""The recipe of the post on multi-feature country graphs, in PyG, as the baseline for `embeddings`.

Zeros count as gaps, each series has unit length, and a 64-wide GraphSAGE takes 4,000 steps of 0.0001 against one
fixed draw of negative edges.
"""

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.nn import GraphSAGE
from torch_geometric.utils import negative_sampling

from westphalia.methods.similarity.links import Split
from westphalia.methods.similarity.sage import unified_edges

EPOCHS = 4000


def features(history, countries, codes):
    measured = history.frame("MEASURED").query("value != 0")
    tables = (measured[measured["end_code"] == code].pivot_table("value", "start_iso3", "year") for code in codes)
    filled = (table.ffill(axis=1).bfill(axis=1).reindex(countries).fillna(0) for table in tables)
    return [normalize(table).astype(np.float32) for table in filled]


def _fit(layers, edges, negatives):
    torch.manual_seed(0)
    x, pairs = torch.from_numpy(np.concatenate(layers)), torch.cat([edges, negatives], dim=1)
    labels = (torch.arange(pairs.shape[1]) < edges.shape[1]).float()
    model = GraphSAGE(x.shape[1], 64, num_layers=2)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4)
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(_scores(model(x, edges), pairs), labels).backward()
        optimizer.step()
    return model(x, edges).detach()


def _scores(vectors, pairs):
    return (vectors.index_select(0, pairs[0]) * vectors.index_select(0, pairs[1])).sum(dim=1)


def fit_fairly(layers, split: Split):
    """(countries, 64) mean vectors, with the split's pairs hidden in both directions and every layer."""
    countries, rng = len(layers[0]), np.random.default_rng(0)
    edges = unified_edges(split.edges, countries, len(layers))
    negatives = rng.choice(split.non_edges, edges.shape[1]) + countries * rng.integers(
        len(layers), size=(edges.shape[1], 2)
    )
    return _fit(layers, edges, torch.from_numpy(negatives.T)).view(len(layers), countries, -1).mean(dim=0).numpy()


def fit_as_posted(layers, borders):
    """The layers' vectors, and the AUC on a tenth of the directed edges, most of whose reverses were trained on."""
    torch.manual_seed(0)
    countries = len(layers[0])
    edges = unified_edges(borders, countries, len(layers))
    edges = edges[:, torch.randperm(edges.shape[1])]
    negatives, held = negative_sampling(edges, countries * len(layers)), edges.shape[1] // 10
    vectors = _fit(layers, edges[:, held:], negatives[:, held:])
    scores = _scores(vectors, torch.cat([edges[:, :held], negatives[:, :held]], dim=1))
    return vectors.view(len(layers), countries, -1).numpy(), roc_auc_score(np.arange(2 * held) < held, scores)
