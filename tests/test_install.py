"""The product as users install it. These build whole environments, so they run only when asked for."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(
    not os.environ.get("WESTPHALIA_TEST_INSTALL"), reason="WESTPHALIA_TEST_INSTALL is not set"
)


def uv(folder, *arguments):
    subprocess.run([shutil.which("uv"), "--quiet", *map(str, arguments)], cwd=folder, check=True)


@pytest.fixture(scope="module")
def installed_home(tmp_path_factory):
    """Shared, so that only the first install has to train the demo's models."""
    return tmp_path_factory.mktemp("installed")


def demo_from(requirement, folder, home, **environment):
    uv(folder, "venv", "--python", sys.executable, "env")
    uv(folder, "pip", "install", "--python", "env", requirement)
    command = [next(folder.glob("env/*/westphalia*")), "demo", "--home", home]
    result = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    shutil.rmtree(folder / "env")
    assert result.returncode == 0, result.stderr
    return home / "demo/exports/graph/PREDICTED_DISPUTE.parquet"


def test_the_wheel_runs_the_demo_on_a_machine_without_java(tmp_path, installed_home):
    uv(ROOT, "build", "--out-dir", tmp_path)
    assert demo_from(next(tmp_path.glob("*.whl")), tmp_path, installed_home, PATH=str(tmp_path), JAVA_HOME="").is_file()


def test_an_install_from_git_runs_the_demo(tmp_path, installed_home):
    assert demo_from(f"git+{ROOT.as_uri()}", tmp_path, installed_home).is_file()
