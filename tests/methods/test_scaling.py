import numpy as np

from westphalia.methods.scaling import Scaler


def test_a_constant_is_not_divided_by_its_rounding_error():
    assert Scaler.fit(np.full((3, 1), 0.1)).spread == [1]
