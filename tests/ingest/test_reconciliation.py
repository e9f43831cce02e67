import shutil

import numpy as np
import pandas as pd
import pytest

from tests.support import edit
from westphalia.ingest.reconciliation import with_mid5_deaths, with_mid5_ends
from westphalia.ingest.spells import with_dates
from westphalia.pipeline.job import Job

UNKNOWN = np.nan


def spells(*rows):
    frame = pd.DataFrame([{"ongoing": False, "fatality": 0.0} | row for row in rows])
    start, end = (pd.to_datetime(frame[name]) for name in ("start_date", "end_date"))
    parts = {"from_year": start.dt.year, "start_month": start.dt.month, "to_year": end.dt.year}
    return with_dates(frame.assign(start_date=start, end_date=end, end_month=end.dt.month, **parts))


def episode(end="2010-12-31", start="2008-05-14", partner=2, **more):
    return {"dispute": 7, "start_ccode": 1, "end_ccode": partner, "start_date": start, "end_date": end, **more}


def party(ccode, end="2010-12-31", **more):
    side = "A" if ccode == 1 else "B"
    return {"end_id": 7, "start_ccode": ccode, "side": side, "start_date": "2008-05-14", "end_date": end, **more}


def ends(episodes, parties):
    return with_mid5_ends(spells(*episodes), spells(*parties))["end_date"].dt.strftime("%F").tolist()


@pytest.mark.parametrize(
    ("coded", "in_mid5", "reconciled"),
    [
        ("2010-12-31", "2013-07-01", "2013-07-01"),
        ("2010-12-23", "2013-07-01", "2013-07-01"),
        ("2010-12-31", "2010-09-20", "2010-09-20"),
        ("2010-06-01", "2010-09-20", "2010-06-01"),
        ("2009-06-01", "2013-07-01", "2009-06-01"),
        ("2012-06-01", "2013-07-01", "2012-06-01"),  # A release that has extended it has the last word.
    ],
)
def test_only_an_episode_that_was_cut_off_with_mid_4_takes_mid_5s_end(coded, in_mid5, reconciled):
    assert ends([episode(coded)], [party(1, in_mid5), party(2, in_mid5)]) == [reconciled]


def test_each_pair_ends_when_the_first_of_its_own_states_leaves():
    parties = [party(1, "2013-07-01"), party(2, "2014-01-01"), party(3, "2011-02-02")]
    assert ends([episode(), episode(partner=3)], parties) == ["2013-07-01", "2011-02-02"]


def test_an_episode_is_not_extended_over_the_pairs_next():
    episodes = [episode(), episode("2013-07-01", start="2012-01-01")]
    assert ends(episodes, [party(1, "2013-07-01"), party(2, "2013-07-01")]) == ["2010-12-31", "2013-07-01"]


def test_an_episode_of_a_dispute_that_mid_5_lacks_stays_as_it_is():
    assert ends([episode(dispute=8)], [party(1, "2013-07-01"), party(2, "2013-07-01")]) == ["2010-12-31"]


def test_an_episode_is_ongoing_if_both_its_states_are():
    parties = spells(party(1, "2014-12-30", ongoing=True), party(2, "2014-12-30", ongoing=True), party(3, "2014-05-05"))
    episodes = spells(episode("2014-12-30"), episode("2014-05-05", partner=3))
    assert with_mid5_ends(episodes, parties)["ongoing"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("coded", "of_dispute", "of_states", "reconciled"),
    [
        ([0], 0, [0, 0], [0]),
        ([0], UNKNOWN, [UNKNOWN, 0], [UNKNOWN]),
        ([0], UNKNOWN, [UNKNOWN, 1], [1]),
        ([0], 2, [UNKNOWN, UNKNOWN], [2]),
        ([3], UNKNOWN, [UNKNOWN, UNKNOWN], [3]),
        ([UNKNOWN], 0, [0, 0], [0]),
        ([0], 6, [6, 0, 6], [0]),  # The first state's dead may all be the third's doing.
        ([0], 6, [6, 1, 6], [1]),  # The second state had no other opponent.
        ([0, 0], 1, [1, 0], [UNKNOWN, UNKNOWN]),
        ([0, 1], 1, [1, 0], [0, 1]),
    ],
)
def test_a_pair_has_the_deaths_that_can_only_be_its_own_and_none_only_if_that_is_known(
    coded, of_dispute, of_states, reconciled
):
    episodes = spells(*(episode(fatality=float(deaths)) for deaths in coded))
    parties = spells(*(party(ccode, fatality=float(deaths)) for ccode, deaths in enumerate(of_states, 1)))
    disputes = pd.DataFrame({"id": [7], "fatality": [float(of_dispute)]})
    np.testing.assert_array_equal(with_mid5_deaths(episodes, disputes, parties)["fatality"], reconciled)


def test_a_source_is_blocked_until_the_one_that_it_consults_is_loaded(space):
    space.load("states")
    assert space.do(Job(sources=["dyadic_disputes"]))["dyadic_disputes"].detail == "needs disputes"


def test_a_revision_of_mid_5_reaches_the_pairs(space, world, tmp_path):
    space.load("states", "disputes", "dyadic_disputes")
    folder = shutil.copytree(world, tmp_path / "revised")
    edit(folder, "MID-5*", "MIDB", lambda rows: rows.assign(fatality="-9"))
    bloodless = "MATCH ()-[d:IN_DISPUTE_WITH {fatality: 0}]->() RETURN count(d) > 0"
    assert space.outside(bloodless) == [(True,)]
    space.load("disputes", folder=folder)
    assert space.outside(bloodless) == [(False,)]
