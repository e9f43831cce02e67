"""The first steps of the Senate's page, against what is known of Congress."""

import contextlib
import re

import pandas as pd
import pytest

from tests.support import ROOT


@pytest.fixture(scope="module")
def study(other_releases):
    scope = {}
    with contextlib.chdir(other_releases / "senate"):
        for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/senate.md").read_text("utf-8"), re.DOTALL)[:3]:
            exec(block, scope)
        return scope | {"reference": pd.read_csv("by_congress.csv", index_col="congress")}


def test_separation_follows_polarisation_and_two_blocs_are_the_parties(study):
    polarisation = study["reference"]["within_party"] - study["reference"]["between_party"]
    assert study["shape"].periods["separation"].corr(polarisation) >= 0.85
    counts = study["by_party"].unstack(fill_value=0).loc[["D", "R"]].to_numpy()
    assert max(counts.trace(), counts[::-1].trace()) / counts.sum() >= 0.95
