"""One form of a fact is corrected, and the others follow."""

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from westphalia import schema
from westphalia.edits.corrections import Followed, follow

IN_DISPUTE_WITH = schema.relationship("IN_DISPUTE_WITH")
EPISODE = {
    **{"from_year": 1990, "start_month": 8, "start_date": "1990-08-02", "start_precision": "day"},
    **{"to_year": 1992, "end_month": 3, "end_date": "1992-03-03", "end_precision": "day", "ongoing": False},
    **{"hostility": 4, "hostility_by_year": [3, 4, 2]},
}


def corrected(*corrections, published=EPISODE, element=IN_DISPUTE_WITH):
    """The row after each correction in turn has been made and followed."""
    row, last = dict(published), Followed()
    for correction in corrections:
        last = follow(element, published, row | correction, last)
        row = {name: value for name, value in (row | last.values).items() if value is not None}
    return row, last


def test_a_raised_hostility_goes_to_the_worst_year():
    assert corrected({"hostility": 5})[0]["hostility_by_year"] == [3, 5, 2]


def test_a_lowered_hostility_caps_every_year():
    assert corrected({"hostility": 2})[0]["hostility_by_year"] == [2, 2, 2]


def test_a_corrected_year_gives_the_episodes_hostility():
    assert corrected({"hostility_by_year": [3, 3, 2]})[0]["hostility"] == 3


def test_a_lengthened_episode_keeps_its_levels_and_has_its_hostility_in_the_added_years():
    assert corrected({"from_year": 1989, "to_year": 1993})[0]["hostility_by_year"] == [4, 3, 4, 2, 4]


def test_an_episode_that_loses_its_worst_year_is_less_hostile():
    assert corrected({"to_year": 1990})[0]["hostility"] == 3


def test_years_that_the_source_does_not_code_stay_unknown():
    row, _ = corrected({"to_year": 1995}, published=EPISODE | {"hostility_by_year": [3, 4]})
    assert row["hostility_by_year"] == [3, 4]


def test_a_corrected_year_replaces_the_day_with_a_vague_one():
    row, _ = corrected({"to_year": 1993})
    assert row["end_date"] == "1993-12-31"
    assert row["end_precision"] == "year"
    assert "end_month" not in row


def test_a_corrected_day_moves_the_year_and_the_hostility_with_it():
    row, _ = corrected({"start_date": "1991-02-28"})
    assert row["from_year"] == 1991
    assert row["start_month"] == 2
    assert row["hostility_by_year"] == [4, 2]


def test_an_open_spell_that_is_ended_early_is_no_longer_open():
    assert corrected({"to_year": 1991}, published=EPISODE | {"ongoing": True})[0]["ongoing"] is False


def test_the_correction_that_was_made_last_leads():
    assert corrected({"to_year": 1995}, {"end_date": "1993-05-01"})[0]["to_year"] == 1993
    assert corrected({"hostility_by_year": [2, 3, 2]}, {"hostility": 5})[0]["hostility_by_year"] == [2, 5, 2]


def test_setting_a_derived_value_back_takes_the_correction_back():
    assert corrected({"end_date": "1995-03-01"}, {"to_year": 1992})[0] == EPISODE
    assert corrected({"hostility_by_year": [3, 3, 2]}, {"hostility": 4})[0] == EPISODE


def test_a_value_that_is_set_back_against_another_rows_correction_stays():
    published, inherited = {"life_expectancy": 70.0}, {"life_expectancy": 66.6}
    last = follow(schema.STATE_YEAR, published, published, Followed(), inherited)
    for _ in range(2):
        last = follow(schema.STATE_YEAR, published, published, last, inherited)
        assert last.values == published


def test_a_label_follows_its_code():
    dispute = EPISODE | {"hostility_label": "use of force"}
    assert corrected({"hostility": 5}, published=dispute, element=schema.node("Dispute"))[0]["hostility_label"] == "war"


def test_a_tie_that_is_made_a_defence_pact_is_mutual():
    tie = EPISODE | {"start_ccode": 2, "end_ccode": 20, "defense": False, "defenders": []}
    assert corrected({"defense": True}, published=tie, element=schema.relationship("ALLIED_WITH"))[0]["defenders"] == [
        2,
        20,
    ]


def test_a_year_that_one_correction_cut_off_has_its_own_level_again_when_the_next_restores_it():
    assert corrected({"to_year": 1991}, {"end_date": "1993-01-01"})[0]["hostility_by_year"] == [3, 4, 2, 4]


corrections = st.one_of(
    st.fixed_dictionaries({"from_year": st.integers(1985, 1990)}),
    st.fixed_dictionaries({"to_year": st.integers(1991, 1996)}),
    st.fixed_dictionaries({"start_date": st.dates(date(1985, 1, 1), date(1990, 12, 31)).map(str)}),
    st.fixed_dictionaries({"end_date": st.dates(date(1991, 1, 1), date(1996, 12, 31)).map(str)}),
    st.fixed_dictionaries({"hostility": st.integers(2, 5)}),
)


@given(st.lists(corrections, min_size=1, max_size=4))
def test_after_any_corrections_the_forms_agree_and_stay_as_they_are(made):
    row, last = corrected(*made)
    assert row["start_date"].startswith(str(row["from_year"]))
    assert row["end_date"].startswith(str(row["to_year"]))
    assert len(row["hostility_by_year"]) == row["to_year"] - row["from_year"] + 1
    assert max(row["hostility_by_year"]) == row["hostility"]
    assert made[-1].items() <= row.items()
    assert follow(IN_DISPUTE_WITH, EPISODE, row, last).values == last.values


@given(corrections)
def test_a_correction_that_is_taken_back_leaves_the_publishers_row(made):
    assert corrected(made, {name: EPISODE[name] for name in made})[0] == EPISODE
