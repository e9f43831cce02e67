import pytest

from westphalia.errors import WestphaliaError
from westphalia.states.identify import identify, identify_argument, identify_country
from westphalia.states.state_index import StateIndex
from westphalia.states.years import Years

STATES = [
    (2, "USA", "United States of America", 1900, 2020),
    (92, "SAL", "El Salvador", 1900, 2020),
    (225, "SWZ", "Switzerland", 1900, 2020),
    (255, "GMY", "Germany", 1990, 2020),
    (260, "GFR", "German Federal Republic", 1955, 1990),
    (305, "AUS", "Austria", 1955, 2020),
    (345, "SRB", "Serbia", 1900, 2020),
    (347, "KOS", "Kosovo", 2008, 2020),
    (349, "SLV", "Slovenia", 1992, 2020),
    (437, "CDI", "Ivory Coast", 1960, 2020),
    (484, "CON", "Congo", 1960, 2020),
    (490, "DRC", "Democratic Republic of the Congo", 1960, 2020),
    (565, "NAM", "Namibia", 1990, 2020),
    (572, "SWA", "Swaziland", 1968, 2020),
    (731, "PRK", "North Korea", 1948, 2020),
    (732, "ROK", "South Korea", 1949, 2020),
    (840, "PHI", "Philippines", 1946, 2020),
    (900, "AUL", "Australia", 1920, 2020),
    (946, "KIR", "Kiribati", 1999, 2020),
    (970, "NAU", "Nauru", 1999, 2020),
]
INDEX = StateIndex(
    [(ccode, year, name) for ccode, _, name, first, last in STATES for year in range(first, last + 1)],
    {abbr: ccode for ccode, abbr, *_ in STATES},
)


def states(*labels, year=2010, **options):
    found = identify(INDEX, [(label, year) for label in labels], **options)
    return [found.states.get((label, year)) for label in labels]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (
            ["united states", "Côte d'Ivoire", "COTE D’IVOIRE", "Korea, Rep.", "Congo, Dem. Rep.", "Eswatini"],
            [2, 437, 437, 732, 490, 572],
        ),
        (["Korea, Dem. People's Rep.", "Congo, Rep.", "U.S.A.", "Yugoslavia"], [731, 484, 2, 345]),
        (["DEU", "aus", "XKX"], [255, 900, 347]),
        (["GMY", "AUS", "SWZ"], [255, 305, 225]),
        (["DE", "NA", "XK"], [255, 565, 347]),
        (["2", "255.0", "092"], [2, 255, 92]),
        (["2", "260", "340"], [2, 255, 345]),
        (["840", "276", "36"], [2, 255, 900]),
        (["Germany", "Austria", "Namibia", "PHL", "AUS"], [255, 305, 565, 840, None]),
        (["DEU", "AUT", "NAM", "South Korea"], [255, 305, 565, 732]),
    ],
)
def test_a_column_is_read_in_the_system_that_knows_it(labels, expected):
    assert states(*labels) == expected


def test_names_and_codes_are_resolved_by_year():
    assert [states(label, year=year)[0] for label in ("Germany", "DEU") for year in (1980, 1990, 2000)] == [
        260,
        255,
        255,
    ] * 2
    assert states("West Germany", "Germany", year=1990) == [260, 255]


@pytest.mark.parametrize(
    ("labels", "readings"),
    [(["AUS", "SWZ", "SLV", "USA"], {"iso3": 900, "cow": 305}), (["970", "2"], {"cow": 970, "gw": 946})],
)
def test_a_column_with_two_readings_is_never_guessed(labels, readings):
    with pytest.raises(WestphaliaError, match="--codes"):
        states(*labels)
    for system, first in readings.items():
        assert states(*labels, codes=system)[0] == states(*labels, hint=system)[0] == first


def test_a_header_that_the_values_contradict_is_neither_obeyed_nor_overruled():
    with pytest.raises(WestphaliaError, match="--codes"):
        states("2", "260", "340", hint="cow")


def test_a_code_of_a_state_outside_the_system_is_not_taken_for_another_systems():
    assert states("840", year=1940, hint="cow") == [None]  # The Philippines, and the United States in ISO's numbers
    with pytest.raises(WestphaliaError, match="--codes"):
        states("840", year=1940)
    with pytest.raises(WestphaliaError, match="not a member"):
        identify_argument(INDEX, "840", Years(1940, 1940))


def test_former_iso_codes_and_names_in_brackets_are_known():
    assert states("AUS", "YUG", "USA", year=1980, hint="iso3") == [900, 345, 2]
    assert states("Serbia (Yugoslavia)", "DR Congo (Zaire)", "Serbia (Kosovo)") == [345, 490, None]


def test_korea_is_ambiguous_even_while_only_the_north_is_a_member():
    assert not identify(INDEX, [("Korea", year) for year in range(1948, 1953)]).states


def test_unmatched_labels_are_listed_with_their_reason_and_suggestions():
    mentions = [
        ("Germny", 2000),
        ("Korea", 2000),
        ("Kosovo", 2000),
        ("Kosovo", 2010),
        ("Aruba", 2000),
        ("Austria", 2000),
    ]
    listed = {each.label: (each.reason, list(each.suggestions)) for each in identify(INDEX, mentions).unmatched}
    assert listed["Germny"][0] == "unknown"
    assert listed["Germny"][1][0] == "Germany"
    assert listed["Korea"] == ("ambiguous", ["North Korea", "South Korea"])
    assert listed["Kosovo"] == listed["Aruba"] == ("not a member of the state system then", [])


def test_congo_is_ambiguous_unless_the_file_names_the_other():
    assert states("Congo", "Namibia") == [None, 565]
    assert states("Congo", "DR Congo") == [484, 490]
    assert states("Korea", "South Korea") == [None, 732]


def test_an_argument_follows_the_same_rules():
    assert identify_argument(INDEX, "DEU", Years(1989, 1990)) == {1989: 260, 1990: 255}
    assert identify_argument(INDEX, "840", Years(2000, 2000)) == {2000: 840}
    for label, message in {"AUS": "--codes", "Korea": "North Korea or South Korea", "Atlantis": "unknown"}.items():
        with pytest.raises(WestphaliaError, match=message):
            identify_argument(INDEX, label, Years(2000, 2000))


def test_today_a_dependency_is_a_country_too_and_its_code_can_be_ambiguous():
    countries, listed = {"MAC": "Macao", "MKD": "North Macedonia", "GRL": "Greenland"}, [(343, "Macedonia", "MAC")]
    assert [identify_country(label, countries, listed) for label in ("greenland", "GL", "343", "Macedonia")] == [
        "GRL",
        "GRL",
        "MKD",
        "MKD",
    ]
    with pytest.raises(WestphaliaError, match="'MAC' is Macao as iso3 and North Macedonia as cow"):
        identify_country("MAC", countries, listed)
