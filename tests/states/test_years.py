import pytest

from westphalia.errors import WestphaliaError
from westphalia.states.years import Years, select_years

ALL = Years(1816, 2024)


@pytest.mark.parametrize(
    ("wanted", "first", "last"),
    [
        (None, 1816, 2024),
        ("1946:2014", 1946, 2014),
        ("1946-2014", 1946, 2014),
        ("1946:", 1946, 2024),
        (":1900", 1816, 1900),
        ("1700:3000", 1816, 2024),
        (1990, 1990, 1990),
        ((1950, 1960), 1950, 1960),
        (range(1950, 1960), 1950, 1959),
    ],
)
def test_years_are_inclusive_and_cut_to_the_data(wanted, first, last):
    assert select_years(wanted, ALL) == Years(first, last)


@pytest.mark.parametrize(
    "wanted", ["", "soon", "2014:1946", "1700:1800", "19462014", range(1950, 1960, 5), [1950, 1990]]
)
def test_years_that_make_no_sense_are_refused(wanted):
    with pytest.raises(WestphaliaError):
        select_years(wanted, ALL)
