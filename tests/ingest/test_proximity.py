import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from westphalia.ingest.proximity import STEP, shortest_arcs

corners = st.tuples(st.floats(-180, 175), st.floats(-85, 80), st.floats(0.1, 5), st.floats(0.1, 5))


@given(corners, corners)
def test_the_shortest_arc_is_the_least_over_all_points_of_the_outlines(one, other):
    shapes = np.array([shapely.box(x, y, x + width, y + height) for x, y, width, height in (one, other)])
    (x1, y1), (x2, y2) = (np.radians(shapely.get_coordinates(shape)).T for shape in shapely.segmentize(shapes, STEP))
    haversine = (
        np.sin((y1[:, None] - y2) / 2) ** 2 + np.outer(np.cos(y1), np.cos(y2)) * np.sin((x1[:, None] - x2) / 2) ** 2
    )
    expected = 0 if shapely.intersects(*shapes) else 2 * np.arcsin(np.sqrt(haversine.min()))
    np.testing.assert_allclose(shortest_arcs(shapes, np.array([0]), np.array([1])), expected, atol=1e-7)
