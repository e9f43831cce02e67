"""The research panel and the sources behind it, on historical cases."""

import numpy as np
import pandas as pd
import pytest

from tests.support import frames, read_source
from westphalia.ingest.sources import polity, territories, trade
from westphalia.states.catalogue import built_in


def test_fatal_onsets_and_onsets_between_originators_are_the_reference_ones(real, undirected):
    assert undirected["fatal_onset"].sum() == 813
    kept = real.dyads(drop_joiners=True, drop_ongoing=True, columns=["mid_onset", "mid_ongoing"])
    assert kept[["mid_onset", "mid_ongoing"]].sum().tolist() == [2_531, 2_531]


def test_the_dispute_that_begins_in_1903_stands_for_the_three_under_way(directed):
    assert directed.loc[(2, 200, 1903), ["mid_count", "dispute"]].tolist() == [3, 3301]


def test_a_lag_says_how_many_onsets_lose_their_covariates(real):
    assert "39 onsets" in real.dyads(":2010", lag=True, columns=["mid_onset"]).attrs["notes"][-1]
    assert "40 onsets: 39 as a state enters" in real.dyads(lag=True, columns=["mid_onset"]).attrs["notes"][-1]


def test_a_directed_panel_is_symmetric_in_its_symmetric_columns(directed):
    mirrored = directed.index.get_indexer(directed.index.swaplevel(0, 1))
    for name in {column.name for column in built_in().declared("pair")} & set(directed):
        values = directed[name].to_numpy()
        assert np.array_equal(values, values[mirrored], equal_nan=True) == built_in()[name].symmetric, name


def test_names_are_resolved_by_year(real):
    cases = [
        ("Vietnam", 1970),
        ("Vietnam", 2000),
        ("Serbia", 2010),
        ("Kosovo", 2008),
        ("Germany", 1990),
        ("Yemen", 1990),
    ]
    assert [real.ccode(*case) for case in cases] == [816, 816, 345, 347, 255, 679]
    assert real.states(countries="Kosovo")["year"].min() == 2008


def test_1990_has_one_row_for_each_germany_and_each_yemen(real):
    rows = real.states(1990)
    assert rows["ccode"].is_unique
    assert {255, 260, 265, 678, 679, 680} <= set(rows["ccode"])


def test_v_dems_former_states_have_their_scores_and_colonies_have_none(real):
    scores = real.states(columns="democracy").set_index(["ccode", "year"])["democracy"]
    assert (
        scores[[(260, 1980), (265, 1980), (300, 1900), (245, 1850), (817, 1970), (730, 1900), (347, 2010)]]
        .notna()
        .all()
    )
    assert scores[260, 1980] > 0.8 > 0.2 > scores[265, 1980]
    assert (369, 1960) not in scores.index


def test_the_distance_follows_the_capital(directed):
    assert directed.loc[[(220, 260, 1985), (220, 255, 2000)], "capital_distance"].tolist() == pytest.approx(
        [400, 878], abs=2
    )
    assert directed["capital_distance"].notna().all()


def test_ukraine_has_a_ucdp_conflict_with_russia_that_is_no_dispute(directed):
    rows = directed.loc[365, 369].loc[[2013, 2015, 2022], ["ucdp_involved", "ucdp_conflict", "mid_ongoing"]]
    np.testing.assert_array_equal(rows, [[0, 0, 1], [1, 0, np.nan], [1, 1, np.nan]])


def test_ucdps_yemen_is_the_unified_one(directed):
    assert directed.loc[(2, 679, 2024), "ucdp_conflict"] == 1


def test_a_war_needs_opposite_sides_at_the_same_time(directed):
    assert directed.loc[750, 770].loc[1998:1999, "war"].tolist() == [0, 1]
    assert directed.loc[255, 325].loc[1941:1944, "war"].tolist() == [0, 0, 1, 1]
    assert directed.query("year > 2007")["war"].isna().all()


def test_ideal_points_are_by_year_and_1964_has_none(directed):
    distance = directed.loc[2, 365]["ideal_point_distance"]
    assert distance[1960] > 3
    assert np.isnan(distance[1964])


def test_disputes_have_points(cypher):
    assert cypher("MATCH (d:Dispute) WHERE d.location IS :: POINT NOT NULL RETURN count(d)") == [[2_315 - 85]]


def test_politys_codes_are_its_own(downloads, tmp_path):
    ours = frames(read_source(polity.SOURCE, downloads, tmp_path, check_sizes=True))["StateYear"].set_index(
        ["ccode", "year"]
    )["polity"]
    theirs = pd.read_csv(downloads / "p5v2018.csv").set_index(["country", "year"])["polity2"]
    for country, ccode, year in [
        ("Kosovo", 347, 2010),
        ("Montenegro", 341, 2010),
        ("Sudan-North", 625, 2015),
        ("USSR", 365, 1980),
    ]:
        assert ours[ccode, year] == theirs[country, year]
    assert ours.index.is_unique


def test_trade_runs_from_exporter_to_importer(downloads, tmp_path):
    series = frames(read_source(trade.SOURCE, downloads, tmp_path, check_sizes=True))["DYAD_SERIES"]
    last = series.set_index(["start_ccode", "end_ccode"])["values"].str[-1]
    assert last[710, 2] > 2 * last[2, 710] > 0


def test_cshapes_with_gleditsch_ward_codes_gives_the_same_german_capitals(other_releases, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/cshapes_2_gw.topojson.xz").write_bytes(
        (other_releases / "cshapes/cshapes_2_gw.topojson.xz").read_bytes()
    )
    capitals = frames(read_source(territories.SOURCE, tmp_path / "in", tmp_path / "raw"))["StateYear"]
    assert capitals.set_index(["ccode", "year"])["capital"][[(260, 1990), (255, 1990)]].tolist() == ["Bonn", "Berlin"]


def test_norways_nearest_include_sweden_and_denmark(real):
    nearest = real.similar("Norway").set_index("iso3")
    assert nearest.loc[["SWE", "DNK"], "border"].tolist() == ["both", "sea"]
    assert "life_expectancy" in nearest.loc["SWE", "alike"]
