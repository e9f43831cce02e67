"""GDELT's daily exports: what counts, and how a run resumes."""

import io
import logging
import os
import shutil
import subprocess
import time
from collections import Counter
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.publishers import Publisher
from tests.support import COMMAND, run
from westphalia.demo.packing import zipped
from westphalia.errors import WestphaliaError
from westphalia.ingest.sources.gdelt import SOURCE, exports, fetching
from westphalia.pipeline.backups import KEPT
from westphalia.pipeline.supply import Supply
from westphalia.settings import load_settings

DAYS = [date(2024, 1, 30), date(2024, 1, 31), date(2024, 2, 1), date(2024, 2, 2), date(2024, 2, 3)]


def line(day, actor="IND", target="PAK", quad=4, actor_code=None):
    cells = {1: f"{day:%Y%m%d}", 5: actor_code or actor, 6: '"NAME', 7: actor, 15: target, 17: target, 29: str(quad)}
    return "\t".join(cells.get(at, "") for at in range(exports.WIDTH)) + "\n"


def reduced(day, *lines):
    counts = exports.reduce(io.BytesIO("".join(lines).encode()), day)
    return {key: number for key, number in counts.stack().items() if number}


def publish(folder, day, *lines):
    folder.mkdir(exist_ok=True)
    name = exports.name_of(day)
    (folder / f"{name}.zip").write_bytes(zipped({name: "".join(lines or [line(day)]).encode()}))


def values(dataset, name="gdelt_material_conflict"):
    return dataset.tables[0].frame.set_index(["start_ccode", "end_ccode", "month"])[name].dropna().to_dict()


CODES = st.sampled_from(["IND", "PAK", "EUR", ""])


@given(st.lists(st.tuples(CODES, CODES, st.integers(1, 4)), min_size=1))
def test_every_event_between_two_codes_counts_once_in_its_direction_and_class(events):
    expected = Counter((a, b, exports.CLASSES[quad - 1]) for a, b, quad in events if a and b and a != b)
    assert reduced(DAYS[0], *(line(DAYS[0], *event) for event in events)) == expected


def test_only_the_events_of_the_exports_own_month_count():
    dated = [DAYS[1], DAYS[0], date(2023, 12, 31), date(2023, 1, 31), date(2014, 1, 31)]
    assert reduced(DAYS[1], *map(line, dated)) == {("IND", "PAK", "material_conflict"): 2}


def test_the_events_that_the_first_export_of_2020_dates_1920_count():
    assert reduced(date(2020, 1, 1), line(date(1920, 1, 1))) == {("IND", "PAK", "material_conflict"): 1}


def test_romania_counts_although_its_actors_have_no_country():
    lines = line(DAYS[0], "", actor_code="ROUGOV"), line(DAYS[0], "", actor_code="GOV")
    assert reduced(DAYS[0], *lines) == {("ROU", "PAK", "material_conflict"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (line(DAYS[0]) + line(DAYS[0])[:30], "row 2: it does not have the 58 cells"),
        (line(DAYS[0], quad=7), "not 1, 2, 3 or 4"),
        (line(DAYS[2]), "no event of January 2024"),
        ("", "not as GDELT publishes it"),
    ],
)
def test_what_is_no_export_of_that_day_is_refused(text, message):
    with pytest.raises(WestphaliaError, match=message):
        reduced(DAYS[0], text)


def test_the_default_span_is_24_whole_months_and_this_one_to_yesterday():
    days = fetching.span(None, date(2027, 1, 3))
    assert (days[0], days[-1]) == (date(2025, 1, 1), date(2027, 1, 2))


@pytest.fixture
def publisher(tmp_path):
    (tmp_path / "published").mkdir()
    with Publisher(tmp_path / "published") as server:
        yield server


@pytest.fixture
def fetch(publisher, tmp_path, monkeypatch):
    """One run over `DAYS`, which gives what would be loaded."""
    monkeypatch.setattr(fetching, "span", lambda since, today: DAYS)

    def fetch(home="home", **options):
        publisher.requests.clear()
        settings = load_settings(tmp_path / home, mirror=publisher.url, **options)
        offered = Supply(settings, settings.home / "raw").offered(SOURCE, {})
        fetch.failure, fetch.asked = offered.failure, {name[:8] for name, _ in publisher.requests}
        return SOURCE.read(offered.files)

    return fetch


def test_a_day_that_is_not_served_is_missing_until_it_is_and_only_that_is_asked_for_again(fetch, publisher):
    for day in {*DAYS} - {DAYS[3]}:
        publish(publisher.folder, day)
    dataset = fetch()
    assert dataset.months.observed == {202401: 2 / 31, 202402: 2 / 29}
    assert "No export for 1 day, missing and not quiet: 2024-02-02." in dataset.notes
    publish(publisher.folder, DAYS[3])
    assert values(fetch()) == {(750, 770, 202401): 2, (750, 770, 202402): 3}
    assert fetch.asked == {"20240202"}


def test_regions_are_left_out_and_listed_and_older_codes_are_states(fetch, publisher):
    publish(publisher.folder, DAYS[0], *(line(DAYS[0], code) for code in ("EUR", "TMP", "ROM", "ROU")))
    dataset = fetch()
    assert values(dataset) == {(360, 770, 202401): 2, (860, 770, 202401): 1}
    assert "Left out the codes of regions and territories: EUR." in dataset.notes


def test_the_states_that_gdelt_passes_over_are_missing_unless_they_have_events(fetch, publisher):
    publish(publisher.folder, DAYS[0], line(DAYS[0], "", actor_code="ROUGOV"))
    assert {series.uncovered_states for series in fetch().tables[0].monthly} == {(341, 346, 347, 349)}


def test_a_day_without_an_event_between_states_is_a_quiet_one(fetch, publisher):
    publish(publisher.folder, DAYS[0], line(DAYS[0], "IND", "IND"))
    dataset = fetch()
    assert dataset.months.observed == {202401: 1 / 31}
    assert values(dataset) == {}


def test_the_size_is_said_before_the_first_request(fetch, publisher, caplog):
    caplog.set_level(logging.INFO)
    publish(publisher.folder, DAYS[0])
    fetch()
    assert caplog.text.index("5 days from 2024-01-30 on: roughly 50 MB") < caplog.text.index("HTTP Request")


@pytest.mark.parametrize("fault", ["half a zip", "page", 400])
def test_one_bad_day_does_not_stop_the_others(fetch, publisher, fault):
    for day in DAYS:
        publish(publisher.folder, day)
    publisher.faults["20240201"] = [fault]
    assert fetch().rows == len(DAYS) - 1
    assert fetch().rows == len(DAYS)


def test_a_run_stops_when_the_publisher_is_down_and_keeps_what_it_has(fetch, publisher):
    publish(publisher.folder, DAYS[-1])
    publisher.faults["2024"] = [None, 400, 400, 400]
    assert fetch().rows == 1
    assert "HTTP 400" in str(fetch.failure)
    assert "20240130" not in fetch.asked


def test_a_publisher_that_serves_no_day_is_a_failure(fetch):
    with pytest.raises(WestphaliaError, match="nor any later one is served"):
        fetch()


def test_what_a_backup_keeps_is_enough_to_resume_and_holds_no_export(fetch, publisher, tmp_path):
    for day in DAYS:
        publish(publisher.folder, day)
    fetch()
    assert {path.suffix for path in (tmp_path / "home").rglob("*.*")} == {".parquet", ".json"}
    for name in (name for name in KEPT if (tmp_path / "home" / name).is_dir()):
        shutil.copytree(tmp_path / "home" / name, tmp_path / "restored" / name)
    assert fetch("restored").rows == len(DAYS)
    assert fetch.asked == set()


def test_a_folders_exports_count_once_and_are_not_downloaded(fetch, publisher, tmp_path):
    publish(tmp_path / "saved", DAYS[0])
    (tmp_path / "saved" / exports.name_of(DAYS[0])).write_text(line(DAYS[0]))
    publish(publisher.folder, DAYS[1])
    assert fetch(folder=tmp_path / "saved", download=True).rows == 2
    assert "20240130" not in fetch.asked


@pytest.mark.parametrize(
    ("words", "message"), [(["gdelt", "--since", "2010-01"], "run from 2013-04"), (["--since", "2020-01"], "name it")]
)
def test_a_span_that_cannot_be_had_is_refused(words, message):
    assert message in run("load", *words).stderr


def test_a_killed_load_loses_nothing_and_the_next_fetches_the_rest_into_the_graph(space, publisher):
    today = datetime.now(UTC).date()
    since = f"{date(today.year - (today.month == 1), (today.month - 2) % 12 + 1, 1):%Y-%m}"
    days = fetching.span(since, today)
    for day in days:
        publish(publisher.folder, day)
    space.load("states")
    stalled = f"{days[9]:%Y%m%d}"
    publisher.faults[stalled] = ["stall"]
    environment = {**space.environment, "WESTPHALIA_MIRROR": publisher.url}
    with subprocess.Popen([*COMMAND, "load", "gdelt", "--since", since], env=os.environ | environment) as process:
        while not any(name.startswith(stalled) for name, _ in publisher.requests):
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    publisher.requests.clear()
    space.load("gdelt", folder=None, mirror=publisher.url)
    assert [name for name, status in publisher.requests if status == 200] == [
        f"{exports.name_of(day)}.zip" for day in days[9::-1]
    ]
    assert space.outside(
        "MATCH (a)-[s:MONTHLY_SERIES]->(b) RETURN a.ccode, b.ccode, s.name, reduce(n = 0, v IN s.values | n + v)"
    ) == [(750, 770, "gdelt_material_conflict", len(days))]


def test_an_export_that_is_cut_within_a_row_is_refused_however_long_it_is():
    day = date(2024, 5, 2)
    lines = [line(day)] * 5000
    assert reduced(day, line(day)[:20] + "\n", *lines)
    with pytest.raises(WestphaliaError, match="cut short"):
        reduced(day, *lines, line(day)[:20])
