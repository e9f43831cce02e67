"""Finding each publisher's current release, and reading it as what it is."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest

from tests.publishers import Publisher, tarred
from tests.support import frames, read_source, unpack
from westphalia.demo.packing import as_csv, zipped
from westphalia.errors import WestphaliaError
from westphalia.ingest.discover import find
from westphalia.ingest.download import Downloader, DownloadError
from westphalia.ingest.source import Release
from westphalia.ingest.sources import armed_conflicts, democracy, ideal_points, sea_borders, territories
from westphalia.pipeline import registry
from westphalia.settings import load_settings


@pytest.fixture
def publisher(world, tmp_path):
    with Publisher(shutil.copytree(world, tmp_path / "published")) as server:
        yield server


@pytest.fixture
def get(publisher, tmp_path):
    def get(source, loaded=None, **settings):
        settings = load_settings(tmp_path / "home", mirror=publisher.url, **settings)
        (source,) = (declared for declared in registry.sources(settings) if declared.name == source.name)
        (file,) = source.files.values()
        return Downloader(settings).get(file, source.terms, tmp_path / "home/raw", loaded)

    return get


def release_conflicts(publisher, release):
    _, rows = unpack(publisher.folder, "UcdpPrio")
    archive = zipped({f"UcdpPrioConflict_v{release}_1.csv": rows})
    (publisher.folder / f"ucdp-prio-acd-{release}1-csv.zip").write_bytes(archive)


def test_ucdps_latest_yearly_release_is_found(get, publisher):
    assert get(armed_conflicts.SOURCE).version == "26_1"
    for release in (27, 28):
        release_conflicts(publisher, release)
    assert get(armed_conflicts.SOURCE).version == "28_1"


@pytest.mark.parametrize(("release", "cited"), [(25, "1989–2024"), (26, "1989–2025"), (27, "version 27.1")])
def test_a_release_of_ucdp_is_cited_as_itself(world, tmp_path, release, cited):
    (tmp_path / f"UcdpPrioConflict_v{release}_1.csv").write_bytes(unpack(world, "UcdpPrio")[1])
    source = armed_conflicts.SOURCE
    unbounded = replace(source, files={"conflicts": replace(source.files["conflicts"], releases={"": Release(0)})})
    assert cited in str(read_source(unbounded, tmp_path, tmp_path / "home/raw").references[0])


@pytest.mark.parametrize(
    "name", ["IdealpointestimatesFP_2027FP.csv", "IdealpointsJuly2027.tab", "Idealpointestimates1946-2027.tab"]
)
def test_dataverses_latest_estimates_are_found(get, publisher, name):
    assert get(ideal_points.SOURCE).name == "IdealpointestimatesFP_2026FP.csv"
    shutil.copy(next(publisher.folder.glob("Idealpoint*")), publisher.folder / name)
    assert get(ideal_points.SOURCE).name == name


def test_without_dataverses_list_the_known_release_serves_but_never_replaces_a_later_one(get, publisher):
    publisher.faults["persistentId"] = [404, 404]
    known = get(ideal_points.SOURCE)
    assert known.version == "FP_2026FP"
    with pytest.raises(DownloadError, match="the search for a new release failed"):
        get(ideal_points.SOURCE, replace(known, name="IdealpointestimatesFP_2027FP.csv"))


def test_of_two_series_of_ideal_points_the_one_from_final_passage_is_read(tmp_path):
    (tmp_path / "IdealpointsJuly2025.csv").write_text("ccode,year,IdealPointAll,IdealPointFP\n2,1964,1.5,2.5\n")
    dataset = read_source(ideal_points.SOURCE, tmp_path, tmp_path / "home/raw")
    assert frames(dataset)["StateYear"][["year", "ideal_point"]].to_numpy().tolist() == [[1964, 2.5]]
    assert dataset.version == "July2025 (final passage, by calendar year)"


@pytest.mark.parametrize(
    ("taken", "passed_over"),
    [
        ("Idealpointestimates1946-2025.tab", "IdealpointestimatesAll_Jun2024.csv"),
        ("Idealpointestimates1946-2025.tab", "IdealpointsJuly2025.csv"),
        ("IdealpointestimatesFP_2026FP.csv", "Idealpointestimates1946-2025.csv"),
        ("IdealpointestimatesFP_2026FP.csv", "IdealpointestimatesAll_Jun2026.csv"),
        ("IdealpointsJuly2025 (1).csv", "IdealpointsMarch2025.csv"),
        ("IdealpointestimatesAll_Apr2020.csv", "idealpoints_lagged_20260901.csv"),
        ("IdealpointestimatesAll_Apr2020.csv", "IdealpointsJuly2025_mine.csv"),
    ],
)
def test_of_a_folders_ideal_points_only_the_publishers_latest_are_kept(tmp_path, taken, passed_over):
    for name in (taken, passed_over):
        (tmp_path / name).write_text(name)
    assert find(ideal_points.SOURCE.files["estimates"], tmp_path, tmp_path / "home/raw").name == taken
    assert [path.name for path in tmp_path.glob("home/raw/*/*")] == [taken]


def test_the_sea_zones_are_sent_again_only_when_their_list_changes(get, publisher):
    first = get(sea_borders.SOURCE)
    get(sea_borders.SOURCE)
    assert [name for name, _ in publisher.requests] == ["listing", "zones", "listing"]
    with next(publisher.folder.glob("*EEZ*")).open("ab") as zones:
        zones.write(b"\0")
    assert get(sea_borders.SOURCE).sha256 == first.sha256, "The day of the request is no change"
    assert publisher.requests[-1] == ("zones", 200)


@pytest.mark.parametrize("name", ["cshapes_2.0.tar.gz", "cshapes_2.0 (1).tar.gz", "cshapes_2.0.tar (1).gz"])
def test_of_the_two_editions_in_cshapes_package_the_one_with_cow_codes_is_taken(tmp_path, name):
    editions = {f"cshapes/inst/extdata/cshapes_2_{codes}.topojson": codes.encode() for codes in ("gw", "cow")}
    (tmp_path / name).write_bytes(tarred(editions))
    assert find(territories.SOURCE.files["shapes"], tmp_path, tmp_path / "home/raw").path.read_bytes() == b"cow"


def test_an_address_in_the_settings_gives_the_release_that_its_name_says(get, publisher):
    shutil.copy(next(publisher.folder.glob("Idealpoint*")), publisher.folder / "IdealpointestimatesFP_2030.csv")
    for path in ("IdealpointestimatesFP_2030.csv", "datafile/14098430"):
        addresses = {"ideal_points": {"estimates": f"{publisher.url}/{path}"}}
        assert get(ideal_points.SOURCE, addresses=addresses).version == "FP_2030"
    assert "listing" not in dict(publisher.requests)


def test_an_address_that_names_no_release_is_refused_without_its_token(get, publisher):
    (publisher.folder / "latest.csv").write_text("ccode,year")
    with pytest.raises(DownloadError, match="its release is unknown") as caught:
        get(ideal_points.SOURCE, addresses={"ideal_points": f"{publisher.url}/latest.csv?token=hunter2"})
    assert "hunter2" not in repr(caught.value.missing)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"addresses": {"war": "http://127.0.0.1/a"}}, "Did you mean wars"),
        ({"addresses": {"states": {"major": "http://127.0.0.1/a"}}}, "Did you mean majors"),
        ({"addresses": {"alliances": "http://127.0.0.1/a"}, "alliances": "cow"}, "never downloaded"),
    ],
)
def test_an_address_for_no_downloadable_file_is_refused(tmp_path, settings, message):
    with pytest.raises(WestphaliaError, match=message):
        registry.sources(load_settings(tmp_path, **settings))


def democracy_export(folder, column, rows):
    table = pd.DataFrame(
        [("Norway", "NOR", year, 0.9) for year in range(1900, 2000)] + [("Zimbabwe", "ZWE", 1999, 0.3)]
    )
    (folder / "electoral-democracy-index.csv").write_bytes(
        as_csv(table[rows].set_axis(["entity", "code", "year", column], axis=1))
    )
    file = replace(democracy.SOURCE.files["index"], releases={"": Release(len(table))})
    return read_source(replace(democracy.SOURCE, files={"index": file}), folder, folder / "home/raw", check_sizes=True)


@pytest.mark.parametrize("column", ["electdem_vdem__estimate_best", "Electoral democracy index"])
def test_v_dem_is_read_by_either_name_and_with_a_row_fewer(tmp_path, column):
    assert democracy_export(tmp_path, column, slice(1, None)).rows == 100


@pytest.mark.parametrize("rows", [slice(-1), slice(10, None)], ids=["its end", "a tenth"])
def test_v_dem_is_refused_if_it_lacks(tmp_path, rows):
    with pytest.raises(WestphaliaError, match="are expected"):
        democracy_export(tmp_path, "Electoral democracy index", rows)
