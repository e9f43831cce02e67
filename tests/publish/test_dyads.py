import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from westphalia.output import parquet
from westphalia.pipeline.job import Job
from westphalia.publish.duck.loading import MOST_REPEATED

SERIES = """
    MATCH (a:State), (b:State) WHERE a <> b AND (a.ccode + 2 * b.ccode) % 3 > 0
    UNWIND ['flow', 'state_x0x'] AS name
    CREATE (a)-[x:DYAD_SERIES {name: name, years: [2020, 2022]}]->(b)
    SET x.values = [a.ccode + 0.5, 1.0 * b.ccode * size(name)]
"""


def test_a_wide_table_that_is_made_in_slices_equals_the_panel_in_parquet_and_in_duckdb(space, monkeypatch):
    monkeypatch.setattr(parquet, "CELLS", 200_000)
    monkeypatch.setattr("westphalia.states.panel.PART", 50_000)
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y")
    rows = space.api.states(columns=["year"])[["ccode", "year"]].iloc[3:]
    names = [f"x{number}x" for number in range(MOST_REPEATED // 2 + 1)]
    random = np.random.default_rng(0)
    space.api.add(rows.assign(**{name: random.random(len(rows)) for name in names}), "mine", codes="cow")
    space.outside(SERIES)
    space.outside("MATCH (a:State {ccode: 2}), (b:State {ccode: 200}) CREATE (a)-[:DYAD_SERIES {note: 'No name'}]->(b)")
    outcome = space.do(Job(publish=True))["publish"]
    assert outcome.state == "done", outcome.detail

    exports = space.home / "exports"
    file = pq.ParquetFile(exports / "tables/fact_dyad_year.parquet")
    assert file.num_row_groups > 3
    published, panel = file.read().to_pandas(), space.api.dyads(directed=True)
    same = {f"{side}_{name}": f"{name}{which}" for name in names for which, side in ((1, "state"), (2, "partner"))}
    same |= {"flow": "flow", "flow_reverse": "flow_reverse", "state_x0x_own": "state_x0x"}
    np.testing.assert_array_equal(published[list(same)], panel[list(same.values())].astype(float))
    assert published[list(same)].notna().any().all()
    assert (
        pq.read_metadata(exports / "graph/DYAD_SERIES.parquet").num_rows
        == space.outside("MATCH ()-[x:DYAD_SERIES]->() RETURN count(x)")[0][0]
    )

    space.outside("MATCH (s:State {ccode: 2}) SET s.name = 'Renamed'")
    assert space.do(Job(publish=True))["publish"].notes == ()
    with duckdb.connect(exports / "westphalia.duckdb", read_only=True) as database:
        assert database.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall() == [
            ("fact_dyad_year",)
        ]
        joined = database.sql("FROM fact_dyad_year ORDER BY year, ccode, partner_ccode").to_arrow_table()
    pd.testing.assert_frame_equal(joined.to_pandas(), published)


def test_trade_dependence_is_published_once_trade_and_gdp_are_loaded(space):
    space.load("states", "trade")
    assert space.do(Job(publish=True))["publish"].state == "done"
    assert "trade_dependence" not in pq.read_schema(space.home / "exports/tables/fact_dyad_year.parquet").names
    space.load("worldbank:NY.GDP.PCAP.CD", "worldbank:SP.POP.TOTL")
    assert space.do(Job(publish=True))["publish"].state == "done"
    published = pd.read_parquet(space.home / "exports/tables/fact_dyad_year.parquet")["trade_dependence"]
    panel = space.api.dyads(columns=["trade_dependence"], directed=True)
    np.testing.assert_array_equal(published, panel["trade_dependence"].astype(float))
    assert published.gt(0).any()
