"""Counts that peacesciencer publishes, or that were measured on the files by other means."""

import pandas as pd
import pytest

from tests.support import frames, read_source
from westphalia.ingest.sources import atop
from westphalia.ingest.spells import each_year

DYAD_YEARS = """
    MATCH (x:StateYear) WITH x.year AS year, collect([x.ccode, x.start_date, x.end_date, x.major]) AS states
    UNWIND states AS a UNWIND states AS b WITH * WHERE a[0] < b[0] AND a[1] <= b[2] AND b[1] <= a[2]
"""
IN_SYSTEM = """
    MATCH (x:StateYear {ccode: a.ccode, year: year}), (y:StateYear {ccode: b.ccode, year: year})
    WHERE x.start_date <= y.end_date AND y.start_date <= x.end_date
"""
EPISODES = "MATCH (a:State)-[r:IN_DISPUTE_WITH]->(b)"
TREATIES = "MATCH (a:State)-[r:ALLIED_WITH|NONAGGRESSION_WITH]-(b)"
EACH_YEAR = "UNWIND range(r.from_year, r.to_year) AS year WITH DISTINCT a, b, year"
ONSETS = "RETURN count(DISTINCT [a.ccode, b.ccode, r.from_year])"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("MATCH (s:State) RETURN count(s)", 217),
        ("MATCH (:State)<-[:OF]-(y:StateYear)-[:IN]->(:Year) RETURN count(y)", 17_511),
        (f"{DYAD_YEARS} RETURN 2 * count(*)", 2_214_930),
        (f"{DYAD_YEARS} AND year <= 2010 RETURN count(*)", 842_655),
        (
            f"CALL () {{ {DYAD_YEARS} AND (a[3] OR b[3]) RETURN a[0] AS one, b[0] AS other, year UNION "
            f"MATCH (a:State)-[r:CONTIGUOUS]->(b) {EACH_YEAR} {IN_SYSTEM} "
            f"RETURN a.ccode AS one, b.ccode AS other, year }} "
            "WITH * WHERE year <= 2010 RETURN count(*)",
            112_282,
        ),
        ("MATCH (d:Dispute) RETURN count(d)", 2_436),
        (f"{EPISODES} {ONSETS}", 3_285),
        (f"{EPISODES} WHERE r.from_year >= 2001 {ONSETS}", 483),
        (f"{EPISODES} {EACH_YEAR} {IN_SYSTEM} RETURN count(*)", 4_664),
        (f"{EPISODES} WHERE r.fatality > 0 {ONSETS}", 813),
        (f"{EPISODES} WHERE r.originators {ONSETS}", 2_531),
        (f"MATCH (a:State)-[r:IN_DISPUTE_WITH]-(b) WHERE r.initiator = a.ccode OR r.mutual {ONSETS}", 3_400),
        (f"{TREATIES} {EACH_YEAR} {IN_SYSTEM} RETURN count(*)", 267_356),
        ("MATCH ()-[r:MEMBER_OF {status: 'full'}]->() RETURN count(r)", 18_674),
        ("MATCH ()-[r:MEMBER_OF {status: 'full'}]->() RETURN sum(r.to_year - r.from_year + 1)", 535_772),
    ],
    ids=lambda value: str(value)[-12:] if isinstance(value, int) else "",
)
def test_cypher_gives_the_reference_figure(cypher, statement, expected):
    assert cypher(statement) == [[expected]]


def test_the_panel_has_the_reference_rows(real, directed, undirected):
    assert (len(directed), directed.index.is_unique, len(real.states())) == (2_214_930, True, 17_511)
    assert len(undirected.query("year <= 2010")) == len(real.dyads(":2010", columns=["year"])) == 842_655
    assert undirected.query("year <= 2010")["relevant"].sum() == len(real.dyads(":2010", relevant=True)) == 112_282


def test_the_panel_has_the_reference_disputes_and_treaties(directed, undirected):
    assert undirected[["mid_onset", "mid_ongoing"]].sum().tolist() == [3_285, 4_664]
    assert undirected.query("year >= 2001")["mid_onset"].sum() == 483
    assert directed["initiator"].sum() == 3_400
    tied = directed.query("allied == 1 or nonaggression == 1")
    assert len(tied) == 267_356
    assert round(100 * (1 - tied["allied"].mean())) == 44


def test_atop_has_its_reference_ties_before_the_filter_on_membership(downloads, tmp_path, cypher):
    tables = frames(read_source(atop.SOURCE, downloads, tmp_path))
    ties = each_year(pd.concat([tables["ALLIED_WITH"], tables["NONAGGRESSION_WITH"]]))
    ties = ties.drop_duplicates(["start_ccode", "end_ccode", "year"])
    assert 2 * len(ties) == 273_272
    # The graph lacks the one tie with member 8152, which is no state.
    assert cypher(f"{TREATIES} {EACH_YEAR} RETURN count(*)") == [[273_272 - 2 * (ties["end_ccode"] == 8152).sum()]]


@pytest.mark.parametrize(
    ("partner", "year", "shared"), [(20, 1985, 59), (20, 2010, 73), (365, 1985, 32), (365, 2010, 55)]
)
def test_the_united_states_shares_the_reference_number_of_igos(cypher, directed, partner, year, shared):
    assert directed.loc[(2, partner, year), "shared_igos"] == shared
    assert cypher(
        f"MATCH (:State {{ccode: 2}})-[a:MEMBER_OF]->(o)<-[b:MEMBER_OF]-(:State {{ccode: {partner}}}) "
        f"WHERE all(m IN [a, b] WHERE m.status = 'full' AND m.from_year <= {year} <= m.to_year) RETURN count(o)"
    ) == [[shared]]
