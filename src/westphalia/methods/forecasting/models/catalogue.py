"""A design's models by name, and the variants that show what some of its inputs add."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import get_args

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.forecasting import PERSISTENCE, ModelName
from westphalia.methods.forecasting.design import Design
from westphalia.methods.forecasting.models import Model
from westphalia.methods.forecasting.models.boosted import Boosted
from westphalia.methods.forecasting.models.calibration import PlattScaling
from westphalia.methods.forecasting.models.ensemble import Ensemble
from westphalia.methods.forecasting.models.linear import Linear, Persistence
from westphalia.methods.forecasting.models.users import UsersModel, as_model

Forecaster = Model | Ensemble


@dataclass(frozen=True)
class ModelCatalogue:
    """It gives the same object for the same model and inputs, so that each is fitted once."""

    design: Design
    trees: int
    steps: int
    seed: int
    _members: dict[tuple[str, tuple[str, ...]], Model] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if min(self.trees, self.steps) < 1:
            raise WestphaliaError("`trees` and `steps` are each at least 1.")

    def builtin(self, name: str, *, with_tried: bool = False, without: Collection[str] = ()) -> Forecaster:
        if name not in {*get_args(ModelName), self.design.target.baseline}:
            raise unknown("model", name, get_args(ModelName))
        inputs = [name for name in self._inputs(with_tried=with_tried) if name not in without]
        if name != "ensemble":
            return self._member(name, inputs)
        members = self._member("boosted", inputs), self._member("gnn", inputs)
        return Ensemble(members, PlattScaling() if self.design.target.is_binary else None)

    def users(self, name: str, given: object, *, with_tried: bool = False) -> Model:
        is_binary = self.design.target.is_binary
        left_out = {variable.name for variable in self.design.variables} - {*self._inputs(with_tried=with_tried)}
        model = as_model(name, given, is_binary=is_binary)
        return UsersModel(name=name, model=model, is_binary=is_binary, left_out=left_out)

    def ablations(self, model: str) -> dict[str, Forecaster]:
        """The model without each group of inputs that it has some of, by the variant's name."""
        defaults, inputs = self.design.defaults, set(self._inputs(with_tried=False))
        groups = {"network inputs": defaults.from_third_units} if model == "boosted" else {}
        groups["hindsight"] = (*defaults.hindsight, *(added.name for added in self.design.added if added.hindsight))
        return {
            f"{model} without {group}": self.builtin(model, without=names)
            for group, names in groups.items()
            if set() < inputs.intersection(names) < inputs
        }

    def _inputs(self, *, with_tried: bool) -> list[str]:
        return [variable.name for variable in (*self.design.inputs, *(self.design.tried if with_tried else ()))]

    def _member(self, name: str, inputs: Sequence[str]) -> Model:
        hindsight = self.design.defaults.hindsight
        used = tuple(column for column in inputs if name != "gnn" or column not in hindsight)
        if (name, used) not in self._members:
            self._members[name, used] = self._new(name, used)
        return self._members[name, used]

    def _new(self, name: str, inputs: tuple[str, ...]) -> Model:
        defaults, family = self.design.defaults, self.design.target.family
        added = [variable.name for variable in (*self.design.added, *self.design.tried)]
        wanted = dict.fromkeys((*defaults.terms, *self.design.named_defaults, *added))
        terms = tuple(term for term in wanted if term in inputs)
        if name == PERSISTENCE:
            return Linear(family=family, inputs=(defaults.last,), window=defaults.window)
        if name == "history" and family != "binomial":
            return Persistence(defaults.naive)
        if name in {"history", "logit"}:
            return Linear(family=family, inputs=terms if name == "logit" else (defaults.naive,), window=defaults.window)
        rates = defaults.sampling_rates
        if name == "boosted":
            return Boosted(
                family=family, inputs=inputs, terms=terms, sampling_rates=rates, trees=self.trees, seed=self.seed
            )
        from westphalia.methods.forecasting.models.graph_network import GraphNetwork  # PyTorch takes seconds to import.

        return GraphNetwork(
            family=family,
            inputs=inputs,
            terms=terms,
            marked=(*defaults.marked, *added),
            logged=defaults.logged,
            edges=defaults.edges if self.design.uses_defaults else None,
            sampling_rates=rates,
            steps=self.steps,
            seed=self.seed,
        )
