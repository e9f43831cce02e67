"""Each difference from peacesciencer's panel, and between the two dispute files, is one that the docs count."""

import re

import pytest

from tests.real.differences import Comparison
from tests.support import ROOT, frames, read_source
from westphalia.ingest.sources import dyadic_disputes

TABLE_ROW = r"^\| (?:`(\w+)` \| )?([^|]+?) \| ([\d,]+) \| [^|]+ \|$"


def documented(section):
    """The counts in a section's table by column, which is empty where the table has none, and by kind."""
    text = (ROOT / "docs/coding.md").read_text(encoding="utf-8").split(f"## {section}\n")[1].split("\n## ")[0]
    counts = {}
    for column, kind, count in re.findall(TABLE_ROW, text, re.MULTILINE):
        counts.setdefault(column, {})[kind] = int(count.replace(",", ""))
    return counts


@pytest.fixture(scope="module")
def comparison(real, directed, downloads, other_releases, tmp_path_factory):
    episodes = frames(read_source(dyadic_disputes.SOURCE, downloads, tmp_path_factory.mktemp("raw")))["IN_DISPUTE_WITH"]
    return Comparison(directed, real.states(columns="capital"), episodes, downloads, other_releases / "reference")


@pytest.mark.parametrize(
    "column",
    [
        *("keys", "major", "mid_onset", "mid_ongoing", "dispute", "fatal_onset", "peace_years", "war"),
        *("contiguity", "defends", "obligations", "shared_igos", "capital_distance"),
    ],
)
def test_a_column_differs_from_peacesciencers_only_as_the_docs_say(comparison, column):
    assert getattr(comparison, column)() == documented("Differences from peacesciencer").get(column, {})


def test_mid_5_differs_from_dyadic_mid_only_as_the_docs_say(comparison):
    assert comparison.mid5_and_dyadic_mid() == documented("Differences between MID 5 and Dyadic MID")[""]
