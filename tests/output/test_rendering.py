import pandas as pd

from westphalia.output.rendering import render
from westphalia.output.result_folders import read_export


def test_a_category_that_starts_like_a_formula_stays_text_in_a_spreadsheet():
    table = pd.DataFrame({"party": pd.Categorical(["=1+1", "Whig"])})
    assert render({"units": table}, {})["units.csv"].splitlines() == [b"party", b"'=1+1", b"Whig"]


def test_a_table_is_read_back_as_it_was_written(tmp_path):
    table = pd.DataFrame(
        {"name": ["-a", "'tis", None, "@b"], "+x": [-1.5, 0, 1, 2], "flag": [True, float("nan"), False, True]}
    )
    (tmp_path / "units.csv").write_bytes(render({"units": table}, {})["units.csv"])
    pd.testing.assert_frame_equal(read_export(tmp_path, "units"), table)
