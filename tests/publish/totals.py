"""The same counts and sums, asked of Cypher and of the published tables."""

from decimal import Decimal

import duckdb
import pandas as pd
import pytest

from tests.servers import sql

PAIRED = "WHERE is_primary"
TOTALS = [
    ("dim_state", "longitude", "", "(x:State)", "x.location.x"),
    ("dim_organization", "1", "", "(x:Organization)", "1"),
    ("fact_state_year", "cinc", "", "(x:StateYear)", "x.cinc"),
    ("fact_dispute", "hostility", "", "(x:Dispute)", "x.hostility"),
    ("bridge_dispute_state", "originator", "", "()-[x:PARTY_TO]->()", "toInteger(x.originator)"),
    ("fact_pair_dispute", "to_year", PAIRED, "()-[x:IN_DISPUTE_WITH]->()", "x.to_year"),
    ("fact_alliance", "defends", "", "(a)-[x:ALLIED_WITH]-()", "toInteger(a.ccode IN x.defenders)"),
    ("fact_membership", "from_year", "", "()-[x:MEMBER_OF]->()", "x.from_year"),
    ("fact_crisis", "from_year", "", "(x:Crisis)", "x.from_year"),
    ("fact_pair_crisis", "to_year", PAIRED, "()-[x:IN_CRISIS_WITH]->()", "x.to_year"),
    ("fact_event", "deaths_min", "WHERE acted = 0", "()-[x:ACTED_AGAINST {directed: true}]->()", "x.target_deaths_min"),
    ("fact_rivalry", "to_year", PAIRED, "()-[x:RIVAL_OF]->()", "x.to_year"),
    ("dim_leader", "born", "", "(x:Leader)", "x.born"),
    (
        "fact_leader_year",
        "year",
        "WHERE leaves_office = 1",
        "(l)-[x:LED {ongoing: false}]->()<-[:OF]-(y:StateYear), (s:Source {name: 'leaders'}) "
        "WHERE s.first_year <= y.year = x.to_year AND x.start_date <= y.end_date AND y.start_date <= x.end_date "
        "AND NOT EXISTS { (l)-[n:LED {continues: true}]->() WHERE n.start_date > x.start_date }",
        "x.to_year",
    ),
    ("fact_indicator", "value", "", "()-[x:MEASURED]->()", "x.value"),
    (
        "fact_forecast",
        "probability",
        PAIRED,
        "()-[x:PREDICTED_DISPUTE|PREDICTED_ALLIANCE|PREDICTED_RUPTURE]->()",
        "x.probability",
    ),
    ("fact_conflict_forecast", "probability", PAIRED, "()-[x:PREDICTED_CONFLICT]->()", "x.probability"),
    ("fact_state_risk", "probability", "", "()-[x:AT_RISK]->()", "x.probability"),
    ("fact_similarity", "score", "", "()-[x:SIMILAR_TO]->()", "x.score"),
    ("fact_coefficient", "mean", "", "(x:SarCoefficient)", "x.mean"),
    (
        "fact_dyad_year",
        "mid_onset",
        f"{PAIRED} AND year = 2014",
        "(a:State)<-[:OF]-(:StateYear {year: 2014}), "
        "(b:State)<-[:OF]-(:StateYear {year: 2014}) WHERE a.ccode < b.ccode",
        "toInteger(EXISTS { (a)-[:IN_DISPUTE_WITH {from_year: 2014}]-(b) })",
    ),
]


def assert_totals_agree(graph, exports, postgres):
    with duckdb.connect(exports / "westphalia.duckdb", read_only=True) as database:
        for table, column, where, pattern, value in TOTALS:
            expected = graph.query(f"MATCH {pattern} RETURN count(*), sum({value})").iloc[0].tolist()
            select = f"SELECT count(*), sum({column}) FROM"
            found = [
                database.sql(f"{select} {table} {where}").fetchall(),
                database.sql(f"{select} '{exports}/tables/{table}.parquet' {where}").fetchall(),
                sql(postgres, f"{select} westphalia.{table} {where}"),
            ]
            assert expected[0] > 0, table
            assert [[float(Decimal(each)) for each in row] for (row,) in found] == [pytest.approx(expected)] * 3, table


def assert_keys_hold(exports):
    """Every key is unique, and every column that names a dimension finds its row there."""
    columns = pd.read_parquet(exports / "tables/about_column.parquet")
    keys = dict(columns.query("is_key")[["table_name", "column_name"]].to_numpy())
    joins = columns.assign(other=columns["meaning"].str.extract(r"joins (\w+)")).dropna(subset="other")
    assert len(joins) > 25
    with duckdb.connect(exports / "westphalia.duckdb", read_only=True) as database:
        for table, key in keys.items():
            assert database.sql(f"SELECT count(*) - count(DISTINCT {key}) FROM {table}").fetchall() == [(0,)], table
        for table, column, other in joins[["table_name", "column_name", "other"]].to_numpy():
            orphans = f"SELECT DISTINCT {column} FROM {table} WHERE {column} NOT IN (SELECT {keys[other]} FROM {other})"
            assert database.sql(orphans).fetchall() == [], (table, column)
