import pandas as pd

from westphalia.pipeline.job import Job

USA = "MATCH (x:StateYear {ccode: 2, year: 2020})"
REFUSED = [
    (USA, "cinc", "'high'", "StateYear.cinc should hold float values"),
    (USA, "year", "9223372036854775807", "year 9223372036854775807"),
    (USA, "ccode", "9223372036854775807", "has the ccode 9223372036854775807"),
    ("MATCH (x:State {ccode: 2})", "ccode", "null", "has no"),
    ("MATCH (x:Source {name: 'states'})", "version", "null", "Source states has no text as its version"),
]


def test_an_edit_is_either_published_or_refused_by_name(space):
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y")
    for match, name, value, message in REFUSED:
        ((node, before),) = space.outside(
            f"{match} WITH x, x.{name} AS old SET x.{name} = {value} RETURN elementId(x), old"
        )
        detail = space.do(Job(publish=True))["publish"].detail
        assert message in detail
        space.outside(f"MATCH (x) WHERE elementId(x) = $node SET x.{name} = $before", node=node, before=before)

    space.outside(f"{USA} SET x.name = null, x.life_expectancy = 1.0 / 0.0, x.mine = $large", large=2**63 - 1)
    space.outside("MATCH (x:State {ccode: 2}) SET x.name = null")
    outcome = space.do(Job(publish=True))["publish"]
    assert outcome.state == "done", outcome.detail
    dyads = pd.read_parquet(space.home / "exports/tables/fact_dyad_year.parquet", dtype_backend="pyarrow")
    assert dyads["state_mine"].dropna().unique().tolist() == [2**63 - 1]
