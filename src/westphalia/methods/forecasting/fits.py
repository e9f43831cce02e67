"""Fits up to a cut-off, each made once. This is the one place that decides which outcomes a model sees.

Periods are positions in the network's timeline.
"""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting.design import Design
from westphalia.methods.forecasting.features import features_of
from westphalia.methods.forecasting.models import BuiltinModel, Model
from westphalia.methods.forecasting.models.catalogue import Forecaster
from westphalia.methods.forecasting.models.ensemble import HELD_OUT, Ensemble
from westphalia.methods.forecasting.models.linear import varies
from westphalia.methods.forecasting.target import Numbers
from westphalia.methods.limits import check_size
from westphalia.methods.parallel import parallel_map_with
from westphalia.methods.rolling_origin import Origin
from westphalia.network.as_of import settled_by

Piece = tuple[BuiltinModel, int, set[int]]
"""A model, its cut-off, and the periods that it is to predict."""


class Fits:
    """A design's features and outcomes, with the fits and predictions that have been made of them so far."""

    def __init__(self, design: Design, last: int) -> None:
        """For the periods from the first that is chosen and has outcomes to look back on, up to `last`."""
        self.design, self._last, network = design, last, design.target.network
        positions = range(max(network.positions.start, design.target.observed.start + design.horizon), last + 1)
        check_size("forecast", network, positions)
        self._has_delay = any(part.delay for part in design.target.outcome.ingredients)
        self._outcomes: dict[tuple[int, int | None], Numbers] = {}
        self._fitted: dict[tuple[Forecaster, int], Forecaster] = {}
        self._predicted: dict[tuple[Model, int, int], Numbers] = {}
        self.earlier_cutoffs: dict[int, int] = {}
        """By cut-off: that of a fit which is made in any case, and on whose predictions an ensemble is to be tuned."""
        self.features = {}
        for features in features_of(network, design.variables, design.lags, positions):
            self.features[features.position] = features
            self.outcomes(features.position)  # While the period's snapshot is at hand.

    def __reduce__(self) -> tuple[type["Fits"], tuple[object, ...]]:
        """A worker builds the features again, which is quicker than sending them."""
        return Fits, (self.design, self._last)

    def outcomes(self, position: int, cutoff: int | None = None) -> Numbers:
        """(pairs,): as they were known at the cut-off, or as they are today; NaN where they are not."""
        cutoff = cutoff if self._has_delay else None
        if (position, cutoff) not in self._outcomes:
            snapshot, outcome = self.design.target.network.snapshot(position), self.design.target.outcome
            values = snapshot[outcome] if cutoff is None else settled_by(snapshot, outcome, cutoff)
            self._outcomes[position, cutoff] = values[*self.features[position].ends].astype(np.float64)
        return self._outcomes[position, cutoff]

    def training(self, cutoff: int) -> dict[int, Numbers]:
        """The outcomes of the periods that have any. There are none if the outcome has not yet varied."""
        outcomes = {position: self.outcomes(position, cutoff) for position in self.features if position <= cutoff}
        outcomes = {position: values for position, values in outcomes.items() if not np.isnan(values).all()}
        return outcomes if varies(list(outcomes.values())) else {}

    def require_training(self, cutoff: int) -> dict[int, Numbers]:
        if outcomes := self.training(cutoff):
            return outcomes
        target, network = self.design.target, self.design.target.network
        noun, start = network.keys.period_noun, network.label(network.positions.start)
        lacking = f"no {target.event_noun} to learn from" if target.is_binary else "nothing to learn from"
        raise WestphaliaError(
            f"Up to {network.label(cutoff)} there is {lacking}: training starts in {start} at the earliest, and needs "
            f"a {noun} in which {target.outcome.name} varies and has a past. Choose later {noun}s."
        )

    def fitted(self, model: Forecaster, cutoff: int) -> Forecaster:
        if (model, cutoff) not in self._fitted:
            fitted = self._tuned(model, cutoff) if isinstance(model, Ensemble) else self._fit(model, cutoff)
            self._fitted[model, cutoff] = fitted
        return self._fitted[model, cutoff]

    def predicted(self, model: Forecaster, cutoff: int, positions: Iterable[int]) -> Numbers:
        """The rows of these periods, one after another."""
        positions = [position for position in positions if position in self.features]
        fitted = self.fitted(model, cutoff)
        if isinstance(model, Ensemble):
            return cast(Ensemble, fitted).pooled([self.predicted(part, cutoff, positions) for part in model.members])
        for position in positions:
            if (model, cutoff, position) not in self._predicted:
                self._predicted[model, cutoff, position] = fitted.predict(self.features[position])
        return np.concatenate([np.zeros(0), *(self._predicted[model, cutoff, position] for position in positions)])

    def prepare(self, work: Iterable[tuple[Forecaster, Origin]]) -> None:
        """Do this ahead for built-in models, a piece per fit. Torch's seed is global, so its models share a lane."""
        pieces: dict[tuple[Model, int], Piece] = {}
        for whole, origin in work:
            for model, cutoff, positions in self._by_member(whole, origin):
                if isinstance(model, BuiltinModel) and (model, cutoff) not in self._fitted:
                    pieces.setdefault((model, cutoff), (model, cutoff, set()))[2].update(positions)
        longest_first = sorted(pieces.values(), key=lambda piece: not piece[0].uses_torch)
        done = parallel_map_with(Fits._piece, self, longest_first, lambda piece: piece[0].uses_torch or piece[0])
        for (model, cutoff, _), (fitted, predicted) in zip(longest_first, done, strict=True):
            self._fitted[model, cutoff] = fitted
            self._predicted |= {(model, cutoff, position): values for position, values in predicted.items()}

    def tested(
        self, models: Mapping[str, Forecaster], origins: Sequence[Origin]
    ) -> tuple[pd.DataFrame, dict[str, Numbers], int]:
        """The test rows whose outcome is known, each model's predictions of them, and the number of the others.

        The rows have the keys, the outcome, and the flags of the subgroups.
        """
        self.prepare((model, origin) for model in models.values() for origin in origins)
        target, frames = self.design.target, []
        for position in (position for origin in origins for position in origin.predicted if position in self.features):
            features = self.features[position]
            flags = {group.column: group.flag(features).astype(np.int64) for group in self.design.defaults.subgroups}
            frames.append(features.keys.assign(**{target.column: self.outcomes(position)}, **flags))
        rows = pd.concat(frames or [pd.DataFrame({target.column: []})], ignore_index=True)
        is_known = rows[target.column].notna().to_numpy()
        if not is_known.any():
            raise WestphaliaError(f"{target.outcome.name} has no value in any row that would be tested.")
        predicted = {
            name: np.hstack([self.predicted(model, origin.cutoff, origin.predicted) for origin in origins])[is_known]
            for name, model in models.items()
        }
        rows = rows[is_known].astype({target.column: np.float64 if target.outcome.kind == "float" else np.int64})
        return rows.reset_index(drop=True), predicted, int((~is_known).sum())

    def _by_member(self, model: Forecaster, origin: Origin) -> list[tuple[Model, int, Iterable[int]]]:
        """An ensemble's work is its members' fits, and their earlier ones to learn its weights from."""
        self.require_training(origin.cutoff)
        if not isinstance(model, Ensemble):
            return [(model, origin.cutoff, origin.predicted)]
        early, held_out = self._held_out(model, origin.cutoff)
        fits = [(origin.cutoff, origin.predicted), *([(early, held_out)] if held_out else [])]
        return [(member, cutoff, positions) for member in model.members for cutoff, positions in fits]

    def _piece(self, piece: Piece) -> tuple[Model, dict[int, Numbers]]:
        model, cutoff, positions = piece
        fitted = self._fit(model, cutoff)
        return fitted, {position: fitted.predict(self.features[position]) for position in positions & {*self.features}}

    def _fit(self, model: Model, cutoff: int) -> Model:
        outcomes, fitted = self.require_training(cutoff), copy.deepcopy(model)
        fitted.fit([self.features[position] for position in outcomes], list(outcomes.values()))
        return fitted

    def _tuned(self, model: Ensemble, cutoff: int) -> Ensemble:
        members = tuple(cast(Model, self.fitted(member, cutoff)) for member in model.members)
        early, held_out = self._held_out(model, cutoff)
        ensemble = Ensemble(members, model.scaling)
        if not held_out:
            return ensemble
        predictions = [self.predicted(member, early, held_out) for member in model.members]
        return ensemble.tuned(predictions, np.hstack([self.outcomes(position, cutoff) for position in held_out]))

    def _held_out(self, model: Ensemble, cutoff: int) -> tuple[int, list[int]]:
        """An earlier cut-off, and the periods that it could have forecast, to tune on. There may be none."""
        positions, skipped = list(self.require_training(cutoff)), self.design.horizon - 1
        first_label = self.design.target.network.label(0)
        offset = first_label if isinstance(first_label, int) else 0  # So that years are rounded to decades.
        round_ten = (cutoff + offset - HELD_OUT - skipped) // 10 * 10 - offset
        early = max(round_ten, cutoff - len(positions) // 3 - skipped)
        early = self.earlier_cutoffs.get(cutoff, early)
        if model.scaling is None or not self.training(early):
            return early, []
        return early, [position for position in positions if position > early + skipped]
