"""What other systems need, as far as it can be brought about on this one."""

import os
import subprocess
import sys

import pytest

from tests.support import COMMAND
from westphalia.graphdb.java import find_java

AS_ON_MACOS = "import sys; real, sys.platform = sys.platform, 'darwin'; import westphalia; sys.platform = real\n"


def python(script, **environment):
    inherited = {name: value for name, value in os.environ.items() if name not in {"OMP_NUM_THREADS", "PYTENSOR_FLAGS"}}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("names", [["java.dll", "java.exe"], ["java.exe", "java.dll"], ["javaw.exe", "java.exe"]])
def test_of_windows_java_files_the_program_is_chosen(tmp_path, monkeypatch, names):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    folder = tmp_path / "openjdk-21/Library/lib/jvm/bin"
    folder.mkdir(parents=True)
    for path in (*(folder / name for name in names), tmp_path / "openjdk-21/complete"):
        path.touch()
    assert find_java(tmp_path) == str(folder / "java.exe")


def test_redirected_output_is_utf8_whatever_the_code_page(space):
    environment = os.environ | space.environment | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*COMMAND, "query", "RETURN 'ρ' AS x"], env=environment, capture_output=True, check=True)
    assert "ρ".encode() in result.stdout


def test_on_macos_no_openmp_runtime_starts_worker_threads():
    script = """
import lightgbm, sklearn.cluster, threadpoolctl, torch
print({pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "openmp"})
"""
    assert python(AS_ON_MACOS + script).stdout == "{1}\n"


def test_on_macos_the_users_own_choices_stand():
    script = "import os, pytensor; print(os.environ['OMP_NUM_THREADS'], pytensor.config.cxx)"
    assert python(AS_ON_MACOS + script, OMP_NUM_THREADS="3", PYTENSOR_FLAGS="cxx=mine").stdout == "3 mine\n"


@pytest.mark.skipif(os.name != "posix", reason="The compiler's stand-in is a shell script")
@pytest.mark.parametrize(("prelude", "calls_it"), [(AS_ON_MACOS, False), ("", True)], ids=["macOS", "elsewhere"])
def test_on_macos_pymc_never_calls_the_c_compiler(tmp_path, prelude, calls_it):
    compiler = tmp_path / "g++"
    compiler.write_text(f'#!/bin/sh\ncase "$1" in -v|-dump*) exit 0;; esac\n: > "{tmp_path}/called"\nexit 1\n')
    compiler.chmod(0o755)
    script = """
from westphalia.methods.autoregression.libraries import pm
with pm.Model() as model:
    pm.HalfNormal("sd", 2)
print(model.point_logps())
"""
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    result = python(prelude + script, PATH=path, PYTENSOR_FLAGS=f"base_compiledir={tmp_path}")
    assert (tmp_path / "called").exists() == calls_it
    assert (result.returncode != 0) == calls_it
