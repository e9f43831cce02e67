"""What any sound fit finds in the real data. The models here are small; their scores are in the benchmarks."""

import pytest


def test_the_british_american_lag_is_the_papers(real):
    found = real.link("United Kingdom", "United States", "1816:2007", alliances="cow")
    assert found.lag_days == pytest.approx(6408, rel=0.01)
    assert list(found.yesterday_error.values()) == pytest.approx([0.00008, 0.0003, 0.00995], rel=0.02)


def test_1975_has_a_western_and_an_eastern_bloc(real):
    bloc = real.states(1975, columns="bloc").set_index("ccode")["bloc"]
    assert bloc[2] == bloc[200] == bloc[260] != bloc[365] == bloc[290] == bloc[265]


def test_contiguity_and_past_disputes_raise_the_odds_of_an_onset_and_democracy_lowers_them(real):
    terms = real.table("sar", "coefficients").set_index("term")
    assert terms.loc[["land_contiguity", "past_disputes"], "low"].min() > 0 > terms.loc["min_democracy", "high"]


def test_the_camps_of_1916_are_the_entente_and_the_central_powers(real):
    camp = real.states(1916, columns="camp").set_index("ccode")["camp"]
    assert (set(camp[[200, 220, 325, 365]]), set(camp[[255, 300, 355, 640]])) == ({1}, {2})


def test_germany_passes_from_one_code_to_the_next_without_a_gap(real):
    found = real.link("Germany", "United States", "1989:1991")
    assert (len(found.days), found.series.names[0]) == (3 * 365, "German Federal Republic/Germany")


def test_the_backtest_has_every_dyad_year_and_the_baselines_known_scores(real):
    found = real.backtest("2001:2014", ["history", "logit"], refit=14)
    scores = found.scores.query("population == 'all'").set_index(["model", "metric"])
    assert scores[["rows", "onsets"]].drop_duplicates().to_numpy().tolist() == [[260_368, 483]]
    assert scores["value"][:, "auc_roc"].tolist() == pytest.approx([0.902, 0.935], abs=0.001)
