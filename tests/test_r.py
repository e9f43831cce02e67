"""The page on R, run from top to bottom by Rscript on the demo world."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT

BLOCKS = re.findall(r"```(r|sh)\n(.*?)\n```", (ROOT / "docs/r.md").read_text(encoding="utf-8"), re.DOTALL)
PACKAGES = ("duckdb", "haven", "nanoparquet", "reticulate")
FORMULA = "mid_onset ~ land_contiguity + min_democracy + peace_years"
HAND_BACK = """
estimates <- data.frame(estimate = coef(logit))
labels <- data.frame(cinc = attr(states$cinc, "label"))
for (name in c("dyads", "states", "estimates", "labels", "robust", "onsets", "effects", "strongest"))
  write.csv(get(name), paste0(name, ".from_r.csv"), row.names = FALSE)
"""


@pytest.fixture(scope="session")
def rscript():
    if not (program := shutil.which("Rscript")):
        pytest.skip("Rscript is not installed")
    installed = subprocess.check_output([program, "-e", "cat(.packages(all.available = TRUE))"], text=True).split()
    if missing := set(PACKAGES).difference(installed):
        pytest.skip(f"R lacks {', '.join(sorted(missing))}")
    return program


@pytest.fixture(scope="module")
def session(rscript, demo, demo_run, tmp_path_factory):
    """The folder in which R ran, with what it printed."""
    folder = tmp_path_factory.mktemp("r")
    steps = (code if language == "r" else f'stopifnot(system(r"({code})") == 0)' for language, code in BLOCKS)
    (folder / "page.R").write_text("\n".join([*steps, HAND_BACK]), encoding="utf-8")
    environment = os.environ | {
        "WESTPHALIA_HOME": str(demo_run.home),
        "RETICULATE_PYTHON": sys.executable,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    ran = subprocess.run([rscript, "page.R"], cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    (folder / "printed.txt").write_text(ran.stdout, encoding="utf-8")
    return folder


def from_r(session, name):
    return pd.read_csv(session / f"{name}.from_r.csv")


def test_r_reads_from_parquet_the_panel_that_python_gets(session, demo):
    expected = demo.dyads("1950:2010", relevant=True, lag=True)
    pd.testing.assert_frame_equal(from_r(session, "dyads"), expected, check_dtype=False)


def test_r_reads_the_values_and_labels_of_a_stata_file(session, demo):
    expected = demo.states("1950:2010", columns=["cinc", "democracy"])
    pd.testing.assert_frame_equal(from_r(session, "states"), expected, check_dtype=False)
    assert from_r(session, "labels")["cinc"].item() == "Composite index of national capability"


def test_glm_has_the_estimates_of_fit(session):
    of_glm, of_fit = (from_r(session, name)["estimate"].tolist() for name in ("estimates", "robust"))
    assert of_glm == pytest.approx(of_fit, abs=1e-5)


def test_the_duckdb_query_counts_each_onset_once(session, demo):
    expected = demo.dyads("1950:2010", columns="mid_onset").groupby("year")["mid_onset"].sum()
    assert from_r(session, "onsets").set_index("year")["onsets"].to_dict() == expected.to_dict()


def test_reticulate_brings_the_effects_of_a_fit(session, demo):
    expected = demo.fit(FORMULA, "1950:2010", relevant=True, lag=True).effects["estimate"]
    assert from_r(session, "effects")["estimate"].tolist() == pytest.approx(expected.tolist())


def test_reticulate_brings_text_as_text(session, demo):
    expected = demo.states(2000, columns=["name", "cinc"]).nlargest(3, "cinc")["name"]
    assert from_r(session, "strongest")["name"].tolist() == expected.tolist()


def test_a_data_frame_saved_by_r_is_read(session):
    assert "3 state-years, 1990–1991" in (session / "printed.txt").read_text(encoding="utf-8")
