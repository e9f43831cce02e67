import json

import numpy as np
import pandas as pd
import pytest

from tests.stored_networks import add_house
from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.network.examples import legislature
from westphalia.pipeline.job import Job


def test_a_stored_network_is_tested_and_forecast_as_the_methods_would(space, tmp_path):
    add_house(space, seats=12, terms=6, outcome="tie")
    tested = space.api.backtest(on="house", try_="party", models="logit", out=tmp_path / "test")
    expected = methods.backtest(legislature(12, 6), "tie", try_="party", models="logit")
    pd.testing.assert_frame_equal(tested.predictions, expected.predictions)
    assert json.loads((tmp_path / "test/run.json").read_text())["parameters"]["try_"] == ["party"]
    printed = space.run("forecast", "--on", "house", "--outcome", "bills", "--through", 5, "--model", "history")
    assert printed.stdout.startswith("The highest expected bills in 6, from data through 5")
    with pytest.raises(WestphaliaError, match="for the states"):
        space.api.forecast(on="house", country="India")


def test_an_added_column_that_foretells_disputes_is_credited_and_its_forecast_stays_out_of_the_graph(space):
    space.load("states", "disputes", "dyadic_disputes", "contiguity")
    dyads = space.api.dyads("2001:2014", columns=["mid_onset"])
    hint = dyads["mid_onset"] + np.random.default_rng(0).normal(0, 0.4, len(dyads))
    table = dyads[["ccode1", "ccode2"]].assign(year=dyads["year"] - 1, history=hint)
    space.api.add(table, "hints", country=["ccode1", "ccode2"], codes="cow", directed=False)
    result = space.api.backtest("2008:2014", "logit", try_="history", first_year=2001)
    assert result.summary.startswith("Yes: history improves the forecast.")

    options = {"outcome": "history", "model": "history", "first_year": 2001}
    outcome = space.do(Job(analyses=["forecast"]), analyses={"forecast": options})["forecast"]
    assert outcome.state == "done", outcome
    assert space.outside("MATCH ()-[r:PREDICTED_DISPUTE|AT_RISK]->() RETURN count(r)") == [(0,)]
    assert set(space.api.table("forecast", "watchlist")["outcome"]) == {"history"}
