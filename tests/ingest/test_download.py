import logging

import pytest

from westphalia.ingest.download import Downloader, DownloadError
from westphalia.ingest.sources import contiguity, disputes
from westphalia.ingest.web import ATTEMPTS
from westphalia.settings import load_settings


@pytest.fixture
def get(publisher, tmp_path):
    def get(source=contiguity.SOURCE):
        downloader = Downloader(load_settings(tmp_path, mirror=publisher.url, download_timeout=0.3))
        return [downloader.get(file, source.terms, tmp_path / "raw") for file in source.files.values()]

    return get


def test_an_unchanged_file_is_not_sent_twice_and_the_terms_show_once(get, publisher, caplog):
    caplog.set_level(logging.INFO)
    assert get() == get()
    assert [status for _, status in publisher.requests] == [200, 304]
    assert caplog.text.count("No commercial use") == 1


def test_two_files_in_one_archive_take_one_request(get, publisher):
    assert [raw.name for raw in get(disputes.SOURCE)] == ["MIDA 5.0.csv", "MIDB 5.0.csv"]
    assert len(publisher.requests) == 1


@pytest.mark.parametrize("fault", [500, 429, "cut", "stall"])
def test_a_passing_fault_is_retried(get, publisher, fault):
    publisher.faults["Contiguity"] = [fault]
    assert get()[0].name == "contdir.csv"
    assert len(publisher.requests) == 2


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        (403, "HTTP 403", 1),
        (503, "HTTP 503", ATTEMPTS),
        ("page", "web page", 1),
        ("half a zip", "zip", 1),
        ("stall", "no answer", ATTEMPTS),
    ],
)
def test_a_lasting_fault_is_named_and_the_next_try_succeeds(get, publisher, fault, cause, requests):
    publisher.faults["Contiguity"] = [fault] * requests
    with pytest.raises(DownloadError, match=cause):
        get()
    assert len(publisher.requests) == requests
    assert get()[0].name == "contdir.csv"
