import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support import edit, frames, read_source, setting, unpack
from westphalia.errors import WestphaliaError
from westphalia.ingest.sources import (
    atop,
    contiguity,
    cow_alliances,
    disputes,
    dyadic_disputes,
    igos,
    states,
    wars,
    worldbank,
)

LIFE = worldbank.source("SP.DYN.LE00.IN")


@pytest.fixture
def folder(world, tmp_path):
    return shutil.copytree(world, tmp_path / "in")


@pytest.fixture
def read(folder, tmp_path):
    return lambda source, **options: read_source(source, folder, tmp_path / "raw", **options)


@pytest.mark.parametrize(
    ("source", "archive", "member", "change", "message"),
    [
        (states, "States*", "statelist", setting(0, "stmonth", "13"), "statelist2024.csv, row 2, column stmonth"),
        (
            states,
            "States*",
            "statelist",
            lambda rows: pd.concat([rows, rows[:1]]),
            "row 50.*an earlier row has the same",
        ),
        (disputes, "MID-5*", "MIDA", setting(1, "endyear", "2041"), "MIDA 5.0.csv, row 3, column endyear"),
        (disputes, "MID-5*", "MIDA", setting(1, "endyear", "1900"), "ends before it starts"),
        (disputes, "MID-5*", "MIDB", lambda rows: rows.assign(stmon="2", stday="30"), "the month has no such day"),
        (disputes, "MID-5*", "MIDA", lambda rows: rows[:-1], "MIDA 5.0.csv lacks this dispute"),
        (disputes, "MID-5*", "MIDB", lambda rows: rows[:-2], "MIDB 5.0.csv lacks this dispute"),
        (dyadic_disputes, "dyadic*", "dyadic", lambda rows: rows[rows["dyad_rolea"] == "1"], "no mirror row"),
        (dyadic_disputes, "dyadic*", "dyadic", setting(0, "year", "2010"), "outside the episode's dates"),
        (dyadic_disputes, "dyadic*", "dyadic", setting(0, "endyear", "2010"), "a year of this episode has no row"),
        (contiguity, "Direct*", "contdir", setting(0, "begin", "195013"), "not a year and a month"),
        (contiguity, "Direct*", "contdir", setting(0, "end", "206112"), "no other border lasts this long"),
        (contiguity, "Direct*", "contdir", setting(0, "statehno", "2"), "paired with itself"),
        (igos, "state_year*", "state_year", setting(5, "ORG07", "7"), "row 7, column org07"),
        (atop, "atop*", "atop", lambda rows: rows.assign(ineffect="1"), "yet is marked in effect"),
        (atop, "atop*", "atop", lambda rows: rows.assign(ineffect="0"), "has no end"),
    ],
)
def test_a_bad_value_stops_its_source(read, folder, source, archive, member, change, message):
    edit(folder, archive, member, change)
    with pytest.raises(WestphaliaError, match=message):
        read(source.SOURCE)


def test_a_file_with_far_fewer_rows_than_its_release_is_refused(read):
    with pytest.raises(WestphaliaError, match="has 48 rows, where at least 244 are expected"):
        read(states.SOURCE, check_sizes=True)


def test_an_episode_with_zeros_before_an_unknown_last_row_has_unknown_fatalities(read, folder):
    edit(
        folder,
        "dyadic*",
        "dyadic",
        lambda rows: rows.assign(fatlev=np.where(rows["year"] == rows["endyear"], "-9", "0")),
    )
    edit(folder, "dyadic*", "dyadic", lambda rows: rows.assign(disno="9" + rows["disno"].str[1:]))  # Not in MID 5
    episodes = frames(read(dyadic_disputes.SOURCE))["IN_DISPUTE_WITH"]
    assert (episodes["to_year"] > episodes["from_year"]).any()
    assert episodes["fatality"].isna().all()


@pytest.mark.parametrize("source", [atop, cow_alliances])
def test_both_alliance_sources_tell_a_guarantee_from_a_pact(read, source):
    tables = frames(read(source.SOURCE))
    assert tables["ALLIED_WITH"].query("alliance == 9003")["defenders"].map(list).tolist() == [[2]]
    assert tables["NONAGGRESSION_WITH"]["alliance"].tolist() == [9004]
    assert 9004 not in set(tables["ALLIED_WITH"]["alliance"])


def test_an_obligation_that_is_not_owed_to_every_member_ties_only_those_who_are_owed_it(read, folder):
    def locarno(rows):
        return rows[:4].assign(atopid="2130", member=["200", "220", "255", "325"], defense="1")

    edit(folder, "atop*", "atop", locarno)
    ties = frames(read(atop.SOURCE))["ALLIED_WITH"].set_index(["start_ccode", "end_ccode"])
    assert ties["defenders"].map(list).to_dict() == {
        (200, 220): [200],
        (200, 255): [200],
        (220, 255): [220],
        (220, 325): [325],
        (255, 325): [325],
    }


def test_coalitions_are_at_war_only_where_their_states_faced_each_other_and_from_then_on(read, folder):
    episodes = frames(read(dyadic_disputes.SOURCE))["IN_DISPUTE_WITH"]
    war = episodes.query("hostility == 5 and 1925 < from_year < 2000").iloc[0]
    path = folder / "Inter-StateWarData_v4.0.csv"
    coalitions = pd.read_csv(path)[:4].assign(
        WarNum=1, ccode=[war.start_ccode, 998, war.end_ccode, 999], Side=[1, 1, 2, 2]
    )
    coalitions.assign(
        StartYear1=war.from_year - 1, StartMonth1=1, StartDay1=1, EndYear1=war.to_year + 2, EndMonth1=1, EndDay1=1
    ).to_csv(path, index=False)
    ties = frames(read(wars.SOURCE))["AT_WAR_WITH"]
    assert ties[["start_ccode", "end_ccode", "start_date", "to_year"]].to_numpy().tolist() == [
        [war.start_ccode, war.end_ccode, war.start_date, war.to_year + 2]
    ]


@given(arrays(float, (8, 3), elements=st.sampled_from([np.nan, -1, 0, 1, 1, 1, 3])))
def test_igo_spells_are_the_longest_runs_of_one_status(status):
    state_years = pd.DataFrame({"ccode": [1] * 5 + [2] * 3, "year": [1, 2, 3, 7, 8, 9, 10, 11]})
    cells = {
        (ccode, year, code): status[row, at]
        for row, ccode, year in state_years.itertuples()
        for at, code in enumerate("ABC")
    }
    rebuilt = {}
    for spell in igos._spells(state_years, status, pd.Series(list("ABC"))).itertuples():
        rebuilt |= {
            (spell.start_ccode, year, spell.end_code): spell.status
            for year in range(spell.from_year, spell.to_year + 1)
        }
        following = cells.get((spell.start_ccode, spell.to_year + 1, spell.end_code), 0)
        assert igos.STATUS.get(following) != spell.status
        assert spell.censored == np.isnan(following)
    assert rebuilt == {cell: igos.STATUS[value] for cell, value in cells.items() if value > 0}


def test_aggregates_are_not_countries_and_a_stray_code_is_listed(read, folder):
    edit(folder, "*LE00*", "API", setting(0, "Country Code", "QQQ"))
    dataset = read(LIFE)
    assert not {"WLD", "QQQ"} & set(frames(dataset)["Country"]["iso3"])
    assert dataset.notes == ["Left out, as neither countries nor known aggregates: QQQ."]


def test_a_true_zero_is_a_value(read):
    assert (frames(read(worldbank.source("SI.POV.DDAY")))["MEASURED"]["value"] == 0).any()


def rewrite_life(folder, old, new):
    name, content = unpack(folder, "LE00")
    next(folder.glob("*LE00*")).unlink()
    (folder / name).write_bytes(content.replace(old, new))


def test_a_retired_series_is_refused_by_name(read, folder):
    rewrite_life(folder, b"World Development Indicators", b"WDI Database Archives")
    with pytest.raises(WestphaliaError, match=r"SP\.DYN\.LE00\.IN is retired"):
        read(LIFE)


@pytest.mark.parametrize(
    ("written", "version"), [("7/13/2026", "2026-07-13"), ("13.07.2026", "2026-07-13"), ("4/8/2026", "4/8/2026")]
)
def test_a_vintage_that_a_spreadsheet_respelled_is_never_guessed(read, folder, written, version):
    rewrite_life(folder, b"2025-07-01", written.encode())
    assert read(LIFE).version == version
