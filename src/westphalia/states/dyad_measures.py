"""Measures of a pair that are more than one tie's attribute. Each gives a (states, states) matrix for a year."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from westphalia import schema
from westphalia.states.history import History
from westphalia.states.series import series_matrix
from westphalia.states.system import Matrix, System
from westphalia.states.ties import contiguity, under_way

Measure = Callable[[System], Matrix]
HALF_LIFE = 5
"""Years after which a past year of dispute counts half."""
EARTH_RADIUS_KM = 6371.0088


def peace_years(power: int) -> Measure:
    return lambda system: system.history.derive(_peace_years)[system.year].astype(np.float64) ** power


def _peace_years(history: History) -> dict[int, Matrix]:
    """By year, each pair's dyad-years since its last dispute. Years outside the system are skipped."""
    clock = np.zeros((len(history.ccodes),) * 2, dtype=np.float32)
    years: dict[int, Matrix] = {}
    for year in history.years:
        system = System(history, year)
        block = np.ix_(system.places, system.places)
        ongoing, counted = under_way(system), clock[block]
        years[year] = counted + system.blank("dyadic_disputes")
        clock[block] = np.where(system.dyads, (counted + 1) * (ongoing == 0), counted)
    return years


def past_disputes(system: System) -> Matrix:
    return np.log1p(system.history.derive(_past_disputes)[system.year].astype(np.float64))


def _past_disputes(history: History) -> dict[int, Matrix]:
    """By year, each pair's earlier years in dispute, decayed. It is known until the year after the data end."""
    decayed = np.zeros((len(history.ccodes),) * 2)
    years: dict[int, Matrix] = {}
    for year in history.years:
        system = System(history, year)
        block = np.ix_(system.places, system.places)
        known = history.covers("dyadic_disputes", year) or history.covers("dyadic_disputes", year - 1)
        years[year] = decayed[block] if known else system.blank("dyadic_disputes")
        decayed *= 0.5 ** (1 / HALF_LIFE)
        decayed[block] += (under_way(system) == 1) & system.dyads
    return years


def relevant(system: System) -> Matrix:
    """Contiguous, or with a major power. After the contiguity data end, their last year stands in."""
    covered = system.history.coverage.get("contiguity")
    contiguous = system.derive(contiguity)["contiguity"]
    if covered and system.year > covered.last:
        then = System(system.history, covered.last)
        contiguous = system.borrow(then, then.derive(contiguity)["contiguity"])
    return np.where(either_major(system) == 1, 1, np.sign(contiguous))


def either_major(system: System) -> Matrix:
    major = system.numbers("major")
    return np.maximum.outer(major, major)


def side(name: str, which: int) -> Measure:
    def measure(system: System) -> Matrix:
        values = system.numbers(name)
        return np.broadcast_to(values[:, None] if which == 1 else values, (len(system),) * 2)

    return measure


def weak_link(name: str, per: str | None = None) -> Measure:
    """The lower of the two states' values, and missing if either is."""

    def measure(system: System) -> Matrix:
        values = _ratio(system.numbers(name), system.numbers(per)) if per else system.numbers(name)
        return np.minimum.outer(values, values)

    return measure


def extreme(one_way: Measure, pick: np.ufunc) -> Measure:
    return lambda system: pick(matrix := one_way(system), matrix.T)


def capability_ratio(system: System) -> Matrix:
    cinc = system.numbers("cinc")
    return _ratio(np.minimum.outer(cinc, cinc), np.maximum.outer(cinc, cinc))


def ideal_point_distance(system: System) -> Matrix:
    points = system.numbers("ideal_point")
    return np.abs(np.subtract.outer(points, points))


def capital_distance(system: System) -> Matrix:
    """Along a great circle, by the haversine formula."""
    places = [(np.nan, np.nan) if place is None else place for place in system.column("capital_location")]
    longitude, latitude = np.radians(np.reshape(places, (-1, 2))).T
    across, along = (np.sin(np.abs(np.subtract.outer(angle, angle)) / 2) ** 2 for angle in (latitude, longitude))
    haversine = across + np.outer(np.cos(latitude), np.cos(latitude)) * along
    return (2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine.clip(max=1)))).round(1)


def in_key_subgraph(system: System) -> Matrix:
    """Both states are in the year's key subgraph, tied to each other or not."""
    ties = system.history.arrays(schema.KEY_TIE.name)
    own = ties["start_year"] == system.year
    inside = np.isin(system.ccodes, [ties["start_ccode"][own], ties["end_ccode"][own]])
    return np.where(own.any(), np.outer(inside, inside), np.nan)


def series(name: str, *, forward: bool = True, backward: bool = False) -> Measure:
    """A series from state 1 to state 2, the other way, or the sum of both."""

    def measure(system: System) -> Matrix:
        matrix = series_matrix(system, name)
        return matrix + matrix.T if forward and backward else matrix if forward else matrix.T

    return measure


def _ratio(above: NDArray[Any], below: NDArray[Any]) -> NDArray[np.float64]:
    return above / np.where(below == 0, np.nan, below)
