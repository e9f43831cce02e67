import duckdb
import pandas as pd
from pydantic import SecretStr

from tests import servers
from tests.publish.totals import assert_keys_hold
from tests.stored_networks import add_house
from westphalia.network.examples import legislature_frames
from westphalia.pipeline.job import Job

PUBLISH = Job(publish=True)


def test_a_network_is_published_to_every_target_without_any_states(space, postgres):
    pairs, _ = add_house(space)
    outcomes, exports = space.do(PUBLISH, csv=True, publish_to=SecretStr(postgres)), space.home / "exports"
    assert [outcome.state for outcome in outcomes.values()] == ["done", "done"]
    total = "SELECT sum(bills) FROM {}network_house_pairs WHERE is_primary = 1"
    with duckdb.connect(exports / "westphalia.duckdb", read_only=True) as database:
        assert database.sql(total.format("")).fetchall() == [(pairs["bills"].sum(),)]
    assert int(servers.sql(postgres, total.format("westphalia."))[0][0]) == pairs["bills"].sum()
    assert pd.read_csv(exports / "csv/network_house_pairs.csv")["bills"].sum() == 2 * pairs["bills"].sum()
    assert space.do(PUBLISH, csv=True)["publish"].state == "unchanged"


def test_a_network_is_not_taken_for_the_users_own_labels(space):
    space.load("states")
    add_house(space)
    space.outside("MATCH (u:NetworkUnit {id: 1}) SET u.seat = 12")
    space.do(PUBLISH)
    tables = space.home / "exports/tables"
    assert not list(tables.glob("own_*"))
    assert pd.read_parquet(tables / "network_house_units.parquet").dropna().to_numpy().tolist() == [[1, 12]]
    assert_keys_hold(tables.parent)


def test_a_removed_networks_tables_go_and_the_hints_name_one_that_is_left(space):
    add_house(space)
    space.api.add_network("other", *legislature_frames(4, 2))
    space.do(PUBLISH)
    space.api.remove_network("house")
    printed = space.run("publish").stdout
    assert {path.name.split("_")[1] for path in space.home.glob("exports/tables/network_*")} == {"other"}
    assert "panel units --on other" in printed
