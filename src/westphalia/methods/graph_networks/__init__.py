"""Graph networks on each period's ties, conditioned on topology: `classes`, `latent` and `subgraphs`.

They adapt section 5 of Arfi (2025), doi:10.1017/pan.2025.10019. The paper leaves its edge inputs open, and stacks a
hundred attention layers on what appears to be the complete graph. Ours are one or two layers deep, on a sparse graph of
ties. Each model's module lists its other departures.
"""

import warnings

FACTORS = tuple(f"h{dimension}_pc{number}" for dimension in range(3) for number in (1, 2))
"""The principal components of `topology`."""
FEWEST_PERIODS = 4
"""With fewer, there is too little to find classes or components in."""

# Importing PyG warns of its own use of TorchScript, which no caller can mend.
warnings.filterwarnings("ignore", ".*torch.jit.script", FutureWarning)
