"""UCDP's releases of events: which speaks for a month, what counts for a pair, and how new ones are found."""

import csv
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.publishers import Publisher
from westphalia.demo.events import FLARE_UP
from westphalia.demo.packing import as_csv, zipped
from westphalia.errors import WestphaliaError
from westphalia.ingest import limits
from westphalia.ingest.sources.ucdp_events import SOURCE, current, releases
from westphalia.ingest.sources.ucdp_events.releases import Edition, by_month
from westphalia.pipeline.job import Job
from westphalia.pipeline.loading import Loader
from westphalia.pipeline.supply import Supply
from westphalia.settings import load_settings

RUSSIA_UKRAINE = {"side_a": "Government of Russia (Soviet Union)", "side_b": "Government of Ukraine"}
ISRAEL_AND_USA = "Government of Israel, Government of United States of America"


def event(number, day, best=1, **other):
    usual = {"id": number, "type_of_violence": 1, **RUSSIA_UKRAINE, "source_article": 'A "line",\nand another'}
    return usual | {"date_start": f"{day} 00:00:00.000", "best": best, "gwnoa": 365, "gwnob": 369} | other


def publish(folder, version, *events):
    folder.mkdir(exist_ok=True)
    path = folder / f"GEDEvent_v{version}.csv"
    if Edition(version).is_final:
        (folder / f"ged{version.replace('_', '')}-csv.zip").write_bytes(zipped({path.name: pd.DataFrame(events)}))
    else:
        path.write_bytes(as_csv(pd.DataFrame(events)))
    return path


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "releases"


@pytest.fixture
def read(folder, tmp_path):
    def read(check_sizes=False):
        return Loader(None, load_settings(tmp_path / "home", folder=folder, check_sizes=check_sizes)).peek(SOURCE)

    return read


def values(dataset, name="ucdp_deaths"):
    """By pair and month, in the direction from the lower code."""
    rows = dataset.tables[0].frame.query("start_ccode <= end_ccode")
    return rows.set_index(["start_ccode", "end_ccode", "month"])[name].dropna().to_dict()


def test_a_quarter_revises_withdraws_and_adds_to_its_months(read, folder):
    publish(folder, "26_0_1", event(1, "2026-01-05", 10), event(2, "2026-01-06", 100))
    publish(folder, "26_01_26_03", event(1, "2026-01-05", 12), event(3, "2026-01-07", 1000))
    assert values(read()) == {(365, 369, 202601): 1012}


def test_the_yearly_release_replaces_candidates_and_only_they_are_provisional(read, folder):
    publish(folder, "25_01_25_12", event(1, "2025-12-05", 10))
    publish(folder, "26_1", event(2, "2025-12-05", 7))
    publish(folder, "26_0_1", event(3, "2025-12-30", 100), event(4, "2026-01-02", 5))
    dataset = read()
    assert values(dataset) == {(365, 369, 202512): 7, (365, 369, 202601): 5}
    assert dataset.months.provisional_from == 202601
    assert dataset.version == "26.1 + 26.0.1"


def test_an_event_that_the_next_month_gives_again_counts_once_in_the_month_of_its_start(read, folder):
    publish(folder, "26_0_1", event(1, "2026-01-30", 10))
    publish(folder, "26_0_2", event(1, "2026-01-30", 15), event(2, "2026-01-31", 1))
    assert values(read()) == {(365, 369, 202601): 16}


def test_dates_outside_a_release_cover_no_month_and_nor_does_a_gap(read, folder):
    publish(folder, "26_0_1", event(1, "2025-12-22", 11), event(2, "2026-01-02"), event(3, "2026-02-01", 2))
    publish(folder, "26_0_3", event(4, "2026-03-02"))
    dataset = read()
    assert list(dataset.months.observed) == [202601, 202603]
    assert {month for *_, month in values(dataset)} == {202601, 202603}
    assert "Left out 2 events that began in a month which no loaded release covers (13 deaths)." in dataset.notes


def test_each_member_of_a_coalition_has_the_event_and_the_split_series_add_up(read, folder):
    sides = {"side_a": "Government of Iran", "side_b": ISRAEL_AND_USA, "gwnoa": 630, "gwnob": ""}
    publish(folder, "26_0_2", event(1, "2026-02-28", 30, **sides))
    dataset = read()
    assert values(dataset) == {(2, 630, 202602): 30, (630, 666, 202602): 30}
    assert sum(values(dataset, "ucdp_events_split").values()) == 1
    assert sum(values(dataset, "ucdp_deaths_split").values()) == 30


def test_gleditsch_and_wards_yemen_is_the_unified_one(read, folder):
    coalition = "Government of United Kingdom, Government of United States of America"
    sides = {"side_a": coalition, "side_b": "Government of Yemen (North Yemen)", "gwnoa": "200;2", "gwnob": 678}
    publish(folder, "26_0_2", event(1, "2026-02-01", **sides))
    assert set(values(read())) == {(2, 679, 202602), (200, 679, 202602)}


def test_a_government_that_matches_no_state_is_listed(read, folder):
    sides = {"side_b": "Government of Atlantis, Government of Ukraine", "gwnob": ""}
    publish(folder, "26_0_2", event(1, "2026-02-01", **sides))
    assert "Left out the governments that match no state: Atlantis." in read().notes


def test_civil_deaths_are_those_between_a_government_and_identified_rebels(read, folder):
    nigeria = {"side_a": "Government of Nigeria", "gwnoa": 475, "gwnob": ""}
    publish(
        folder,
        "26_0_1",
        event(1, "2026-01-01", 5, **nigeria, side_b="JAS"),
        event(2, "2026-01-01", 50, **nigeria, side_b="Civilians", type_of_violence=3),
        event(3, "2026-01-01", 500, **nigeria, side_b="XXX475"),
    )
    dataset = read()
    assert values(dataset, "civil_deaths") == {(475, 475, 202601): 5}
    assert values(dataset) == {}


def test_a_release_without_state_based_violence_covers_its_month(read, folder):
    publish(folder, "26_0_1", event(1, "2026-01-01", type_of_violence=2))
    dataset = read()
    assert len(dataset.tables[0].to_arrow()) == 0
    assert list(dataset.months.observed) == [202601]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"best": -1}, "row 3, column best"),
        ({"date_start": "01/02/2026"}, "row 3, column date_start: it is not a date"),
        ({"id": 1}, "row 3, column id: an earlier row has the same"),
    ],
)
def test_a_bad_value_is_refused_with_its_row(read, folder, bad, message):
    publish(folder, "26_0_1", event(1, "2026-01-01"), event(2, "2026-01-01") | bad)
    with pytest.raises(WestphaliaError, match=message):
        read()


def test_a_file_that_is_cut_within_a_row_is_refused(read, folder):
    path = publish(folder, "26_0_1", event(1, "2026-01-01"), event(2, "2026-01-01"))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(WestphaliaError, match=r"row 3.*cut short"):
        read()


def test_a_file_that_is_cut_between_rows_is_refused(read, folder):
    publish(folder, "26_0_1", event(1, "2026-01-01"))
    with pytest.raises(WestphaliaError, match="at least 1,727 are expected"):
        read(check_sizes=True)


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_a_file_reads_alike_however_it_was_saved(read, folder, separator, encoding):
    rows = pd.DataFrame([event(1, "2026-01-01", 7, source_article="Café")]).rename(columns=str.upper)
    text = "My copy\n\n" + rows.to_csv(sep=separator, index=False, quoting=csv.QUOTE_ALL) + "\n  \n"
    publish(folder, "26_0_1").write_text(text, encoding=encoding)
    assert values(read()) == {(365, 369, 202601): 7}


def test_the_yearly_file_may_be_larger_than_other_tables(read, folder, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 2**20)
    publish(folder, "26_1", *(event(number, "1999-05-01", source_article="text\n" * 400) for number in range(3000)))
    assert values(read()) == {(365, 369, 199905): 3000}


EDITIONS = [Edition(version) for version in ("26_1", "26_0_1", "26_0_2", "26_0_4", "26_01_26_03", "26_01_26_06")]
MONTHS = st.sampled_from([202512, 202601, 202602, 202603, 202604])


@given(st.dictionaries(st.sampled_from(EDITIONS), st.dictionaries(st.integers(0, 8), MONTHS), min_size=1))
def test_no_event_counts_twice_and_none_comes_from_a_release_that_its_month_has_left(published):
    frames = {
        edition: pd.DataFrame([(*row, edition) for row in months.items()], columns=["id", "month", "edition"])
        for edition, months in published.items()
    }
    events, speakers = current(frames), by_month(published)
    assert events["id"].is_unique
    for row in events[events["month"].isin(list(speakers))].itertuples():
        assert row.edition.precedence >= speakers[row.month].precedence


@pytest.fixture
def refresh(folder, tmp_path, monkeypatch):
    """Gets the releases as a refresh in August 2027 would, and gives those to load. It remembers them."""
    possible = list(releases._possible(date(2027, 8, 15)))
    monkeypatch.setattr(releases, "_possible", lambda today: possible)
    folder.mkdir()
    loaded = {}

    def refresh():
        refresh.publisher.requests.clear()
        settings = load_settings(tmp_path / "home", mirror=refresh.publisher.url)
        offered = Supply(settings, settings.home / "raw").offered(SOURCE, dict(loaded))
        loaded.clear()
        loaded.update(offered.files)
        refresh.failure = offered.failure
        return {file.version for file in offered.files.values()}

    with Publisher(folder) as refresh.publisher:
        yield refresh


def test_new_releases_are_found_and_replaced_ones_are_not_fetched(refresh, folder):
    for version in ("26_1", "26_0_1", "26_01_26_03", "26_0_4", "26_0_6"):
        publish(folder, version, event(1, "2026-01-01"))
    assert refresh() == {"26_1", "26_01_26_03", "26_0_4", "26_0_6"}
    assert "GEDEvent_v26_0_1.csv" not in dict(refresh.publisher.requests)
    for version in ("26_01_26_12", "27_0_1"):
        publish(folder, version, event(1, "2026-01-01"))
    assert refresh() == {"26_1", "26_01_26_12", "27_0_1"}
    publish(folder, "27_1", event(1, "2026-01-01"))
    assert refresh() == {"27_1", "27_0_1"}
    assert [name for name, status in refresh.publisher.requests if status == 200] == ["ged271-csv.zip"]


def test_a_release_that_the_publisher_no_longer_serves_stays_and_is_reported(refresh, folder):
    path = publish(folder, "26_0_1", event(1, "2026-01-01"))
    publish(folder, "26_0_2", event(2, "2026-02-01"))
    refresh()
    path.unlink()
    assert refresh() == {"26_0_1", "26_0_2"}
    assert "GEDEvent_v26_0_1.csv (HTTP 404)" in str(refresh.failure)


def test_a_publisher_without_any_release_is_a_failure(refresh):
    with pytest.raises(WestphaliaError, match="no release was found"):
        refresh()


def test_the_demo_world_has_monthly_deaths_and_yearly_ones_for_whole_years(space):
    space.load("states", "ucdp_events")
    ((months, deaths),) = space.outside(
        "MATCH (:State {ccode: $a})-[s:MONTHLY_SERIES {name: 'ucdp_deaths'}]->(:State {ccode: $b}) "
        "RETURN s.months, s.values",
        a=FLARE_UP[0],
        b=FLARE_UP[1],
    )
    assert months[-1] == 202604
    assert deaths[-1] > 10 * max(deaths[:-1])
    yearly = space.api.dyads("1988:2024", columns="ucdp_deaths").set_index(["year", "ccode1", "ccode2"])["ucdp_deaths"]
    assert yearly[1988].isna().all()
    assert yearly[2024, *FLARE_UP] == sum(
        toll for month, toll in zip(months, deaths, strict=True) if month // 100 == 2024
    )
    assert yearly[2024, 2, 200] == 0


def test_a_later_release_withdraws_an_event_from_the_graph_and_the_replaced_file_from_the_home(space, folder):
    space.load("states")
    publish(folder, "26_0_1", event(1, "2026-01-01"), event(2, "2026-01-01", side_b="Government of China", gwnob=710))
    space.load("ucdp_events", folder=folder)
    assert space.load("ucdp_events", folder=folder)["ucdp_events"].state == "unchanged"
    publish(folder, "26_01_26_03", event(1, "2026-01-01", 4), event(3, "2026-03-01", 5))
    space.do(Job(sources=["ucdp_events"]), folder=folder)
    assert space.outside(
        "MATCH (:State {ccode: 365})-[s:MONTHLY_SERIES {name: 'ucdp_deaths'}]->(b) RETURN b.ccode, s.months, s.values"
    ) == [(369, [202601, 202603], [4, 5])]
    assert [path.name for path in space.home.glob("raw/*/GED*")] == ["GEDEvent_v26_01_26_03.csv"]
