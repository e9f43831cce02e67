"""The plug-in of the docs, installed as another package is."""

import os
import re
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd

from tests.support import ROOT, run

USE = """
import westphalia
from westphalia.pipeline.job import Job
from westphalia.pipeline.plan import plan
from westphalia.pipeline.steps import execute

graph = westphalia.connect()
job = Job(sources=["visits"], analyses=["hubs"], publish=True)
for outcome in execute(plan(job, graph._graph, graph._graph.settings)):
    assert outcome.state == "done", outcome
panel = graph.dyads(1990)
panel.to_parquet("panel.parquet")
graph.states(1990, columns="hub").to_parquet("states.parquet")
edges = graph.snapshot(1990).ties["visits"]
assert edges.values.sum() == 2 * panel["visits"].sum()
graph.backtest("2005:2014", "logit", try_="visits", refit=10).predictions.to_parquet("predictions.parquet")
"""


def install(folder, code, entry_points):
    (folder / "state_visits-1.0.dist-info").mkdir(parents=True)
    (folder / "state_visits.py").write_text(code, encoding="utf-8")
    (folder / "state_visits-1.0.dist-info/METADATA").write_text(
        "Metadata-Version: 2.1\nName: state-visits\nVersion: 1.0\n"
    )
    (folder / "state_visits-1.0.dist-info/entry_points.txt").write_text(entry_points)
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def test_a_source_in_one_file_of_another_package_reaches_panel_codebook_bi_table_snapshot_and_forecast(space, tmp_path):
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    path = install(
        tmp_path / "site",
        "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)),
        "[westphalia.sources]\nvisits = state_visits:SOURCE\n[westphalia.analyses]\nhubs = state_visits:ANALYSIS\n",
    )
    space.load("states", "disputes", "dyadic_disputes", "contiguity")
    pairs = space.api.dyads("1946:2014", columns="mid_onset")
    # Many visits foretell the next year's dispute.
    coming = pairs.groupby(["ccode1", "ccode2"])["mid_onset"].shift(-1).fillna(0)
    pairs["visits"] = np.random.default_rng(0).poisson(1 + 9 * coming)
    pairs[["ccode2", "ccode1", "year", "visits"]].to_csv(space.folder / "visits.csv", index=False)
    environment = os.environ | space.environment | {"PYTHONPATH": path, "WESTPHALIA_FOLDER": str(space.folder)}
    used = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert used.returncode == 0, used.stderr

    panel, given = pd.read_parquet(tmp_path / "panel.parquet"), pairs.query("year == 1990")
    assert panel["visits"].tolist() == given["visits"].tolist()
    codebook = {row["column"]: row for row in panel.attrs["codebook"]}["visits"]
    assert codebook["meaning"] == "Meetings of the two heads of state"
    assert codebook["source"] == "State Visits"
    assert "visits2027" in panel.attrs["bibtex"]
    with duckdb.connect(space.home / "exports/westphalia.duckdb", read_only=True) as database:
        total = database.sql("SELECT sum(visits) FROM fact_dyad_year WHERE is_primary").fetchall()[0][0]
    assert total == pairs["visits"].sum()
    assert pd.read_parquet(tmp_path / "states.parquet")["hub"].between(0, 1).all()
    onsets = (
        pd.read_parquet(tmp_path / "predictions.parquet").query("onset == 1").groupby("model")["probability"].mean()
    )
    assert onsets.idxmax().endswith("visits")


def test_a_plug_in_that_cannot_be_imported_is_named_without_a_traceback(tmp_path):
    path = install(tmp_path / "site", "import no_such_module", "[westphalia.sources]\nvisits = state_visits:SOURCE\n")
    result = run("load", "--home", tmp_path / "home", PYTHONPATH=path)
    assert result.returncode == 1
    assert "state_visits:SOURCE cannot be loaded" in result.stderr
    assert "Traceback" not in result.stderr
