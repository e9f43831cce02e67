"""A temporal graph network: attention over each year's ties, a memory per state, and a decoder for pairs.

A state that enters the system starts with an empty memory, and one that leaves takes its memory with it. No input was
estimated with hindsight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, silu

from westphalia.analytics.forecast.eve import HINDSIGHT, Eve, Onsets
from westphalia.analytics.forecast.models import OwnModel, Probabilities, recency, sampled
from westphalia.methods.torch_runs import device, seeded
from westphalia.states.snapshot import import_pyg

import_pyg()
from torch_geometric.nn import GATv2Conv  # noqa: E402

MEMORY = 3
"""Years that the network steps through for a prediction, the year itself included."""
RUNS = 2
"""Runs of so many years in a training step."""
WIDTH, HIDDEN = 16, 48
HALF_LIFE = 50
"""Years after which a year is drawn for training half as often."""
RATE, DECAY = 0.007, 1.0
EDGE_INPUTS = ["closeness", "defense", "history", "history_short"]
LOGGED = {
    **dict.fromkeys(("cinc", "military_spending", "militarization", "capability_ratio"), 1e-4),
    **dict.fromkeys(("quiet_months", "code_gap", "allies", "borders", "recent_opponents", "common_neighbours"), 1),
    "capital_distance": 100,
}
"""Skewed inputs, and what is added to each before its logarithm is taken."""
Scale = dict[str, list[float]]


@dataclass(frozen=True)
class Year:
    ccodes: NDArray[np.int64]
    states: Tensor
    pairs: Tensor
    ends: Tensor
    edges: Tensor
    edge_inputs: Tensor


class Network(nn.Module):
    def __init__(self, state_inputs: int, pair_inputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(state_inputs, WIDTH)
        self.attention = GATv2Conv(WIDTH, WIDTH // 2, heads=2, edge_dim=len(EDGE_INPUTS), add_self_loops=False)
        self.memory = nn.GRUCell(2 * WIDTH, WIDTH)
        self.decoder = nn.Sequential(nn.Linear(pair_inputs + 3 * WIDTH, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, 1))
        self.direct = nn.Linear(pair_inputs, 1, bias=False)
        nn.init.zeros_(self.direct.weight)

    def remember(self, years: Sequence[Year]) -> list[Tensor]:
        """(states, WIDTH) for each of these consecutive years."""
        sizes = [len(year.ccodes) for year in years]
        own = silu(self.own(torch.cat([year.states for year in years])))
        edges = torch.cat([year.edges + sum(sizes[:at]) for at, year in enumerate(years)], dim=1)
        around = silu(self.attention(own, edges, torch.cat([year.edge_inputs for year in years])))
        memory, known, vectors = own.new_zeros(0, WIDTH), pd.Index([]), []
        for year, inputs in zip(years, torch.cat([own, around], dim=1).split(sizes), strict=True):
            # A newcomer is at -1, which is the empty row.
            memory = self.memory(inputs, torch.cat([memory, own.new_zeros(1, WIDTH)])[known.get_indexer(year.ccodes)])
            known = pd.Index(year.ccodes)
            vectors.append(memory + inputs[:, :WIDTH])
        return vectors

    def forward(self, year: Year, vectors: Tensor, rows: NDArray[np.intp] | slice) -> Tensor:
        """Log odds, less those of the base rate."""
        one, other = (vectors.index_select(0, end) for end in year.ends[:, rows])
        pairs = year.pairs[rows]
        both = torch.cat([pairs, one + other, one * other, (one - other).abs()], dim=1)
        return (self.decoder(both) + self.direct(pairs)).squeeze(1)


@dataclass(eq=False)
class Temporal(OwnModel):
    steps: int
    seed: int

    def fit(self, years: Sequence[Eve], onsets: Sequence[Onsets]) -> None:
        rng = np.random.default_rng(self.seed)
        pairs = pd.concat(eve.pairs.iloc[sampled(eve, own, rng)[0]] for eve, own in zip(years, onsets, strict=True))
        rate = np.concatenate(onsets).mean()
        self.learned = {
            "states": _scale(pd.concat(eve.states for eve in years)),
            "pairs": _scale(pairs),
            "base": float(np.log(rate / (1 - rate))),
        }
        with seeded(self.seed):
            network = self._untrained()
            self._train(network, years, onsets, rng)
        self.learned["weights"] = {name: value.cpu() for name, value in network.state_dict().items()}

    def _train(
        self, network: Network, years: Sequence[Eve], onsets: Sequence[Onsets], rng: np.random.Generator
    ) -> None:
        tensors, chances = [self._tensors(eve) for eve in years], recency(years, HALF_LIFE)
        optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, max(self.steps, 30) + 1, pct_start=0.1)
        for lasts in rng.choice(len(years), (self.steps, RUNS), p=chances / chances.sum()):
            optimizer.zero_grad()
            for last in lasts:
                run, losses = range(max(last + 1 - MEMORY, 0), last + 1), []
                for at, vectors in zip(run, network.remember([tensors[at] for at in run]), strict=True):
                    rows, weights = sampled(years[at], onsets[at], rng)
                    logits = network(tensors[at], vectors, rows) + self.learned["base"]
                    labels = _tensor(onsets[at][rows])
                    losses.append(binary_cross_entropy_with_logits(logits, labels, _tensor(weights), reduction="sum"))
                torch.stack(losses).sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 100)
            optimizer.step()
            schedule.step()

    @torch.no_grad()
    def predict(self, year: Eve) -> Probabilities:
        run = [year]
        while len(run) < MEMORY and run[0].before:
            run.insert(0, run[0].before)
        with seeded(self.seed):
            tensors = [self._tensors(eve) for eve in run]
            logits = self._network(tensors[-1], self._network.remember(tensors)[-1], slice(None))
            return (logits.double() + self.learned["base"]).sigmoid().cpu().numpy()

    @cached_property
    def _network(self) -> Network:
        network = self._untrained()
        network.load_state_dict(self.learned["weights"])
        return network

    def _untrained(self) -> Network:
        return Network(len(self.learned["states"]), len(self.learned["pairs"])).to(device())

    def _tensors(self, eve: Eve) -> Year:
        ties = np.nan_to_num(eve.pairs[EDGE_INPUTS].to_numpy()) / [5, 1, 1, 1]
        tied = np.flatnonzero((ties[:, 0] > 0) | (ties[:, 2] > 0.05) | (ties[:, 1] * eve.pairs["major_power"] > 0))
        ends = torch.tensor(eve.ends, device=device())
        return Year(
            eve.states.index.to_numpy(),
            _scaled(eve.states, self.learned["states"]),
            _scaled(eve.pairs, self.learned["pairs"]),
            ends,
            torch.cat([ends[:, tied], ends[:, tied].flip(0)], dim=1),
            _tensor(np.tile(ties[tied], (2, 1))),
        )


def _logged(frame: pd.DataFrame, name: str) -> NDArray[np.float32]:
    values = frame[name].to_numpy()
    return np.log(values.clip(min=0) + LOGGED[name]) if name in LOGGED else values


def _scale(frame: pd.DataFrame) -> Scale:
    """The mean and deviation of each input that varies in the training years."""
    columns = {name: pd.Series(_logged(frame, name)) for name in frame if name not in HINDSIGHT}
    return {name: [float(own.mean()), float(own.std())] for name, own in columns.items() if own.std() > 1e-6}


def _scaled(frame: pd.DataFrame, scale: Scale) -> Tensor:
    """What is not known takes the mean. A rare flag is capped, at five deviations."""
    columns = [(_logged(frame, name) - mean) / deviation for name, (mean, deviation) in scale.items()]
    return _tensor(np.nan_to_num(np.reshape(columns, (-1, len(frame))).T).clip(-5, 5))


def _tensor(values: NDArray[np.generic]) -> Tensor:
    return torch.as_tensor(np.ascontiguousarray(values, np.float32), device=device())
