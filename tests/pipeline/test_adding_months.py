import json

import pandas as pd
import pytest

from westphalia.errors import WestphaliaError
from westphalia.graphdb.reads import read_monthly_series
from westphalia.pipeline import backups
from westphalia.pipeline.storing import remove_source

MONTHS = pd.DataFrame(
    {"sender": "USA", "target": "GBR", "month": pd.period_range("2000-12", "2001-02", freq="M"), "threats": [1, 2, 3]}
)
STORED = "MATCH (a)-[x:MONTHLY_SERIES]->(b) RETURN a.ccode, b.ccode, x.name, x.months, x.values"
THREATS = [(2, 200, "threats", [200012, 200101, 200102], [1, 2, 3])]


@pytest.fixture
def space(space):
    space.load("states")
    return space


def test_a_frame_of_months_is_stored_with_its_coverage_and_removed_without_a_trace(space):
    before = space.dump()
    space.api.add(MONTHS, "news", fill=0, dry_run=True)
    assert space.dump() == before
    space.api.add(MONTHS, "news", fill=0)
    assert space.outside(STORED) == THREATS
    series = space.graph.read(read_monthly_series)["threats"]
    assert series.fill == 0
    assert series.coverage.observed == {200012: 1, 200101: 1, 200102: 1}
    remove_source(space.graph, space.settings(), "news")
    assert space.dump() == before


def test_a_yearly_table_and_a_monthly_one_replace_each_other(space, tmp_path):
    yearly = "MATCH ()-[x:DYAD_SERIES]->() RETURN x.years, x.values"
    by_year = MONTHS.assign(year=MONTHS["month"].dt.year)
    MONTHS.to_csv(tmp_path / "news.csv", index=False)
    space.api.add(by_year.assign(bluffs=1), "news", aggregate="sum")
    report = json.loads(space.run("add", tmp_path / "news.csv", "--name", "news", "--format", "json").stdout)
    assert report["unit"] == "directed dyad-month"
    assert report["dropped"] == ["bluffs"]
    assert space.outside(yearly) == []
    assert space.outside(STORED) == THREATS
    space.api.add(by_year, "news", aggregate="sum")
    assert space.outside(yearly) == [([2000, 2001], [1, 5])]
    assert space.outside(STORED) == []
    assert space.graph.read(read_monthly_series) == {}


def test_a_name_that_a_monthly_panel_has_is_refused_with_one_that_loads(space):
    space.api.add(MONTHS, "news")
    space.api.add(pd.DataFrame({"iso3": ["USA"], "year": [2000], "seats": [1]}), "yearly")
    names = ["threats", "threats_reverse", "ucdp_deaths", "gdelt_hostility", "name1", "cinc", "mid_onset", "seats2"]
    table = MONTHS.assign(**dict.fromkeys(names, 1))
    with pytest.raises(WestphaliaError) as refusal:
        space.api.add(table, "more", columns=names)
    assert [name for name in names if f"--rename {name}={name}_own" not in str(refusal.value)] == []
    space.api.add(table, "more", columns=names, rename={name: f"{name}_own" for name in names})
    assert "cinc_own" in space.graph.read(read_monthly_series)
    with pytest.raises(WestphaliaError, match="threats, a column of user:news"):
        space.api.add(pd.DataFrame({"iso3": ["USA"], "year": [2000], "threats": [1]}), "yearly")


def test_a_backup_brings_back_a_monthly_table(space, tmp_path):
    space.api.add(MONTHS, "news", fill=0)
    before = space.dump()
    backups.write_backup(space.graph, tmp_path / "saved.zip")
    remove_source(space.graph, space.settings(), "news")
    assert space.run("db", "restore", tmp_path / "saved.zip").returncode == 0
    assert space.dump() == before
    remove_source(space.graph, space.settings(), "news")
    assert space.outside(STORED) == []
