"""Well-known data sets, from `tables/real` beside the downloads, against the same files as pandas reads them."""

import pandas as pd
import pycountry
import pytest
import rdata

from tests.ingest.user_tables import cells, index_of
from westphalia.errors import WestphaliaError
from westphalia.ingest.user_tables.choices import Choices
from westphalia.ingest.user_tables.reader import read_user_table
from westphalia.states import crosswalk


@pytest.fixture(scope="module")
def folder(downloads):
    if not (folder := downloads.parent / "tables/real").is_dir():
        pytest.skip("There is no folder `tables/real` beside the downloads")
    return folder


@pytest.fixture(scope="module")
def spells(downloads):
    return pd.read_csv(downloads / "statelist2024.csv")[["ccode", "stateabb", "styear", "endyear", "statenme"]]


@pytest.fixture(scope="module")
def read(folder, spells):
    index = index_of(spells.to_numpy().tolist())
    return lambda file, **options: read_user_table(folder / file, Choices("mine", **options), index)


@pytest.fixture(scope="module")
def plain(spells):
    """The COW code by name or ISO code and year, of the states that have had one name and one territory."""
    iso3 = {country.name: country.alpha_3 for country in pycountry.countries}
    return {
        (label, year): ccode
        for ccode, _, first, last, name in spells.to_numpy()
        if ccode not in crosswalk.FORMER_NAME_UNTIL and name in iso3 and name != "Congo"
        for label in (name, iso3[name], ccode)
        for year in range(first, last + 1)
    }


def excel(path, sheet=0, **options):
    return pd.read_excel(path, sheet, engine="calamine", **options)


def long(rows, *columns):
    return rows.set_index(list(columns[:-1]))[columns[-1]]


def wide(rows, label):
    years = {column: int(float(column)) for column in rows if str(column)[:4].isdecimal()}
    return rows.set_index(rows[label].str.strip())[list(years)].rename(columns=years).stack()


def freedom(path):
    rows = excel(path, 1, header=None)
    ratings = rows.iloc[3:, 1::3].set_axis(rows.iloc[1, 1::3], axis=1)
    return wide(ratings.assign(country=rows[0]), "country")


def fragility(path):
    return long(excel(path).assign(Year=2022), "Country", "Year", "Total")


def governance(path):
    rows = excel(path, "RuleofLaw", header=None)
    return wide(rows.iloc[15:, 2::6].set_axis(rows.iloc[13, 2::6], axis=1).assign(code=rows[1]), "code")


def geography(path):
    return long(excel(path).drop_duplicates("iso3").assign(year=2000), "iso3", "year", "area")


# The file, its options and a variable; the file's values by label and year; and whose row each hard case must get.
STATE_TABLES = [
    (
        "p5v2018.xlsx",
        {"country": ["country"]},
        "polity2",
        lambda path: long(excel(path), "country", "year", "polity2"),
        {(341, 2015): "Montenegro", (347, 2015): "Kosovo", (626, 2015): "South Sudan", (625, 2015): "Sudan-North"}
        | {(365, 1960): "USSR", (345, 1995): "Yugoslavia", (816, 2015): "Vietnam"},
    ),
    (
        "SIPRI-Milex-data-1949-2022.xlsx",
        {"sheet": "Current US$", "missing": ["xxx"]},
        "mine",
        lambda path: wide(excel(path, "Current US$", header=5), "Country"),
        {(740, 2020): "Japan", (260, 1980): "Germany", (678, 1980): "Yemen, North"},
    ),
    (
        "UNPop1985-2019.xlsx",
        {"territory": "today"},
        "mine",
        lambda path: wide(excel(path, "Data", header=1), "Location"),
        {(987, 2000): "Micronesia (Fed. States of)", (365, 1989): None},
    ),
    ("geo_cepii.xls", {"columns": ["area"], "aggregate": "max"}, "area", geography, {(255, 2000): "DEU"}),
    (
        "wdigdp.csv",
        {},
        "ny_gdp_mktp_kd",
        lambda path: long(pd.read_csv(path), "country", "year", "NY.GDP.MKTP.KD"),
        {(365, 1989): None, (365, 1992): "Russian Federation", (347, 2015): "Kosovo"},
    ),
    (
        "pwt100.dta",
        {"territory": "today"},
        "gdp_pc",
        lambda path: long(pd.read_stata(path), "countrycode", "year", "gdp_pc"),
        {(365, 1990): None, (365, 1992): "RUS"},
    ),
    (
        "judicial-constraints-on-the-executive-index.csv",
        {},
        "judicial_constr_vdem_owid",
        lambda path: long(pd.read_csv(path), "Entity", "Year", "judicial_constr_vdem_owid"),
        {(265, 1970): "East Germany", (347, 2015): "Kosovo", (325, 1850): "Piedmont-Sardinia", (816, 1970): "Vietnam"}
        | {(817, 1970): "Republic of Vietnam"},
    ),
    (
        "qogdata_05_03_2024.xlsx",
        {},
        "vdem_corr",
        lambda path: long(excel(path), "cname_qog", "year", "vdem_corr"),
        {(260, 1980): "Germany, West", (265, 1980): "Germany, East", (678, 1980): "Yemen, North"}
        | {(680, 1980): "Yemen, South", (817, 1970): "Vietnam, South", (816, 1970): None},
    ),
    (
        "PTS-2024.csv",
        {"columns": ["pts_a", "pts_h", "pts_s"]},
        "pts_s",
        lambda path: long(pd.read_csv(path, encoding="cp1252"), "Country", "Year", "PTS_S"),
        {(345, year): "Yugoslavia, Socialist Federal Republic of" for year in range(1976, 1991)}
        | {(345, year): "Yugoslavia, Federal Republic of" for year in range(1993, 2006)},
    ),
    (
        "gdpv6.txt",
        {},
        "pop",
        lambda path: long(pd.read_table(path).query("statenum < 970"), "statenum", "year", "pop"),
        {(345, 2005): 345, (345, 2006): 340, (255, 2000): 260},
    ),
    (
        "mpd2020.xlsx",
        {},
        "gdppc",
        lambda path: long(excel(path, "Full data"), "countrycode", "year", "gdppc"),
        {(365, 1980): "SUN", (365, 2000): "RUS", (315, 1980): "CSK", (345, 1980): "YUG", (345, 2010): "SRB"},
    ),
    ("fsi-2022-download.xlsx", {}, "total", fragility, {(679, 2022): "Yemen", (484, 2022): "Congo Republic"}),
    ("wgidataset.xlsx", {"sheet": "RuleofLaw"}, "estimate", governance, {(232, 2000): "ADO", (347, 2015): "KSV"}),
    (
        "FIW_1973-2024.xlsx",
        {"missing": ["2(5)", "3(6)"]},
        "pr",
        freedom,
        {(265, 1980): "Germany, E.", (680, 1980): "Yemen, S.", (817, 1973): "Vietnam, S.", (365, 1990): "USSR"},
    ),
    pytest.param(
        "kailitz.yearly.rds",
        {},
        "kailitz_tri",
        lambda path: long(rdata.read_rds(path), "cown", "year", "kailitz_tri"),
        {(260, 1980): 260, (255, 2000): 255, (679, 2000): 679},
        marks=pytest.mark.filterwarnings("ignore::UserWarning"),
    ),
    (
        "ptcoups.csv",
        {"aggregate": "count"},
        "mine",
        lambda path: pd.read_csv(path).groupby(["country", "year"]).size(),
        {(145, 1970): "Bolivia"},
    ),
]


@pytest.mark.parametrize(("file", "options", "name", "published", "hard"), STATE_TABLES)
def test_a_table_of_states_has_the_files_values(read, folder, plain, file, options, name, published, hard):
    loaded = cells(read(file, **options), name)
    given = pd.to_numeric(published(folder / file), errors="coerce").dropna().to_dict()
    expected = {(plain[label, year], year): value for (label, year), value in given.items() if (label, year) in plain}
    assert len(expected) > 100
    assert {key: loaded.get(key) for key in expected} == pytest.approx(expected)
    assert {key: loaded.get(key) for key in hard} == pytest.approx(
        {(ccode, year): label and given[label, year] for (ccode, year), label in hard.items()}
    )


def agreements(path):
    rows = pd.read_csv(path, encoding="cp1252").query("ccode1 != ccode2")
    years = [range(first, last + 1) for first, last in zip(rows["signYear"], rows["endYearEstimate"], strict=True)]
    rows = rows.assign(year=years).explode("year")
    turned = rows.rename(columns={"ccode1": "ccode2", "ccode2": "ccode1"})
    return pd.concat([rows, turned]).groupby(["ccode1", "ccode2", "year"]).size()


def deals(path):
    return (
        pd.read_csv(path)
        .groupby(["Supplier", "Recipient", "Year of order"])["SIPRI TIV for total order"]
        .sum(min_count=1)
    )


PAIR_TABLES = [
    (
        "Gravity_1970.csv",
        {},
        "dist",
        lambda path: long(pd.read_csv(path).query("iso3_o != iso3_d"), "iso3_o", "iso3_d", "year", "dist"),
        {(817, 220, 1970): ("VNM", "FRA"), (365, 220, 1970): ("SUN", "FRA")},
    ),
    (
        "trade-register.csv",
        {"year": "Year of order", "text": ["Year(s) of delivery"], "aggregate": "sum"},
        "sipri_tiv_for_total_order",
        deals,
        {(365, 700, 1978): ("Soviet Union", "Afghanistan")},
    ),
    (
        "DCAD-v1.0-main.csv",
        {"country": ["ccode1", "ccode2"], "start": "signYear", "end": "endYearEstimate", "aggregate": "count"},
        "mine",
        agreements,
        {(20, 2, 1994): (2, 20)},
    ),
]


@pytest.mark.parametrize(("file", "options", "name", "published", "hard"), PAIR_TABLES)
def test_a_table_of_pairs_has_the_files_values(read, folder, plain, file, options, name, published, hard):
    loaded, given = cells(read(file, **options), name), published(folder / file).dropna().to_dict()
    expected = {
        (plain[first, year], plain[second, year], year): value
        for (first, second, year), value in given.items()
        if (first, year) in plain and (second, year) in plain
    }
    assert len(expected) > 1000
    assert {key: loaded.get(key) for key in expected} == pytest.approx(expected)
    assert {key: loaded.get(key) for key in hard} == pytest.approx(
        {key: given[*pair, key[2]] for key, pair in hard.items()}
    )


def test_politys_codes_are_not_taken_for_cows(read):
    with pytest.raises(WestphaliaError, match=r"341 \(Montenegro as cow\) stands beside 'Kosovo'"):
        read("p5v2018.xlsx")
