"""What the readers make of the real events, crises, leaders, rivalries, GDP estimates and nuclear status. No server."""

import shutil
from datetime import date

import pandas as pd
import pytest

from tests.support import frames, read_source
from westphalia.ingest import alliance_names
from westphalia.ingest.sources import atop, cow_alliances, gdp, icb, leaders, mic, nuclear, rivalries
from westphalia.ingest.spells import each_year

ENDS = ["start_ccode", "end_ccode"]


@pytest.fixture(scope="module")
def read(downloads, tmp_path_factory):
    store, tables = tmp_path_factory.mktemp("raw"), {}

    def read(module, folder=downloads):
        if (module, folder) not in tables:
            tables[module, folder] = frames(read_source(module.SOURCE, folder, store, check_sizes=True))
        return tables[module, folder]

    return read


@pytest.fixture(scope="module")
def events(read):
    rows = read(mic)["ACTED_AGAINST"]
    return rows.assign(low=rows[ENDS].min(axis=1), high=rows[ENDS].max(axis=1))


def test_the_events_by_hostility(events):
    assert events["hostility"].value_counts().to_dict() == {2: 1171, 3: 7310, 4: 15_059, 5: 4471}


@pytest.mark.parametrize(
    ("columns", "distinct"),
    [(["confrontation"], 1881), (["confrontation", "low", "high"], 2827), (["low", "high", "from_year"], 3738)],
)
def test_the_events_make_up_so_many_confrontations_pairs_and_dyad_years(events, columns, distinct):
    assert len(events.drop_duplicates(columns)) == distinct


@pytest.mark.parametrize(("number", "deaths"), [(51, [569_000, 966_952]), (258, [13_297_826, 15_542_027])])
def test_the_events_deaths_add_up_to_the_confrontations(events, number, deaths):
    rows = events[events["confrontation"] == number]
    assert [rows.filter(like=f"deaths_{bound}").sum(axis=None) for bound in ("min", "max")] == deaths


def test_clashes_and_battles_have_no_direction(events):
    assert events.loc[~events["directed"], "action"].value_counts().to_dict() == {"clash": 2007, "war battle": 4471}


def test_an_event_without_a_day_has_its_month(events):
    assert (events[["start_precision", "end_precision"]] == "month").sum().tolist() == [1987, 2164]


@pytest.fixture(scope="module")
def version_16(read, other_releases, tmp_path_factory):
    """Version 15's dyads with the rows that version 16 adds, beside version 15's list of crises."""
    folder = tmp_path_factory.mktemp("icb")
    parts = [pd.read_csv(other_releases / "icb" / name) for name in ("icbdy_v15.csv", "icbdy_v16_added_rows.csv")]
    pd.concat(parts).to_csv(folder / "icbdy_v16.csv", index=False)
    shutil.copy(other_releases / "icb/icb1v15.csv", folder)
    return read(icb, folder)


def test_every_crisis_is_there_even_without_a_pair_of_states(read):
    assert read(icb)["Crisis"]["id"].sort_values().tolist() == list(range(1, 497))


def test_version_16_has_465_crises_between_states(version_16):
    assert version_16["IN_CRISIS_WITH"]["crisis"].nunique() == 465


def test_after_2014_there_are_59_crisis_dyads_in_38_crises_and_33_pairs(version_16):
    late = version_16["IN_CRISIS_WITH"].query("from_year > 2014")
    assert [len(late), late["crisis"].nunique(), len(late.drop_duplicates(ENDS))] == [59, 38, 33]


def test_the_invasion_of_ukraine_is_open_and_involves_unified_germany(version_16):
    pairs = version_16["IN_CRISIS_WITH"].query("crisis == 510 and ongoing and start_precision == 'year'")
    assert pairs[ENDS].to_numpy().tolist() == [[365, 369], [2, 365], [255, 365], [369, 370]]


@pytest.mark.parametrize(("crisis", "day"), [(458, date(2008, 8, 7)), (435, date(2001, 12, 13))])
def test_a_crisis_begins_on_the_day_of_its_trigger(read, crisis, day):
    assert read(icb)["IN_CRISIS_WITH"].query(f"crisis == {crisis}")["start_date"].tolist() == [day]


@pytest.fixture(scope="module")
def archigos_alone(read, downloads, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archigos")
    shutil.copy(next(downloads.glob("*rchigos*")), folder)
    return read(leaders, folder)


@pytest.fixture(scope="module")
def spells(read):
    tables = read(leaders)
    led = tables["LED"].merge(tables["Leader"], left_on="start_leader_id", right_on="leader_id")
    return led.sort_values(["end_ccode", "start_date", "end_date"])


def test_archigos_has_2802_ids_of_which_one_is_two_people(archigos_alone):
    assert len(archigos_alone["Leader"]) == 2803


def test_archigos_entries(archigos_alone):
    entries = archigos_alone["LED"].query("not continues")["entry"].fillna("unknown")
    assert entries.value_counts().to_dict() == {"regular": 2796, "irregular": 571, "foreign": 40, "unknown": 2}


def test_no_state_has_two_leaders_at_once(spells):
    earlier = spells.groupby("end_ccode")["end_date"].shift(fill_value=date.min)
    assert spells.loc[spells["start_date"] < earlier, "name"].tolist() == []


def test_plad_continues_every_open_spell(spells):
    assert set(spells.query("ongoing")["to_year"]) == {2023}


@pytest.mark.parametrize(
    ("name", "held"),
    [
        ("Obama", [[2, 2009, 2017]]),
        ("Kohl", [[255, 1990, 1998], [260, 1982, 1990]]),
        ("Lula da Silva", [[140, 2003, 2023]]),
        ("Andrzej Duda", [[290, 2015, 2023]]),
        ("Vucic", [[345, 2014, 2017]]),
    ],
)
def test_a_leader_is_one_person_across_both_files_and_leads_cows_state(spells, name, held):
    years = (
        spells[spells["name"] == name].groupby(["leader_id", "end_ccode"]).agg({"from_year": "min", "to_year": "max"})
    )
    assert years.droplevel(0).reset_index().to_numpy().tolist() == held


def test_the_rivalries_make_8741_pair_years_from_1816(read):
    years = each_year(read(rivalries)["RIVAL_OF"]).query("year >= 1816")
    assert len(years) == len(years.drop_duplicates([*ENDS, "year"])) == 8741


def test_56_rivalries_go_on(read):
    assert read(rivalries)["RIVAL_OF"]["ongoing"].sum() == 56


@pytest.mark.parametrize(
    ("number", "pairs"),
    [(19, [[255, 300]]), (20, [[220, 255], [220, 260]]), (140, [[670, 678]]), (158, [[680, 698]]), (198, [[670, 679]])],
)
def test_a_rivalry_is_between_the_states_of_its_time(read, number, pairs):
    assert read(rivalries)["RIVAL_OF"].query(f"rivalry == {number}")[ENDS].to_numpy().tolist() == pairs


def test_all_but_43_state_years_have_estimates_of_gdp(read):
    assert read(gdp)["StateYear"]["historical_gdp_per_capita"].count() == 16_536 - 43


def test_the_estimates_for_the_united_states_in_2010(read):
    row = read(gdp)["StateYear"].set_index(["ccode", "year"]).loc[2, 2010]
    estimates = row[["historical_gdp_per_capita", "historical_gdp", "historical_population"]].tolist()
    assert estimates == pytest.approx([54_133.25, 18_824_017e6, 316.33e6], rel=2e-5)


def test_ten_states_come_to_possess_nuclear_weapons(read):
    first = read(nuclear)["StateYear"].query("nuclear").groupby("ccode")["year"].min()
    assert first.to_dict() == {
        **{2: 1945, 365: 1949, 200: 1952, 220: 1960, 710: 1964},
        **{666: 1967, 560: 1979, 750: 1987, 770: 1987, 731: 2006},
    }


def test_the_years_of_pursuit_and_of_possession(read):
    assert read(nuclear)["StateYear"]["nuclear_status"].value_counts()[[2, 3]].tolist() == [236, 503]


@pytest.mark.parametrize(("module", "place", "first_day"), [(atop, 1, "1815-01-01"), (cow_alliances, 2, "1816-01-01")])
def test_every_named_alliance_begins_on_the_day_of_its_treaty(read, module, place, first_day):
    named = read(module)["Alliance"].dropna(subset="name")
    days = dict(zip(named["name"], map(str, named["start_date"]), strict=True))
    assert days == {row[0]: max(row[3], first_day) for row in alliance_names.NAMES if row[place]}
