"""A panel's manifest, and making the panel again from it."""

import hashlib
import json

import pandas as pd
import pytest

from tests.support import LIFE, edit, setting
from westphalia.errors import WestphaliaError
from westphalia.graphdb.panels import PanelOptions, read_panel
from westphalia.pipeline.replaying import read_manifest, replay
from westphalia.pipeline.storing import remove_source
from westphalia.publish.panel_files import files_beside, write_panel

GUARANTEE = "MATCH (:State {ccode: 2})-[t:ALLIED_WITH {alliance: 9003}]-()"
COUPS = pd.DataFrame({"ccode": [2, 200], "year": 1960, "coups": [1, 0]})


def write(space, path, **options):
    write_panel(*read_panel(space.graph, PanelOptions(**options)), path)
    return files_beside(path).manifest


def again(space, manifest, name="again.csv"):
    return replay(space.graph, manifest, read_manifest(manifest), manifest.with_name(name))


def test_the_command_says_what_an_edit_changes_and_a_replay_names_it(space, tmp_path):
    space.load("states", "alliances")
    out, manifest = tmp_path / "dyads.csv", tmp_path / "dyads.csv.manifest.json"
    making = ["panel", "dyads", "--years", "1990:1999", "--columns", "allied,either_major", "--out"]
    assert "edits" not in space.run(*making, out).stdout
    assert json.loads(manifest.read_text())["output"]["sha256"] == hashlib.sha256(out.read_bytes()).hexdigest()
    same = space.run("panel", "--replay", manifest, "--out", tmp_path / "same.csv")
    assert same.stdout.startswith("The panel is identical.")
    assert (tmp_path / "same.csv").read_bytes() == out.read_bytes()

    space.outside(f"{GUARANTEE} DELETE t")
    other = space.run("panel", "--replay", manifest, "--out", tmp_path / "other.dta")
    assert other.returncode == 1
    assert "These columns differ: allied." in other.stdout
    assert "1 edit bearing on it now, and not in the manifest: ALLIED_WITH (source atop, alliance 9003" in other.stdout
    assert "change 10 rows, in allied" in space.run(*making, tmp_path / "edited.csv").stdout
    assert pd.read_csv(tmp_path / "edited.csv.codebook.csv").query("edited == 1")["column"].tolist() == ["allied"]
    assert "Your edits: 1 (ALLIED_WITH 1)" in space.run("status").stdout


def test_a_manifest_lists_only_the_edits_that_touch_its_panel_and_no_value_of_a_publisher(space, tmp_path):
    space.load("states", "capabilities", "alliances")
    usa = "MATCH (y:StateYear {ccode: 2, year: $year})"
    ((published,),) = space.outside(f"{usa} RETURN y.cinc", year=1995)
    space.outside(f"{usa} SET y.cinc = 0.5", year=1950)
    space.outside(f"{usa} SET y.milex = 1.0", year=1995)
    space.outside(f"{GUARANTEE} DELETE t")
    options = {"unit": "states", "years": "1990:1999", "columns": ["cinc"]}
    assert read_manifest(write(space, tmp_path / "a.csv", **options))["edits"]["count"] == 0
    space.outside(f"{usa} SET y.cinc = 0.25", year=1995)
    manifest = write(space, tmp_path / "a.csv", **options)
    listed = [{"where": "StateYear (ccode 2, year 1995)", "change": "changed", "values": {"cinc": 0.25}}]
    assert read_manifest(manifest)["edits"] == {"count": 1, "listed": listed, "rows": 1, "columns": ["cinc"]}
    assert str(published) not in manifest.read_text()
    assert str(tmp_path) not in manifest.read_text()


def test_a_publishers_row_under_a_corrected_key_is_listed_without_its_values(space, tmp_path):
    space.load("states", "alliances")
    space.outside(f"{GUARANTEE} SET t.alliance = 1, t.consultation = true")
    listed = read_manifest(write(space, tmp_path / "a.csv", unit="dyads", years=2000))["edits"]["listed"]
    assert sorted((edit["change"], edit["values"]) for edit in listed) == [("added", {}), ("deleted", {})]


def test_a_replay_names_the_source_or_the_table_that_differs(space, tmp_path):
    space.load("states", LIFE)
    space.api.add(COUPS, "coups")
    manifest = write(space, tmp_path / "a.parquet", unit="states", years="1960:")
    space.api.add(COUPS.rename(columns={"coups": "riots"}), "riots")
    assert not again(space, manifest).differences

    edit(space.folder, "*LE00*", "API", setting(0, "1960", "50"))
    space.load(LIFE)
    replayed = again(space, manifest)
    assert replayed.differences == ["These columns differ: life_expectancy."]
    assert replayed.causes[0].startswith(f"The source {LIFE} was release")
    assert replayed.causes[1:] == ["These inputs hold other values: StateYear.life_expectancy."]

    original = (tmp_path / "a.parquet").read_bytes()
    assert not again(space, manifest, "a.parquet").is_written
    assert (tmp_path / "a.parquet").read_bytes() == original
    remove_source(space.graph, space.settings(), "coups")
    with pytest.raises(WestphaliaError, match=r"Your table coups was .*, and is not added"):
        again(space, manifest)


def test_a_frames_manifest_replays_too(space, tmp_path):
    space.load("states", "contiguity")
    (manifest := tmp_path / "frame.json").write_text(space.api.dyads((2000, 2001), relevant=True).attrs["manifest"])
    assert not again(space, manifest).differences


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ccode,year\n", "is not a manifest"),
        ('{"format": 99, "command": "panel"}', "newer Westphalia"),
        ('{"format": 1, "command": "sar"}', "manifest of `sar`, not of a panel"),
        ('{"format": 1, "command": "panel", "options": {"unit": "planets"}}', r"damaged: .*options\.states\.unit"),
    ],
)
def test_a_file_that_is_no_panels_manifest_is_refused_in_words(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(WestphaliaError, match=message):
        read_manifest(tmp_path / "a.json")
