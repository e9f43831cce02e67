"""UCDP's own Candidate files and GDELT's own rows, against the counts of others."""

import io
from datetime import date

import pandas as pd
import pytest

from westphalia.ingest.sources.gdelt import exports

BETWEEN = "MATCH (a)-[s:MONTHLY_SERIES {name: $name}]->(b) WHERE a.ccode < b.ccode "


@pytest.fixture
def total(space, downloads):
    space.load("states", "ucdp_events", folder=downloads, check_sizes=True)

    def total(name):
        rows = space.outside(BETWEEN + "RETURN a.ccode, b.ccode, s.months, s.values", name=name)
        return pd.Series({(a, b, month): value for a, b, *lists in rows for month, value in zip(*lists, strict=True)})

    return total


def test_the_graph_counts_the_quarters_interstate_events_once_with_the_coalitions(total):
    assert total("ucdp_events_split").sum() == 790
    events = total("ucdp_events")
    assert events[365, 369].sum() == 630
    assert events[2, 630].sum() == 63
    assert events[630, 666].sum() == 63 + 5


def test_deaths_by_month_are_those_of_a_third_partys_sums(total, other_releases):
    theirs = pd.read_csv(other_releases / "ucdp_monthly/interstate_dyad_month_1989_2026.csv")
    theirs = theirs.query("year == 2026 and month <= 3").set_index(["dyad_id", "month"])["deaths"]
    deaths = total("ucdp_deaths")
    assert deaths[365, 369].tolist() == theirs[14117].tolist()
    assert deaths[200, 679].tolist() == theirs[17738].tolist()


def test_a_real_export_gives_its_events_between_two_countries(other_releases):
    path = other_releases / "gdelt/raw/20160728.export.piece.CSV"
    rows = pd.read_csv(path, sep="\t", header=None).dropna(subset=[7, 17])
    expected = rows[(rows[7] != rows[17]) & (rows[1] > 20160700)][29].value_counts().sort_index()
    assert exports.reduce(io.BytesIO(path.read_bytes()), date(2016, 7, 28)).sum().tolist() == expected.tolist()
