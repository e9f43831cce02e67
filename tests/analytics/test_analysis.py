import shutil
import subprocess
import sys
from pathlib import Path

import westphalia

VERSIONS = "from westphalia.pipeline.registry import ANALYSES; print(*(f'{a.name}={a.version}' for a in ANALYSES))"


def test_mending_a_measure_changes_the_version_of_just_the_analyses_that_use_it(tmp_path):
    package = shutil.copytree(Path(westphalia.__file__).parent, tmp_path / "westphalia")

    def versions():
        listed = subprocess.run([sys.executable, "-c", VERSIONS], cwd=tmp_path, capture_output=True, check=True)
        return set(listed.stdout.decode().split())

    before = versions()
    measures = package / "states" / "dyad_measures.py"
    measures.write_text(
        measures.read_text(encoding="utf-8").replace("HALF_LIFE = 5", "HALF_LIFE = 6"), encoding="utf-8"
    )
    changed = {version.partition("=")[0] for version in versions() - before}
    assert "sar" in changed
    assert "topology" not in changed
