import numpy as np
import pandas as pd
import pytest

from westphalia.api.calls import as_names


@pytest.mark.parametrize("given", [2, "2", np.int64(2), [2], pd.Series([2]), np.array([2])])
def test_a_code_is_taken_as_a_dataframe_gives_it(given):
    assert as_names(given) == ["2"]
