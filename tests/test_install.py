"""The product as users install it. These build whole environments, so they run only when asked for."""

import shutil
import subprocess
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.support import INSTALLS, LONG, ROOT, demo_installed_from, uv

pytestmark = pytest.mark.skipif(not INSTALLS, reason="WESTPHALIA_TEST_INSTALL is not set")
ALLOWED = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])


@pytest.mark.parametrize("python", list(ALLOWED.filter(f"3.{minor}" for minor in range(20))))
def test_every_python_that_is_allowed_has_wheels_of_every_library(python, tmp_path):
    target = ["--python-version", python, "--python-platform", "x86_64-manylinux_2_28", "--only-binary", ":all:"]
    uv(ROOT, "pip", "compile", "pyproject.toml", "--all-extras", *target, "--output-file", tmp_path / "pins.txt")
    assert "torch==" in (tmp_path / "pins.txt").read_text()


def test_the_wheel_runs_the_demo_on_a_machine_without_java(demo_run):
    """With these tests switched on, that is how the demo world of all tests is made."""
    assert (demo_run.returncode, demo_run.args[0].parents[1].name) == (0, "env"), demo_run.stderr
    assert (demo_run.home / "exports/graph/PREDICTED_DISPUTE.parquet").is_file()


def test_that_run_installed_a_java_of_its_own(demo_run):
    assert "Downloading OpenJDK 21" in demo_run.stderr
    (java,) = demo_run.cache.glob("openjdk-21/**/jvm/bin/java")
    assert 'version "21.' in subprocess.run([java, "-version"], capture_output=True, text=True, check=True).stderr


@LONG
def test_an_install_from_git_runs_the_demo(demo_run, tmp_path):
    home = shutil.copytree(demo_run.pristine, tmp_path / "home/demo")
    (home / "exports/report.html").unlink()
    result = demo_installed_from(f"git+{ROOT.as_uri()}", demo_run.pristine.parent, home.parent)
    assert result.returncode == 0, result.stderr
    assert (home / "exports/report.html").is_file()
