"""The script that makes the Senate tutorial's tables."""

import runpy

import pandas as pd
import pytest

from tests.support import ROOT

MEMBERS = """congress,chamber,icpsr,state_abbrev,party_code,bioname
{0},President,99,USA,100,President
{0},Senate,2,VT,328,Second
{0},Senate,1,OH,200,First
{0},Senate,3,OH,100,Third
"""
CASTS = {99: [1, 1, 1, 1], 1: [1, 6, 2, 7], 2: [3, 4, 6, 1], 3: [9, 9, 8, 9]}


def test_agreement_counts_the_roll_calls_on_which_both_senators_took_a_side(tmp_path, monkeypatch):
    script = runpy.run_path(ROOT / "examples/senate_tables.py")
    votes = pd.DataFrame(CASTS).rename_axis(index="rollnumber", columns="icpsr").stack().rename("cast_code")
    for congress in script["CONGRESSES"]:
        (tmp_path / f"S{congress:03}_members.csv").write_text(MEMBERS.format(congress))
        votes.to_csv(tmp_path / f"S{congress:03}_votes.csv")
    monkeypatch.chdir(tmp_path)
    script["main"](".")
    assert pd.read_csv("members.csv").query("congress == 80")["party"].tolist() == ["R", "other", "D"]
    pairs = pd.read_csv("pairs.csv.gz").query("congress == 117")
    assert pairs[["icpsr1", "icpsr2", "common"]].to_numpy().tolist() == [[1, 2, 3], [1, 3, 0], [2, 3, 0]]
    assert pairs["share_agreed"].tolist() == pytest.approx([2 / 3, float("nan"), float("nan")], abs=1e-4, nan_ok=True)
