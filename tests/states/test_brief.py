from dataclasses import replace
from datetime import date

from tests.months import monthly_history, whole_months
from westphalia.states.brief import TIES, Dossier, brief_lines
from westphalia.states.years import Years

SOURCES = {"states": 2024, "leaders": 2023, "alliances": 2018, "wars": 2007, "armed_conflicts": 2024}


def spell(a, b, first, last, **properties):
    dates = {"from_year": first, "to_year": last, "start_date": date(first, 1, 1), "ongoing": False}
    return {"start_ccode": a, "end_ccode": b, **dates, **properties}


def treaty(a, b, first, last, number, kind):
    return spell(a, b, first, last, source="atop", alliance=number, **{kind: True})


def dossier(*ccodes, months=(), observed=None, **spells):
    return Dossier(
        ccodes=ccodes,
        names={2: "Ava", 20: "Bel", 40: "Cor"},
        last_year=2024,
        coverage={name: Years(1816, last) for name, last in SOURCES.items()},
        spells=dict.fromkeys([*TIES, "LED"], ()) | spells,
        treaties={("atop", 1): {"name": "The Pact"}},
        disputes={},
        months=monthly_history([], months, observed or whole_months("2025-01", "2026-03"), provisional_from=202601),
    )


def told(about, topic):
    return [line.text for line in brief_lines(about) if line.topic == topic]


def test_a_consultation_pact_is_never_taken_for_a_defence_pact():
    treaties = [treaty(2, 20, 1950, 1960, 2, "defense"), treaty(2, 20, 1972, 2018, 1, "consultation")]
    assert told(dossier(2, 20, ALLIED_WITH=treaties), "Treaties") == ["No defence pact. Consultation: The Pact"]


def test_a_states_partner_is_listed_once_under_its_strongest_treaty():
    treaties = [
        treaty(2, 20, 1950, 2018, 2, "defense"),
        *(treaty(2, b, 1972, 2018, 1, "consultation") for b in (20, 40)),
    ]
    assert told(dossier(2, ALLIED_WITH=treaties), "Treaties") == ["Defence: Bel. Consultation: Cor"]


def test_none_has_the_end_of_its_data_and_a_source_that_is_not_loaded_gives_unknown():
    lines = {line.topic: line for line in brief_lines(dossier(2, 20))}
    assert (lines["Wars"].text, lines["Wars"].data_ends) == ("None", "2007")
    assert lines["Crises"].text.startswith("Unknown")


def test_a_war_with_several_opponents_counts_once():
    wars = [spell(2, 20, 1941, 1943, war=1, name="Great War"), spell(2, 40, 1942, 1945, war=1, name="Great War")]
    assert told(dossier(2, AT_WAR_WITH=wars), "Wars") == ["Great War (1941–1945)"]


def test_backing_opposite_sides_is_not_fighting():
    conflicts = [spell(2, 20, 2015, 2020, supporters=[2, 20]), spell(2, 20, 2001, 2002, supporters=[])]
    fought, backed = told(dossier(2, 20, IN_ARMED_CONFLICT_WITH=conflicts), "Armed conflict")
    assert fought == "Fought in 2 years, last in 2002"
    assert backed.endswith("in 6 years, last in 2020")


def test_the_last_twelve_months_add_both_directions_and_show_a_month_without_data():
    observed = whole_months("2025-01", "2026-03")
    del observed[202505]
    months = [(2, 20, 202503, 999), (2, 20, 202602, 30), (20, 2, 202602, 10), (40, 2, 202603, 5)]
    (of_pair,), (of_state,) = (
        told(dossier(*ccodes, months=months, observed=observed), "Last 12 months") for ccodes in ((2, 20), (2,))
    )
    assert of_pair == "hostility: ▁·▁▁▁▁▁▁▁▁█▁ 40 in 11 months, most in 2026-02 (40); provisional"
    assert of_state == of_pair.replace(": ", ": most with Bel, ")


def test_the_running_month_does_not_pass_for_a_quiet_one():
    observed = whole_months("2025-01", "2025-12") | {202601: 0.03}
    (line,) = (
        line
        for line in brief_lines(dossier(2, 20, months=[(2, 20, 202601, 14)], observed=observed))
        if "months" in line.topic
    )
    assert line.data_ends == "2025-12"
    assert line.text.endswith("0 in 12 months")


def test_a_former_state_is_told_as_of_its_last_year():
    former = replace(dossier(2, ALLIED_WITH=[treaty(2, 20, 1955, 1990, 1, "defense")]), last_year=1990)
    assert former.title == "Ava, until 1990"
    assert told(former, "Treaties") == ["Defence: Bel"]
    assert told(former, "Last 12 months") == []
