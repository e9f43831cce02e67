"""`regress` and `tergm` against R's numbers on the same files. They need no server."""

import numpy as np
import pandas as pd
import pytest

from westphalia import TemporalNetwork, methods

ONSETS = (
    "onset ~ land_contiguity + capability_ratio + either_major + defense + min_democracy"
    " + I(peace_years/10) + I((peace_years/10)^2) + I((peace_years/10)^3)"
)
EXPORTS = "log(1 + exports) ~ log(gdp1) + log(gdp2) + distance + shared_igos + polity_int + conflicts"


def directed(folder, **time):
    tables = (pd.read_csv(folder / name) for name in ("pairs.csv", "units.csv"))
    return TemporalNetwork.from_frames(*tables, pair=("sender", "receiver"), unit="unit", directed=True, **time)


@pytest.fixture(scope="module")
def networks(other_releases):
    dyads = pd.read_csv(other_releases / "reference/dyads_1950_2000.csv.gz")
    return {
        "onset": TemporalNetwork.from_frames(dyads, pair=("ccode1", "ccode2"), time="year"),
        "ir90s": directed(other_releases / "ir90s"),
    }


@pytest.mark.parametrize("errors", ["dyad_robust", "pair", "classical"])
@pytest.mark.parametrize(
    ("model", "formula", "family"),
    [("onset_logit", ONSETS, "binomial"), ("onset_ols", ONSETS, "gaussian"), ("ir90s_ols", EXPORTS, "gaussian")],
    ids=["onset_logit", "onset_ols", "ir90s_ols"],
)
def test_a_regression_equals_rs_to_six_digits(other_releases, networks, model, formula, family, errors):
    expected = pd.read_csv(other_releases / "reference/dyad_robust.csv").query("model == @model")
    fit = methods.regress(networks[model.partition("_")[0]], formula, family=family, errors=errors)
    np.testing.assert_allclose(fit.coefficients[["estimate", "se"]], expected[["estimate", f"se_{errors}"]], rtol=5e-7)


@pytest.mark.parametrize(
    ("model", "terms"),
    [
        ("triples", "edges + mutual + ttriple + ctriple + stability"),
        ("gwesp", "edges + mutual + gwesp(0.5) + nodematch(male) + nodematch(program) + delrecip + autoregression"),
    ],
)
def test_a_temporal_ergm_equals_btergms(other_releases, model, terms):
    expected = pd.read_csv(other_releases / "reference/btergm_dutchcollege.csv").query("model == @model")
    waves = directed(other_releases / "dutchcollege", time="wave").between("3:7")
    fit = methods.tergm(waves, f"friend ~ {terms}").coefficients
    np.testing.assert_allclose(fit["estimate"], expected["estimate"], rtol=5e-6)
    np.testing.assert_allclose(fit["se"], expected["boot_sd"], rtol=0.1)
    distances = np.abs(fit[["low", "high"]].to_numpy() - expected[["lower", "upper"]].to_numpy())
    assert (distances < 0.5 * expected[["boot_sd"]].to_numpy()).all()
