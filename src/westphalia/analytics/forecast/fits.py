"""Fits up to a cut-off, each made once. This is the one place that decides which onsets a model sees."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from westphalia.analytics.forecast import ForecastOptions
from westphalia.analytics.forecast.eve import eves, onsets_in
from westphalia.analytics.forecast.horizon import Horizon
from westphalia.analytics.forecast.lineup import Contender
from westphalia.analytics.forecast.models import Model, OwnModel, Probabilities
from westphalia.analytics.forecast.models.ensemble import HELD_OUT, Ensemble
from westphalia.analytics.forecast.models.temporal import Temporal
from westphalia.errors import WestphaliaError
from westphalia.methods.parallel import parallel_map_with
from westphalia.states.history import History

Work = tuple[Contender, int, Iterable[int]]
"""A model, its cut-off, and the years that it is to predict."""
Piece = tuple[Model, int, set[int]]


class Fits:
    def __init__(self, history: History, options: ForecastOptions, known: int, last: int, horizon: Horizon) -> None:
        """For years up to `last`. No onset after `known` is read."""
        self.horizon, every = horizon, eves(history, last, horizon, options.half_life)
        self.years = {eve.year: eve for eve in every if len(eve.pairs)}
        self.onsets = {year: onsets_in(history, eve) for year, eve in self.years.items() if year <= known}
        self._arguments = replace(history, _derived={}), options, known, last, horizon
        self._first = options.first_year or 0
        self._fitted: dict[tuple[int, int], Contender] = {}
        self._predicted: dict[tuple[int, int, int], Probabilities] = {}

    def learnable(self, through: int) -> bool:
        return any(own.any() for year, own in self.onsets.items() if self._first <= year <= through)

    def training_years(self, through: int) -> list[int]:
        if not self.learnable(through):
            since = f" and from `first_year`, {self._first}," if self._first else ""
            raise WestphaliaError(f"Up to {through}{since} there is no onset to learn from. Choose later years.")
        return [year for year in self.onsets if self._first <= year <= through]

    def fitted(self, model: Contender, through: int) -> Contender:
        if (id(model), through) not in self._fitted:
            fit = self._calibrated(model, through) if isinstance(model, Ensemble) else self._fit(model, through)
            self._fitted[id(model), through] = fit
        return self._fitted[id(model), through]

    def predicted(self, model: Contender, through: int, years: Iterable[int]) -> Probabilities:
        """The rows of these years, one after another."""
        years, fitted = list(years), self.fitted(model, through)
        if isinstance(model, Ensemble) and isinstance(fitted, Ensemble):
            return replace(model, line=fitted.line).pooled(lambda member: self.predicted(member, through, years))
        for year in years:
            if (id(model), through, year) not in self._predicted:
                eve = self.years[year]
                self._predicted[id(model), through, year] = _checked(fitted.predict(eve), len(eve.pairs), model)
        return np.concatenate([np.zeros(0), *(self._predicted[id(model), through, year] for year in years)])

    def prepare(self, work: Iterable[Work]) -> None:
        """Do this ahead for our own models, a piece per fit. Torch's seed is global, so networks share a lane."""
        pieces: dict[tuple[int, int], Piece] = {}
        for model, through, years in chain.from_iterable(self._by_member(*each) for each in work):
            if isinstance(model, OwnModel) and (id(model), through) not in self._fitted:
                pieces.setdefault((id(model), through), (model, through, set()))[2].update(years)
        done = parallel_map_with(Fits._piece, self, pieces.values(), lambda piece: isinstance(piece[0], Temporal))
        for key, (fitted, predicted) in zip(pieces, done, strict=True):
            self._fitted[key] = fitted
            self._predicted |= {(*key, year): probabilities for year, probabilities in predicted.items()}

    def __reduce__(self) -> tuple[type["Fits"], tuple[object, ...]]:
        """A worker builds the inputs again, which is quicker than sending them."""
        return Fits, self._arguments

    def _by_member(self, model: Contender, through: int, years: Iterable[int]) -> list[Work]:
        """An ensemble's work is its members' fits, and their earlier ones to calibrate on."""
        if not isinstance(model, Ensemble):
            return [(model, through, years)]
        early, held_out = self._split(through)
        fits = [(through, years), (early, held_out)] if held_out else [(through, years)]
        return [(member, *fit) for member in model.members for fit in fits]

    def _piece(self, piece: Piece) -> tuple[Model, dict[int, Probabilities]]:
        model, through, years = piece
        fitted = self._fit(model, through)
        return fitted, {year: fitted.predict(self.years[year]) for year in years}

    def _fit(self, model: Model, through: int) -> Model:
        years, fitted = self.training_years(through), copy.deepcopy(model)
        fitted.fit([self.years[year] for year in years], [self.onsets[year].copy() for year in years])
        return fitted

    def _calibrated(self, model: Ensemble, through: int) -> Ensemble:
        early, held_out = self._split(through)
        members = tuple(self._member(member, through) for member in model.members)
        if not held_out:
            return Ensemble(members)
        onsets = [self.onsets[year] for year in held_out]
        return Ensemble(members, model.line_for(lambda member: self.predicted(member, early, held_out), onsets))

    def _member(self, model: Model, through: int) -> Model:
        fitted = self.fitted(model, through)
        assert not isinstance(fitted, Ensemble)
        return fitted

    def _split(self, through: int) -> tuple[int, list[int]]:
        """An earlier cut-off, and the years that it could have forecast, to calibrate on. There may be none."""
        years, skipped = self.training_years(through), self.horizon.disputes - 1
        early = max((through - HELD_OUT - skipped) // 10 * 10, through - len(years) // 3 - skipped)
        return early, [year for year in years if year > early + skipped] if self.learnable(early) else []


def _checked(given: object, rows: int, model: object) -> Probabilities:
    probabilities = np.array(given, dtype=np.float64)
    if probabilities.shape != (rows,) or not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise WestphaliaError(f"{type(model).__name__}.predict has to give {rows:,} probabilities, each from 0 to 1.")
    return probabilities
