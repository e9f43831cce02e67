import pandas as pd
import pycountry
import pytest

from westphalia.states import crosswalk


def coding(iso3, year):
    (row,) = crosswalk.coded(pd.DataFrame({"iso3": [iso3], "year": [year]}), on="iso3").itertuples()
    return row.ccode, row.same_territory


def test_west_germany_takes_deu_until_1990():
    assert [coding("DEU", year) for year in (1980, 1989, 1990)] == [(260, False), (260, False), (255, True)]


@pytest.mark.parametrize(
    ("iso3", "year"),
    [("RUS", 1992), ("CZE", 1993), ("PAK", 1972), ("VNM", 1976), ("YEM", 1990), ("SDN", 2012), ("SRB", 2008)],
)
def test_a_state_has_todays_territory_only_after_its_last_great_change(iso3, year):
    assert [coding(iso3, year - 1)[1], coding(iso3, year)[1]] == [False, True]


def test_in_any_year_codes_and_states_pair_one_to_one():
    codings = pd.DataFrame(crosswalk.CODINGS)
    for year in range(1816, 2030):
        current = codings[(codings["from_year"] <= year) & (year <= codings["to_year"])]
        assert current["ccode"].is_unique
        assert current["iso3"].is_unique


def test_every_code_is_an_iso_code_or_kosovos():
    codes = {coding.iso3 for coding in crosswalk.CODINGS}
    assert codes - {country.alpha_3 for country in pycountry.countries} == {"XKX"}


def test_a_gwcode_leads_back_to_its_state():
    for ccode in crosswalk.CURRENT:
        assert crosswalk.from_gleditsch_ward(crosswalk.to_gleditsch_ward(ccode, 2010), 2010) == ccode
