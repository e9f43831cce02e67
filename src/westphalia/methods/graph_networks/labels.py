"""The label of the units: its classes, keeping it out of the inputs, and scoring a network on a held-out fifth."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.result import against
from westphalia.network.as_of import PERIOD_BEFORE, as_of
from westphalia.network.catalogue import Name
from westphalia.network.panel import typed
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.transforms import decayed
from westphalia.network.variable import Combination, Constant, Values, Variable, combined

HELD_OUT = 0.2
MOST_CLASSES = 100
RECORD_HALF_LIFE = 5
"""Periods."""
NETWORK = "network"
Scores = dict[str, float | None]
"""AUCs by model. They are None where the held-out rows are all of one class."""


@dataclass(frozen=True)
class Label:
    variable: Variable
    classes: tuple[float, ...]
    """Its distinct values, ascending."""

    @classmethod
    def named(cls, network: TemporalNetwork, name: Name) -> Self:
        variable = network.variables.find(name, "unit")
        values = np.unique(np.concatenate([snapshot[variable] for snapshot in network]))
        classes = values[~np.isnan(values)]
        if (classes % 1).any() or len(classes) > MOST_CLASSES:
            raise WestphaliaError(
                f"A label is a flag, a category or whole numbers, with at most {MOST_CLASSES} classes, and "
                f"{variable.name} is not. Cut it into classes first."
            )
        if len(classes) < 2:
            raise WestphaliaError(f"The label {variable.name} has fewer than two values in {network.span()}.")
        return cls(variable, tuple(classes.tolist()))

    @property
    def column(self) -> str:
        """Its name in a table, unless the table needs that for something else."""
        name = self.variable.name
        return "label" if name in {"name", "bloc", "embedding", "latent_1", "latent_2", "bloc_imputed"} else name

    def places(self, snapshot: Snapshot) -> Values:
        """(units,): each one's place in `classes`, or NaN."""
        values = snapshot[self.variable]
        return np.where(np.isnan(values), np.nan, np.searchsorted(self.classes, values))

    def shown(self, places: NDArray[Any]) -> Any:
        """Places in `classes` as a table's column: a category's labels, or whole numbers."""
        values = np.append(self.classes, np.nan)[np.nan_to_num(places, nan=-1).astype(int)]
        return typed(values, self.variable) if self.variable.kind == "category" else pd.array(values, "Int64")

    def is_behind(self, variable: Variable) -> bool:
        """The variable is the label, or is made from its values in the same period."""
        is_made_from = any((part.name, part.level) == (self.variable.name, "unit") for part in variable.ingredients)
        return is_made_from and (variable.role != "known" or self.variable.role == "known")

    def kept_out_of(self, variable: Variable) -> Variable:
        """An input that rests on the label becomes an outcome, which is taken from the period before."""
        if not self.is_behind(variable):
            return variable
        if all(isinstance(part.values, Constant | Combination) for part in self.variable.ingredients):
            raise WestphaliaError(
                f"The label {self.variable.name} never changes, so the input {variable.name} would give it away."
            )
        return replace(variable, role="outcome")


def class_logits(logits: Tensor) -> Tensor:
    """A network gives a logit for each class but the first, whose own is 0. For a flag that is one logit."""
    return pad(logits, (1, 0))


def label_losses(logits: Tensor, labels: Tensor) -> Tensor:
    """(units,) log losses from (units, classes − 1) logits. A missing label loses nothing."""
    return cross_entropy(class_logits(logits), labels.nan_to_num(-1).long(), ignore_index=-1, reduction="none")


def hide_labels(graphs: Sequence[Data], rng: np.random.Generator) -> list[Data]:
    hidden = [torch.tensor(rng.random(graph.num_nodes) < HELD_OUT) for graph in graphs]
    return [
        copy.copy(graph).update({"label": graph.label.masked_fill(mask, np.nan)})
        for graph, mask in zip(graphs, hidden, strict=True)
    ]


def auc(truth: NDArray[Any], scores: NDArray[Any]) -> float | None:
    """None where the rows are all of one kind."""
    return float(roc_auc_score(truth, scores)) if len(np.unique(truth)) == 2 else None


def held_out_scores(
    network: TemporalNetwork, label: Label, shown: Sequence[Data], probabilities: Sequence[NDArray[np.float32]]
) -> Scores:
    """The mean over the classes of each one's AUC against the rest, on the labels that `shown` lacks.

    The baseline is the class's share of the unit's earlier periods, the last few counting the most.
    """
    tallies = [
        decayed(combined("in_class", "", lambda values, value=value: values == value, label.variable), RECORD_HALF_LIFE)
        for value in label.classes
    ]
    of_periods = [
        (label.places(snapshot), np.column_stack([as_of(snapshot, tally, PERIOD_BEFORE) for tally in tallies]))
        for snapshot in (network.snapshot(graph.position) for graph in shown)
    ]
    truth, counts = (np.concatenate(parts) for parts in zip(*of_periods, strict=True))
    in_class = truth[:, None] == np.arange(len(label.classes))
    totals = counts.sum(axis=1, keepdims=True)
    record = np.where(totals > 0, counts / np.where(totals > 0, totals, 1), in_class.sum(axis=0) / in_class.sum())
    tested = ~np.isnan(truth) & torch.cat([graph.label for graph in shown]).isnan().numpy()

    def mean_auc(scores: NDArray[Any]) -> float | None:
        by_class = [auc(*columns) for columns in zip(in_class[tested].T, scores[tested].T, strict=True)]
        defined = [score for score in by_class if score is not None]
        return float(np.mean(defined)) if defined else None

    baseline = f"the {network.keys.unit_noun}'s own record"
    return {NETWORK: mean_auc(np.concatenate(probabilities)), baseline: mean_auc(record)}


def auc_sentence(what: str, scores: Scores) -> str:
    """The network's score beside the baseline, which comes last in `scores`."""
    baseline = list(scores)[-1]
    ours, naive = scores[NETWORK], scores[baseline]
    if ours is None or naive is None:
        return f"There are too few {what} to score."
    return f"On {what} the AUC is {ours:.3f}, {against(ours, naive, baseline)}."
