import hashlib

import pytest

from tests.support import unpack
from westphalia.demo.packing import zipped
from westphalia.errors import WestphaliaError
from westphalia.ingest import discover, limits
from westphalia.ingest.sources import capabilities, land_borders, worldbank

NMC = capabilities.SOURCE.files["capabilities"]
NAME = "NMC-70-abridged.csv"


@pytest.fixture
def find(tmp_path):
    def find(files, file=NMC):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content)
        return discover.find(file, tmp_path / "in", tmp_path / "raw")

    return find


@pytest.mark.parametrize(
    "files",
    [
        {NAME: b"data"},
        {"nmc-70-ABRIDGED (1).CSV": b"data"},
        {f"NMCv7/unpacked/{NAME}": b"data"},
        {"renamed.zip": zipped({NAME: b"data", f"__MACOSX/._{NAME}": b"junk"})},
        {"NMCv7.zip": zipped({"NMCv7/NMC-v7-abridged.zip": zipped({NAME: b"data"})})},
        {NAME: b"data", "NMCv7.zip": zipped({NAME: b"data"}), "holiday.zip": b"not a zip"},
        {NAME: b"data", "NMC-60-abridged.csv": b"older"},
    ],
)
def test_a_file_is_found_by_name_and_kept_under_its_checksum(find, files):
    raw = find(files)
    assert (raw.path.read_bytes(), raw.version, raw.path.parent.name) == (
        b"data",
        "70",
        hashlib.sha256(b"data").hexdigest(),
    )


def test_an_absent_file_is_no_error(find):
    assert find({"other.csv": b"data"}) is None


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"NMCv7.zip": b"<html>Forbidden</html>"}, "NMCv7.zip is not a whole zip: it is a web page"),
        ({"NMCv7.zip": zipped({NAME: b"data" * 99})[:60]}, "damaged or cut short"),
        ({NAME: b"\n<!DOCTYPE html>"}, "is a web page"),
        ({NAME: b"one", "NMCv7.zip": zipped({NAME: b"two"})}, "two copies of one release that differ"),
    ],
)
def test_a_broken_or_ambiguous_copy_is_refused(find, files, message):
    with pytest.raises(WestphaliaError, match=message):
        find(files)


def test_a_file_that_would_unpack_past_the_limit_is_refused(find, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(WestphaliaError, match="over the limit"):
        find({"NMCv7.zip": zipped({NAME: b"0" * 1001})})


def test_an_unpacked_shapefile_is_the_same_as_its_zip(find, world):
    parts = dict(unpack(world, f"countries.{suffix}") for suffix in ("shp", "shx", "dbf", "prj", "cpg"))
    file = land_borders.SOURCE.files["countries"]
    unpacked = find(parts, file)
    assert find({"ne.zip": zipped(parts)}, file) == unpacked


def test_of_two_world_bank_downloads_the_later_vintage_wins(find, world):
    name, content = unpack(world, "SP.POP.TOTL")
    newer = content.replace(b"2025-07-01", b"2026-01-01")
    found = find({name.replace("_1.", "_999."): content, name: newer}, worldbank.source("SP.POP.TOTL").files["series"])
    assert found.path.read_bytes() == newer
