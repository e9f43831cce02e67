import pytest

from westphalia.states.identify import identify_argument
from westphalia.states.names import NAMES_SINCE, name_in
from westphalia.states.state_index import StateIndex
from westphalia.states.years import Years


@pytest.mark.parametrize(
    ("year", "ccode", "label", "name"),
    [
        (1850, 255, "Germany", "Prussia"),
        (1871, 255, "Germany", "Germany"),
        (1914, 345, "Yugoslavia", "Serbia"),
        (1914, 640, "Turkey", "Ottoman Empire"),
        (1914, 365, "Russia", "Russia"),
        (1962, 365, "Russia", "Soviet Union"),
        (1991, 365, "Russia", "Russia"),
        (1947, 800, "Thailand", "Siam"),
        (2010, 345, "Yugoslavia", "Serbia"),  # The list of 2016 never renames it.
        (1850, 220, "France", "France"),
    ],
)
def test_a_state_has_the_name_of_its_time(year, ccode, label, name):
    assert name_in(year, ccode, label) == name


def test_an_invented_state_keeps_its_name():
    assert name_in(1962, 365, "Ardavia") == "Ardavia"


def test_each_name_that_a_state_has_had_stands_for_it_alone():
    index = StateIndex([(ccode, 2000, None) for ccode in NAMES_SINCE], {})
    meant = {name: {ccode} for ccode, names in NAMES_SINCE.items() for name in names.values()}
    assert {name: index.states("name", name, 2000) for name in meant} == meant


@pytest.mark.parametrize("typed", ["Ardavia", "Belwyth", "2"])
def test_a_state_answers_to_both_its_names_even_in_a_year_that_has_none(typed):
    index = StateIndex([(2, 2000, "Ardavia"), (2, 2000, "Belwyth"), (2, 2001, None)], {})
    assert identify_argument(index, typed, Years(2000, 2001)) == {2000: 2, 2001: 2}
