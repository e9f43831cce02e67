"""Every database here is one that the tests start and stop themselves, whatever the environment names."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

import westphalia
from tests import servers
from tests.publishers import Publisher
from tests.support import INSTALLS, ROOT, Workspace, demo_installed_from, run, uv
from westphalia.demo import write_world
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.jars import installed_jars
from westphalia.graphdb.server import SHORT_LIVED, LocalServer
from westphalia.settings import load_settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
KEPT = ("WESTPHALIA_TEST_", "WESTPHALIA_CACHE")
WITH_A_SERVER = {"scratch_server", "demo_run", "real_home", "postgres_uri"}
"""Fixtures. A test that starts a server in another way has the marker `server` itself."""


def pytest_configure(config):
    """The workers inherit this. With more threads, the idle ones spin on the core that the other worker needs."""
    if config.option.numprocesses:
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a refreshed home go to one worker, so that it is refreshed once."""
    for item in items:
        for shared in {"demo_run", "real_home"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(shared))
        if WITH_A_SERVER.intersection(item.fixturenames):
            item.add_marker(pytest.mark.server)
        if "downloads" in item.fixturenames:
            item.add_marker(pytest.mark.real_data)


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(("WESTPHALIA_", "PREFECT_")) and not name.startswith(KEPT):
                patch.delenv(name)
        if downloads := os.environ.get("WESTPHALIA_TEST_DOWNLOADS"):
            patch.setenv("WESTPHALIA_TEST_DOWNLOADS", str(Path(downloads).resolve()))
        patch.setenv("WESTPHALIA_HOME", str(tmp_path_factory.mktemp("unused_home")))
        patch.setenv("JAVA_TOOL_OPTIONS", " ".join(SHORT_LIVED))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The demo world's downloads. Read only."""
    folder = tmp_path_factory.mktemp("world")
    write_world(folder)
    return folder


@pytest.fixture(scope="session")
def scratch_server(_isolated):
    with tempfile.TemporaryDirectory(prefix="westphalia scratch ") as home:
        server = LocalServer(load_settings(home))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def space(scratch_server, world, tmp_path):
    """An empty database, a new home, and a copy of the demo world's downloads to change at will."""
    space = Workspace(tmp_path / "home", shutil.copytree(world, tmp_path / "downloads"), scratch_server)
    space.empty_database()
    yield space
    space.close()


@pytest.fixture(scope="session")
def demo_run(_isolated, tmp_path_factory):
    """`westphalia demo`, run once while the settings name a server that does not exist."""
    home = tmp_path_factory.mktemp("home")
    server = LocalServer(load_settings(home / "demo"))
    folder, nowhere = tmp_path_factory.mktemp("installed"), {"WESTPHALIA_NEO4J_URI": "bolt://127.0.0.1:1"}
    if INSTALLS:
        uv(ROOT, "build", "--out-dir", folder)
        # A cache that has Neo4j and no Java.
        jars, cache = installed_jars(load_settings(home).cache), folder / "cache"
        shutil.copytree(jars, cache / jars.name)
        without_java = {"PATH": str(folder), "JAVA_HOME": "", "WESTPHALIA_CACHE": str(cache)}
        result = demo_installed_from(next(folder.glob("*.whl")), folder, home, **without_java, **nowhere)
        result.cache = cache
    else:
        result = run("demo", "--home", home, **nowhere)
    result.pristine = shutil.copytree(home / "demo", folder / "pristine")
    result.left_running, result.home = server.process() is not None, home / "demo"
    yield result
    server.stop()
    shutil.rmtree(folder / "env", ignore_errors=True)


@pytest.fixture(scope="session")
def demo(demo_run):
    """A connection to the refreshed demo world. Read only."""
    assert demo_run.returncode == 0, demo_run.stderr
    with westphalia.connect(demo_run.home) as connection:
        yield connection


@pytest.fixture(scope="session")
def demo_graph(demo, demo_run):
    with Graph(load_settings(demo_run.home)) as graph:
        yield graph


@pytest.fixture
def publisher(world):
    with Publisher(world) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_uri():
    with servers.postgres_server() as uri:
        yield uri


@pytest.fixture
def postgres(postgres_uri):
    """The address of a server with nothing in it."""
    yield postgres_uri
    servers.sql(postgres_uri, "DROP SCHEMA IF EXISTS westphalia, mine CASCADE")


@pytest.fixture
def browser():
    with servers.browser() as opened:
        yield opened


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing the figures takes far longer than a tiny model."""
    monkeypatch.setattr("vl_convert.vegalite_to_svg", lambda *_, **__: "")
    monkeypatch.setattr("vl_convert.svg_to_png", lambda *_, **__: b"")
