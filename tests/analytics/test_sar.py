import numpy as np
import pytest

from tests.support import history, member, spell
from westphalia.analytics.sar import SarOptions, run
from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression.design import read_design
from westphalia.methods.autoregression.specification import Specification
from westphalia.states.network import StateNetwork
from westphalia.states.years import Years

OPTIONS = SarOptions(
    first_year=2001, population="all", covariates=("min_democracy", "past_disputes"), models=("bare",), reduced=False
)


def columns(ccode, year):
    democracy = None if (ccode, year) == (3, 2001) else (year - 2000) / 10
    return {"democracy": democracy, "latent": [ccode * (year - 1999), year]}


WORLD = history(
    [member(ccode, 2000, 2004) for ccode in (1, 2, 3)] + [member(4, 2003, 2004)],
    {"dyadic_disputes": Years(2000, 2003)},
    columns,
    IN_DISPUTE_WITH=[spell(1, 2, 2001, 2001, hostility=3)],
)


def test_covariates_are_lagged_and_dropped_rows_are_counted_by_their_first_cause():
    network = StateNetwork(WORLD).between("2001:2004")
    covariates = network.variables.for_pairs(OPTIONS.covariates)
    design = read_design(network, Specification(outcome=network.variables["mid_onset"], covariates=covariates))
    assert design.dropped == {"no mid_onset": 6, "no year before": 3, "no lagged min_democracy": 2}
    raw = design.covariates[:, 0] * design.scales["sd"].to_numpy() + design.scales["mean"].to_numpy()
    pair = (network.units[design.ends] == [1, 2]).all(axis=1)
    assert design.outcome[pair].tolist() == [1, 0, 0]
    assert raw[pair] == pytest.approx(np.array([[0, 0], [0.1, np.log(2)], [0.2, np.log1p(0.5**0.2)]]))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"covariates": ("allied",)}, "allied has one value"),
        ({"covariates": ("min_polity",)}, r"No pair.*no lagged min_polity: 9"),
        ({"outcome": "democracy"}, "max_democracy"),
        ({"outcome": "past_disputes"}, "covariate of itself"),
    ],
)
def test_rows_that_cannot_be_fitted_get_a_clear_answer(changed, message):
    with pytest.raises(WestphaliaError, match=message):
        run(WORLD, OPTIONS.model_copy(update=changed), seed=0)
