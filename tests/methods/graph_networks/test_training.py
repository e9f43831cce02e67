import torch
from torch_geometric.data import Batch, Data

from westphalia.methods.graph_networks.training import collate


def test_periods_are_joined_as_in_a_batch_of_pyg():
    periods = [
        Data(
            x=torch.arange(2.0 * units).view(units, 2),
            edge_index=torch.triu_indices(units, units),
            y=torch.tensor([units]),
        )
        for units in (3, 1, 4)
    ]
    joined, batch = collate(periods), Batch.from_data_list(periods)
    for name in ("x", "edge_index", "y", "batch"):
        assert joined[name].tolist() == batch[name].tolist()
