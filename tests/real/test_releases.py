"""Other releases and forms of the publishers' files."""

import shutil

import pytest

from tests.support import LIFE, frames, read_source
from westphalia.errors import WestphaliaError
from westphalia.ingest.sources import capabilities, cow_alliances, igos, land_borders, states, worldbank
from westphalia.pipeline.job import Job


def folder_with(tmp_path, *files):
    folder = tmp_path / files[0].stem
    folder.mkdir()
    for file in files:
        shutil.copy(file, folder)
    return folder


def test_an_older_vintage_and_then_the_current_give_the_same_graph_and_spare_the_users_values(
    space, downloads, other_releases, tmp_path
):
    older = folder_with(tmp_path, *other_releases.glob("worldbank/other-forms/*_391571.zip"))
    mine = "MATCH (y:StateYear {ccode: 2, year: 2023}) SET y.life_expectancy = 1.5, y.note = 'mine'"
    space.load("states", LIFE, folder=downloads)
    space.outside(mine)
    current = space.dump()
    assert space.run("load", "--from", older, WESTPHALIA_CHECK_SIZES="true").returncode == 0
    assert space.outside("MATCH ()-[m:MEASURED]->() RETURN max(m.year)") == [(2023,)]
    back = space.run("load", LIFE, "--from", downloads)
    assert "Loaded 1 source: 217 values added, 152 revised, 0 removed." in back.stdout
    assert space.outside("MATCH (y:StateYear {note: 'mine'}) RETURN y.life_expectancy") == [(1.5,)]
    assert space.dump() == current


def test_a_retired_code_is_refused(other_releases, tmp_path):
    with pytest.raises(WestphaliaError, match=r"EN\.ATM\.CO2E\.PC is retired"):
        read_source(worldbank.source("EN.ATM.CO2E.PC"), other_releases, tmp_path)


@pytest.mark.parametrize(
    ("source", "names", "last_year"),
    [(states, ["states2016.csv", "majors2016.csv"], 2016), (capabilities, ["NMC-60-abridged.csv"], 2016)],
)
def test_an_older_release_ends_in_its_own_year(other_releases, tmp_path, source, names, last_year):
    folder = folder_with(tmp_path, *(next(other_releases.rglob(name)) for name in names))
    dataset = read_source(source.SOURCE, folder, tmp_path / "raw", check_sizes=True)
    assert (dataset.coverage.last, len(frames(dataset)["StateYear"])) == (last_year, 15_951)


def test_a_file_that_lacks_its_last_row_is_refused_and_one_that_lacks_another_is_a_revision(space, downloads, tmp_path):
    space.load("states", "contiguity", folder=downloads)
    folder, lines = (
        folder_with(tmp_path, downloads / "contdir.csv"),
        (downloads / "contdir.csv").read_bytes().splitlines(True),
    )
    outcomes = []
    for kept in (lines[:-1], lines[:5] + lines[6:]):
        (folder / "contdir.csv").chmod(0o600)
        (folder / "contdir.csv").write_bytes(b"".join(kept))
        outcomes.append(space.do(Job(sources=["contiguity"]), folder=folder, check_sizes=True)["contiguity"])
    assert "846 rows, where at least 847" in outcomes[0].detail
    assert outcomes[1].changes.removed


def test_a_databank_export_is_added_without_dependencies_or_other_territories(space, downloads, other_releases):
    space.load("states", folder=downloads)
    result = space.run("add", *other_releases.rglob("databank*"), "--name", "wdi")
    assert "'ABW' (2000–2020): not a member" in result.stdout
    serbia = space.api.states("2007:2008", countries="Serbia", columns="sp_pop_totl")
    assert serbia["sp_pop_totl"].notna().tolist() == [False, True]
    own = space.api.states(columns="ny_gdp_pcap_cd")
    space.load("worldbank:NY.GDP.PCAP.CD", folder=downloads)
    assert space.api.states(columns="ny_gdp_pcap_cd").equals(own)


def test_cow_alliances_pass_with_their_errata(downloads, tmp_path):
    allied = frames(read_source(cow_alliances.SOURCE, downloads, tmp_path, check_sizes=True))["ALLIED_WITH"]
    assert allied.query("start_ccode == 260 or end_ccode == 260")["to_year"].max() == 1990
    assert allied.query("start_ccode == 2 and end_ccode == 740 and ongoing")["defenders"].map(list).tolist() == [[2]]


def test_the_organisation_year_file_gives_names(other_releases, tmp_path):
    organizations = frames(read_source(igos.SOURCE, other_releases, tmp_path))["Organization"].set_index("code")
    assert organizations.loc["UN", "name"] == "United Nations"


def test_the_finest_map_in_the_folder_is_used(other_releases, tmp_path):
    borders = frames(read_source(land_borders.SOURCE, other_releases, tmp_path))["BORDERS"]
    assert len(borders.query("start_iso3 == 'ESP' and end_iso3 == 'MAR'")) == 1


def test_any_world_bank_code_can_be_loaded_through_the_settings(space, downloads):
    space.load("states", "worldbank", folder=downloads, indicators=("MS.MIL.XPND.GD.ZS",), check_sizes=True)
    dyad = space.api.dyads(2020, countries="USA")
    assert dyad["ms_mil_xpnd_gd_zs1"].between(3, 4).all()
    assert {"column": "ms_mil_xpnd_gd_zs1", "unit": "% of GDP"}.items() <= dyad.attrs["codebook"][-2].items()
