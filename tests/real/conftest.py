"""The publishers' own files, from the folder that WESTPHALIA_TEST_DOWNLOADS names."""

import os
from pathlib import Path

import pandas as pd
import pytest

import westphalia
from tests.support import run
from westphalia.graphdb.server import LocalServer
from westphalia.settings import load_settings

SMALL_MODELS = """
[analyses]  # Scores belong to the benchmarks.
embeddings = { splits = 1 }
classes = { first_year = 2005, steps = 5, folds = 2 }
latent = { first_year = 1970, last_year = 1980, steps = 100 }
subgraphs = { first_year = 2010, steps = 5, rollouts = 1 }
sar = { first_year = 1985, models = ["network"], reduced = false }
forecast = { trees = 10, steps = 5, test_years = 2, year = 2015 }
signed = { test_years = 1, shuffles = 20 }
"""


@pytest.fixture(scope="session")
def downloads():
    if not (folder := os.environ.get("WESTPHALIA_TEST_DOWNLOADS")):
        pytest.skip("WESTPHALIA_TEST_DOWNLOADS names no folder of real files")
    return Path(folder)


@pytest.fixture(scope="session")
def other_releases(downloads):
    """Older releases and other forms of the same files, in `data` beside the downloads."""
    if not (folder := downloads.parent / "data").is_dir():
        pytest.skip("There is no folder `data` beside the downloads")
    return folder


@pytest.fixture(scope="session")
def real_home(downloads, tmp_path_factory):
    home = tmp_path_factory.mktemp("real")
    (home / "westphalia.toml").write_text(SMALL_MODELS)
    try:
        result = run("refresh", "--from", downloads, "--home", home)
        assert result.returncode == 0, result.stderr
        yield home
    finally:
        LocalServer(load_settings(home)).stop()


@pytest.fixture(scope="session")
def real(real_home):
    with westphalia.connect(real_home) as connection:
        yield connection


@pytest.fixture(scope="session")
def cypher(real):
    return lambda statement: real.query(statement).to_numpy(dtype=object).tolist()


@pytest.fixture(scope="session")
def directed(real_home):
    """The whole directed panel, as the command writes it, by the two codes and the year."""
    result = run("panel", "dyads", "--directed", "--out", real_home / "dyads.parquet", "--home", real_home)
    assert result.returncode == 0, result.stderr
    return pd.read_parquet(real_home / "dyads.parquet").set_index(["ccode1", "ccode2", "year"]).sort_index()


@pytest.fixture(scope="session")
def undirected(directed):
    return directed.query("ccode1 < ccode2")
