import json
from functools import partial

import networkx
import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.stored_networks import FIRST_TIE, add_house, save, stored
from westphalia.cli import app
from westphalia.errors import WestphaliaError
from westphalia.network.examples import legislature_frames


@pytest.fixture
def command(space):
    """In this process, which is seconds quicker."""

    def command(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), env=space.environment, catch_exceptions=False)

    return command


def test_a_network_is_added_listed_shown_and_removed(command, tmp_path):
    pairs, units = save(tmp_path, *legislature_frames(4, 2))
    added = command("network", "add", "The House", "--pairs", pairs, "--units", units, "--tie", "Agreement")
    assert "Added the_house: 4 units in 2 periods (1–2), with 12 rows of undirected pairs." in added.stdout
    (listed,) = json.loads(command("network", "list", "--format", "json").stdout)
    assert listed["choices"]["tie"] == "agreement"
    assert "pairs.csv, units.csv" in command("status").stdout
    assert command("network", "remove", "The House").stdout == "Removed the_house.\n"
    with pytest.raises(WestphaliaError, match="no network called 'the_house'"):
        command("analyze", "--on", "the_house")


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".csv", pd.read_csv),
        (".parquet", pd.read_parquet),
        (".dta", pd.read_stata),
        (".xlsx", partial(pd.read_excel, engine="calamine")),
    ],
)
def test_a_panel_is_the_networks_own_in_every_format(space, command, tmp_path, suffix, read):
    add_house(space, outcome="tie")
    out = tmp_path / f"panel{suffix}"
    command("panel", "--on", "house", "--years", "2:", "--columns", "tie,bills,same_party,age", "--lag", "--out", out)
    expected = stored(space).panel(["tie", "bills", "same_party", "age"], lag=True, periods="2:")
    pd.testing.assert_frame_equal(read(out), expected, check_dtype=False)


def test_a_panel_of_units_has_a_codebook_and_replays_until_an_edit_changes_it(space, command, tmp_path):
    add_house(space)
    command("panel", "units", "--on", "house", "--out", tmp_path / "u.csv")
    assert pd.read_csv(tmp_path / "u.csv.codebook.csv")["column"].tolist() == ["member", "term", "party", "age"]
    replay = ("panel", "--replay", tmp_path / "u.csv.manifest.json", "--out", tmp_path / "again.csv")
    assert "identical" in command(*replay).stdout
    space.outside("MATCH (u:NetworkUnitPeriod {id: 2, period: 2}) SET u.age = 20")
    differing = command(*replay)
    assert differing.exit_code == 1
    assert "NetworkUnitPeriod (id 2, period 2) changed to age = 20" in differing.stdout


@pytest.mark.parametrize(("suffix", "read"), [(".gexf", networkx.read_gexf), (".graphml", networkx.read_graphml)])
def test_an_export_keeps_variables_whose_names_the_format_reserves(space, command, tmp_path, suffix, read):
    pairs, units = legislature_frames(4, 2)
    units = units.rename(columns={"party": "label", "age": "start"}).assign(name="<A\x01 & B>")
    space.api.add_network("house", pairs.rename(columns={"bills": "type"}), units)
    space.outside(f"{FIRST_TIE} SET t.type = 7")
    out = tmp_path / f"house{suffix}"
    command("network", "export", "--on", "house", "--year", 1, "--ties", "agreement,type", "--out", out)
    graph = read(out)
    assert graph.nodes["1"]["label"] == "<A\ufffd & B>"
    assert graph.nodes["1"]["label_own"] == "left"
    assert graph.nodes["1"]["start_own"] == units["start"][0]
    assert graph.edges["1", "2"]["type_own"] == 7
    assert graph.edges["1", "2"]["agreement"] == pairs["agreement"][0]


def test_a_year_of_the_states_is_exported(space, command, tmp_path):
    space.load("states", "contiguity")
    command("network", "export", "--year", 2000, "--ties", "contiguity", "--out", tmp_path / "2000.gexf")
    panel = space.api.dyads(2000, columns="contiguity")
    assert networkx.read_gexf(tmp_path / "2000.gexf").number_of_edges() == (panel["contiguity"] > 0).sum() > 0
