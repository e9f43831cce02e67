"""The plain ways to do what the benchmarks measure."""

from pathlib import Path

import pandas as pd

from westphalia import Connection

IN_FORCE = "r.from_year <= $year <= r.to_year"
SPELLS = {"CONTIGUOUS": "r.type", "ALLIED_WITH": "r.defense", "IN_DISPUTE_WITH": "r.hostility"}
BARE_QUERY = """
import neo4j, sys
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", open(sys.argv[2]).read())) as driver:
    print(driver.execute_query(sys.argv[3]).records)
"""


def year_by_year(graph: Connection, year: int) -> pd.DataFrame:
    """A year's directed dyads, from a query per kind of tie and pandas joins."""
    states = graph.query(
        "MATCH (y:StateYear {year: $year}) RETURN y.ccode AS ccode, y.major AS major, y.cinc AS cinc", year=year
    )
    dyads = states.merge(states, how="cross", suffixes=("1", "2")).query("ccode1 != ccode2")
    pair = "RETURN a.ccode AS ccode1, b.ccode AS ccode2"
    for kind, value in SPELLS.items():
        ties = graph.query(f"MATCH (a:State)-[r:{kind}]-(b) WHERE {IN_FORCE} {pair}, max({value}) AS {kind}", year=year)
        dyads = dyads.merge(ties, how="left") if len(ties) else dyads
    shared = graph.query(
        f"MATCH (s:State)-[r:MEMBER_OF {{status: 'full'}}]->(o) WHERE {IN_FORCE} WITH o, collect(s) AS members "
        f"UNWIND members AS a UNWIND members AS b {pair}, count(*) AS shared",
        year=year,
    )
    return dyads.merge(shared, how="left") if len(shared) else dyads


def panel_year_by_year(graph: Connection, out: Path) -> None:
    years = graph.query("MATCH (y:Year) RETURN y.year AS year")["year"]
    pd.concat(year_by_year(graph, int(year)).assign(year=year) for year in years).to_parquet(out)


def copy_of_the_graph(graph: Connection) -> None:
    """Neo4j writes as many nodes and relationships again from within, with no files, checks, merge or network."""
    graph.query(
        "MATCH (a) WHERE EXISTS { (a)-->() } WITH collect(a) AS nodes UNWIND nodes AS a "
        "CALL (a) { CREATE (c:Copy) SET c = properties(a) WITH a, c MATCH (a)-[r]->() "
        "CREATE (c)-[s:COPY]->(c) SET s = properties(r) } IN TRANSACTIONS OF 100 ROWS",
        write=True,
    )
