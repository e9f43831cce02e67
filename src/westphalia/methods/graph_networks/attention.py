"""The attention layer of all three networks: PyG's counterpart of the paper's EdgeGATConv."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATv2Conv
from torch_geometric.utils import scatter

HEADS = 2


class EdgeAttention(nn.Module):
    """In GATv2 an edge's inputs only steer the attention. Here they are part of its message too, as in the paper."""

    def __init__(self, width: int, edge_inputs: int) -> None:
        super().__init__()
        self.units = GATv2Conv(width, width // HEADS, HEADS, edge_dim=edge_inputs, add_self_loops=False)
        self.ties = nn.Linear(HEADS * edge_inputs, width, bias=False)

    def forward(self, units: Tensor, index: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """(units, width), and (edges, heads): the share of its attention that an edge's end gives to its start."""
        gathered, (_, weights) = self.units(units, index, inputs, return_attention_weights=True)
        ties = scatter((weights[:, :, None] * inputs[:, None]).flatten(1), index[1], dim_size=len(units))
        return gathered + self.ties(ties), weights

    def messages(self, units: Tensor, index: Tensor, inputs: Tensor) -> Tensor:
        """(edges, heads, width): what `forward` adds to an edge's end for each head, before attention weighs it."""
        of_ties = torch.einsum("ei,whi->ehw", inputs, self.ties.weight.unflatten(1, (HEADS, -1)))
        # Of the unit's own message, each head carries its part of the width.
        in_head = torch.eye(HEADS, device=units.device).repeat_interleave(self.units.out_channels, dim=1)
        return of_ties + self.units.lin_l(units)[index[0], None] * in_head
