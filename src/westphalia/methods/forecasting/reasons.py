"""Why a pair's forecast is high, in plain words.

A theme's weight is how far the forecast falls when every pair is given the period's median of the theme's inputs. That
holds for any model. It says what the model leans on, not what causes the outcome.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from westphalia.methods.forecasting.design import Design
from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.models import MEMORY
from westphalia.methods.forecasting.models.catalogue import Forecaster
from westphalia.methods.forecasting.target import Numbers, link
from westphalia.network.variable import Variable

MOST = 3
SMALLEST_WEIGHT = np.log(1.25)
"""Of the log odds or the log count. For any other amount, it is in standard deviations of the forecasts."""


def reasons(
    design: Design, model: Forecaster, features: Features, predicted: Numbers, names: NDArray[np.object_]
) -> list[list[str]]:
    """For each pair, the weightiest first. `names` are the units'."""
    themes: list[tuple[list[Variable], Sequence[str]]] = []
    if design.uses_defaults:
        inputs = _by_theme(design.defaults.variables)
        facts = design.defaults.facts(features, names)
        themes += [(inputs[theme], words) for theme, words in facts.items() if theme in inputs]
    for variables in _by_theme(design.added).values():
        values = zip(*(_values_in_words(variable, features) for variable in variables), strict=True)
        themes.append((variables, [", ".join(filter(None, words)) for words in values]))
    family, weights = design.target.family, []
    for variables, _ in themes:
        levelled = model.predict(features.at_median([variable.name for variable in variables], MEMORY))
        weights.append(link(family, predicted) - link(family, levelled))
    smallest = SMALLEST_WEIGHT * (predicted.std() if family == "gaussian" else 1)
    return [
        [words for theme in np.argsort(-weight) if weight[theme] > smallest and (words := themes[theme][1][row])][:MOST]
        for row, weight in enumerate(np.transpose(weights))
    ]


def _by_theme(variables: Sequence[Variable]) -> dict[str, list[Variable]]:
    themes = defaultdict(list)
    for variable in variables:
        themes[variable.theme or variable.name].append(variable)
    return themes


def _values_in_words(variable: Variable, features: Features) -> list[str]:
    """A missing value is no fact to state."""
    name = variable.name
    if variable.level == "unit":
        first, second = features.units[name].to_numpy()[features.ends]
        pairs = zip(first, second, strict=True)
        return ["" if np.isnan(one + other) else f"{name} {one:.3g} and {other:.3g}" for one, other in pairs]
    values = features.pairs[name].to_numpy()
    if variable.kind == "flag":
        return np.select([values == 1, values == 0], [name, f"not {name}"], "").tolist()
    return ["" if np.isnan(value) else f"{name} {value:.3g}" for value in values]
