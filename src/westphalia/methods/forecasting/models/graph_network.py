"""A temporal graph network: attention over each period's ties, a memory per unit, and a decoder for pairs.

The attention is GATv2 (Brody, Alon and Yahav 2022), and the memory a GRU. A unit that enters starts with an empty
memory, and one that leaves takes its memory with it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.special import logit
from torch import Tensor, nn
from torch.nn import functional

from westphalia.methods.forecasting import FamilyName
from westphalia.methods.forecasting.features import Features, values_of
from westphalia.methods.forecasting.models import MEMORY, BuiltinModel, SamplingRates, recency, sampled, training_rates
from westphalia.methods.forecasting.models.starting import fit_start, start_of
from westphalia.methods.forecasting.target import Numbers, inverse_link
from westphalia.methods.scaling import Scaler
from westphalia.methods.torch_runs import device, seeded
from westphalia.network.conversions import import_pyg
from westphalia.network.snapshot import Places

import_pyg()
from torch_geometric.nn import GATv2Conv  # noqa: E402

RUNS = 2
"""Runs of `MEMORY` periods in a training step."""
ENOUGH_ROWS = 500
"""In each of those periods, of each kind that is sampled by itself."""
WIDTH, HIDDEN = 16, 48
LEARNING_RATE, WEIGHT_DECAY = 0.007, 1.0
LOSSES: dict[FamilyName, Callable[..., Tensor]] = {
    "binomial": functional.binary_cross_entropy_with_logits,
    "poisson": functional.poisson_nll_loss,
    "gaussian": functional.mse_loss,
}


@dataclass(frozen=True, kw_only=True)
class Tensors:
    """One period's features."""

    ids: pd.Index
    units: Tensor
    pairs: Tensor
    ends: Tensor
    edges: Tensor
    edge_inputs: Tensor
    directed: bool

    def only_rows(self, rows: Places) -> "Tensors":
        index = torch.as_tensor(rows, device=self.pairs.device)
        return replace(self, pairs=self.pairs.index_select(0, index), ends=self.ends.index_select(1, index))


class Layers(nn.Module):
    def __init__(self, example: Tensors) -> None:
        super().__init__()
        pair_inputs, edge_inputs = example.pairs.shape[1], example.edge_inputs.shape[1]
        self.own = nn.Linear(example.units.shape[1], WIDTH)
        self.attention = GATv2Conv(WIDTH, WIDTH // 2, heads=2, edge_dim=edge_inputs, add_self_loops=False)
        self.memory = nn.GRUCell(2 * WIDTH, WIDTH)
        self.decoder = nn.Sequential(nn.Linear(pair_inputs + 3 * WIDTH, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, 1))
        self.direct = nn.Linear(pair_inputs, 1, bias=False)
        nn.init.zeros_(self.direct.weight)

    def remember(self, periods: Sequence[Tensors]) -> list[Tensor]:
        """(units, WIDTH) for each of these consecutive periods."""
        sizes = [len(period.ids) for period in periods]
        alone = functional.silu(self.own(torch.cat([period.units for period in periods])))
        edges = torch.cat([period.edges + sum(sizes[:step]) for step, period in enumerate(periods)], dim=1)
        around = functional.silu(self.attention(alone, edges, torch.cat([period.edge_inputs for period in periods])))
        memory, remembered, vectors = alone.new_zeros(0, WIDTH), periods[0].ids[:0], []
        for period, inputs in zip(periods, torch.cat([alone, around], dim=1).split(sizes), strict=True):
            # A newcomer is at -1, which is the empty row.
            kept = torch.cat([memory, alone.new_zeros(1, WIDTH)])[remembered.get_indexer(period.ids)]
            memory, remembered = self.memory(inputs, kept), period.ids
            vectors.append(memory + inputs[:, :WIDTH])
        return vectors

    def forward(self, period: Tensors, vectors: Tensor) -> Tensor:
        """On the scale of the link, less the value that it starts from."""
        first, second = (vectors.index_select(0, end) for end in period.ends)
        if period.directed:
            both = [first, first * second, second]
        else:
            both = [first + second, first * second, (first - second).abs()]
        return (self.decoder(torch.cat([period.pairs, *both], dim=1)) + self.direct(period.pairs)).squeeze(1)


@dataclass(eq=False, kw_only=True)
class GraphNetwork(BuiltinModel):
    family: FamilyName
    inputs: tuple[str, ...]
    terms: tuple[str, ...]
    """Of the linear model that it starts from, if the outcome is an amount."""
    marked: tuple[str, ...]
    logged: Mapping[str, float]
    edges: Callable[[Features], tuple[Places, Numbers]] | None
    sampling_rates: SamplingRates
    steps: int
    seed: int
    uses_torch = True

    def fit(self, periods: Sequence[Features], outcomes: Sequence[Numbers]) -> None:
        rng, labelled = np.random.default_rng(self.seed), list(zip(periods, outcomes, strict=True))
        rates = [training_rates(*period, self.sampling_rates, ENOUGH_ROWS) for period in labelled]
        sample = (features.pairs.iloc[sampled(rate, rng)[0]] for features, rate in zip(periods, rates, strict=True))
        self.learned = fit_start(self.family, self.terms, periods, outcomes)
        self.learned |= {
            "units": self._scale(pd.concat(features.units for features in periods)),
            "pairs": self._scale(pd.concat(sample)),
            "base": float(logit(np.nanmean(np.hstack(outcomes)))) if self.family == "binomial" else 0.0,
            "spread": 1.0,
        }
        starts = [start_of(self.learned, features) + self.learned["base"] for features in periods]
        if self.family == "gaussian":
            errors = [observed - start for observed, start in zip(outcomes, starts, strict=True)]
            self.learned["spread"] = float(np.nanstd(np.hstack(errors))) or 1.0
            outcomes, starts = [error / self.learned["spread"] for error in errors], [0 * start for start in starts]
        with seeded(self.seed):
            layers = self._trained(periods, list(zip(outcomes, starts, rates, strict=True)), rng)
        self.learned["weights"] = {name: value.cpu() for name, value in layers.state_dict().items()}

    @torch.no_grad()
    def predict(self, period: Features) -> Numbers:
        run = [period]
        while len(run) < MEMORY and run[0].before:
            run.insert(0, run[0].before)
        with seeded(self.seed):
            tensors = [self._tensors(features, is_predicted=features is period) for features in run]
            layers = Layers(tensors[-1]).to(device())
            layers.load_state_dict(self.learned["weights"])
            scores = layers(tensors[-1], layers.remember(tensors)[-1]).double().cpu().numpy()
        start = start_of(self.learned, period) + self.learned["base"]
        return inverse_link(self.family, start + self.learned["spread"] * scores)

    def _trained(
        self, periods: Sequence[Features], targets: Sequence[tuple[Numbers, Numbers, Numbers]], rng: np.random.Generator
    ) -> Layers:
        """`targets` has each period's labels, starting values and sampling rates."""
        tensors, chances = [self._tensors(features) for features in periods], recency(periods)
        layers = Layers(tensors[0]).to(device())
        optimizer = torch.optim.AdamW(layers.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, max(self.steps, 30) + 1, pct_start=0.1)
        for lasts in rng.choice(len(periods), (self.steps, RUNS), p=chances / chances.sum()):
            optimizer.zero_grad()
            for last in lasts:
                run, losses = range(max(last + 1 - MEMORY, 0), last + 1), []
                for place, vectors in zip(run, layers.remember([tensors[place] for place in run]), strict=True):
                    labels, starts, rates = targets[place]
                    rows, weights = sampled(rates, rng)
                    scores = layers(tensors[place].only_rows(rows), vectors) + _tensor(starts[rows])
                    losses.append(
                        LOSSES[self.family](scores, _tensor(labels[rows]), reduction="none") @ _tensor(weights)
                    )
                torch.stack(losses).sum().backward()
            nn.utils.clip_grad_norm_(layers.parameters(), 100)
            optimizer.step()
            schedule.step()
        return layers

    def _tensors(self, features: Features, *, is_predicted: bool = True) -> Tensors:
        """A period that is only remembered needs no pairs."""
        rows, values = self.edges(features) if self.edges else (np.zeros(0, np.intp), np.zeros((0, 1)))
        ends = torch.tensor(features.ends, device=device())
        edges = ends[:, rows]
        if not features.directed:
            edges, values = torch.cat([edges, edges.flip(0)], dim=1), np.tile(values, (2, 1))
        return Tensors(
            ids=features.units.index,
            units=self._scaled(features.units, self.learned["units"]),
            pairs=self._scaled(features.pairs if is_predicted else features.pairs[:0], self.learned["pairs"]),
            ends=ends,
            edges=edges,
            edge_inputs=_tensor(values),
            directed=features.directed,
        )

    def _values(self, frame: pd.DataFrame, names: Sequence[str]) -> NDArray[np.float32]:
        values = values_of(frame, names)
        for column, name in enumerate(names):
            if name in self.logged:
                values[:, column] = np.log(values[:, column].clip(min=0) + self.logged[name])
        return values

    def _scale(self, frame: pd.DataFrame) -> dict[str, Any]:
        """The inputs that vary in the training periods, and their scaler."""
        names = [name for name in self.inputs if name in frame and frame[name].min() < frame[name].max()]
        scaler = Scaler.fit(self._values(frame, names))
        gaps = [has_gaps and name in self.marked for name, has_gaps in zip(names, scaler.gaps, strict=True)]
        return {"names": names, "scaler": vars(scaler) | {"gaps": gaps}}

    def _scaled(self, frame: pd.DataFrame, scale: Mapping[str, Any]) -> Tensor:
        if not scale["names"]:  # A layer needs an input.
            return _tensor(np.zeros((len(frame), 1)))
        return _tensor(Scaler(**scale["scaler"]).marked(self._values(frame, scale["names"])))


def _tensor(values: NDArray[np.generic]) -> Tensor:
    return torch.as_tensor(np.ascontiguousarray(values, np.float32), device=device())
