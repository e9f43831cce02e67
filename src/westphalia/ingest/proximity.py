"""The shortest distance between shapes on the globe, from the points of their outlines.

An outline's points are grouped by cells. A point is compared with another cell's points only if that cell's centre
and radius leave room for a shorter distance than the best so far. The search starts from two cells that face
each other. It releases the GIL, so that a load goes on writing meanwhile.
"""

from typing import Any

import numba
import numpy as np
import shapely
from numpy.typing import NDArray

STEP = 0.2
"""Degrees between the points that a long straight edge gets."""
CELL = 1.5
"""Degrees."""
Floats = NDArray[np.float64]
Places = NDArray[np.int64]


def shortest_arcs(shapes: NDArray[Any], first: Places, second: Places) -> Floats:
    """(pairs,): in radians, between the shapes at these places. Shapes that touch are at 0."""
    outlines = shapely.segmentize(shapes, STEP)
    degrees, shape = shapely.get_coordinates(outlines, return_index=True)
    cell = (shape * 1000 + (degrees[:, 0] + 180) // CELL) * 1000 + (degrees[:, 1] + 90) // CELL
    order = np.argsort(cell, kind="stable")
    longitude, latitude = np.radians(degrees[order]).T
    points = np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
    point_starts = np.flatnonzero(np.diff(cell[order], prepend=-1, append=-1))
    sizes, starts = np.diff(point_starts), point_starts[:-1]
    centres = np.add.reduceat(points, starts) / sizes[:, None]
    radii = np.maximum.reduceat(np.linalg.norm(points - centres.repeat(sizes, axis=0), axis=1), starts)
    cell_starts = np.searchsorted(shape[order][starts], np.arange(len(shapes) + 1))
    chords = _shortest_chords(points, point_starts, centres, radii, cell_starts, first, second)
    close = np.flatnonzero(chords < np.radians(STEP))
    shapely.prepare(shapes)
    chords[close[shapely.intersects(shapes[first[close]], shapes[second[close]])]] = 0
    return 2 * np.arcsin((chords / 2).clip(max=1))


@numba.njit(cache=True, fastmath=True)
def _squared_chord(points: Floats, one: int, others: Floats, other: int) -> float:
    x, y, z = points[one, 0] - others[other, 0], points[one, 1] - others[other, 1], points[one, 2] - others[other, 2]
    return x * x + y * y + z * z


@numba.njit(cache=True, fastmath=True)
def _nearest(points: Floats, point: int, start: int, stop: int) -> int:
    """Of the points from `start` to before `stop`."""
    nearest, least = start, np.inf
    for other in range(start, stop):
        squared = _squared_chord(points, point, points, other)
        if squared < least:
            nearest = other
            least = squared
    return nearest


@numba.njit(cache=True, fastmath=True, nogil=True)
def _shortest_chords(
    points: Floats,
    point_starts: Places,
    centres: Floats,
    radii: Floats,
    cell_starts: Places,
    first: Places,
    second: Places,
) -> Floats:
    """Straight through a globe of radius 1. A shape's cells, and a cell's points, run from its start to the next."""
    chords = np.empty(len(first))
    for pair in range(len(first)):
        start, stop = cell_starts[first[pair]], cell_starts[first[pair] + 1]
        other_start, other_stop = cell_starts[second[pair]], cell_starts[second[pair] + 1]
        other = _nearest(centres, start, other_start, other_stop)
        one = _nearest(centres, other, start, stop)
        other = _nearest(centres, one, other_start, other_stop)
        best = _squared_chord(points, point_starts[one], points, point_starts[other]) ** 0.5
        for one in range(start, stop):
            for other in range(other_start, other_stop):
                if _squared_chord(centres, one, centres, other) >= (best + radii[one] + radii[other]) ** 2:
                    continue
                for point in range(point_starts[one], point_starts[one + 1]):
                    if _squared_chord(points, point, centres, other) < (best + radii[other]) ** 2:
                        nearest = _nearest(points, point, point_starts[other], point_starts[other + 1])
                        best = min(best, _squared_chord(points, point, points, nearest) ** 0.5)
        chords[pair] = best
    return chords
