"""An analysis runs again when the code behind it changes."""

import shutil
import subprocess
import sys
from pathlib import Path

import westphalia

IDS = """
from westphalia.pipeline.analyzing import describe_inputs
from westphalia.pipeline.registry import ANALYSES
from westphalia.states.history import History

for analysis in ANALYSES:
    covered = dict.fromkeys(analysis.reads(analysis.options()).owners, 0)
    print(describe_inputs(analysis, analysis.options(), History({}, covered), 0)["id"])
"""


def test_a_change_to_a_variable_or_a_method_reruns_just_the_analyses_that_use_it(tmp_path):
    package = shutil.copytree(Path(westphalia.__file__).parent, tmp_path / "westphalia")

    def run_ids():
        return set(
            subprocess.run([sys.executable, "-c", IDS], cwd=tmp_path, capture_output=True, check=True).stdout.split()
        )

    def rerun_after_changing(*files):
        before = run_ids()
        for file in files:
            (package / file).write_bytes((package / file).read_bytes() + b"# changed\n")
        return {run_id.decode().partition("-")[0] for run_id in run_ids() - before}

    assert rerun_after_changing("ingest/treaties.py") == {"classes", "latent", "subgraphs", "sar", "signed", "forecast"}
    assert rerun_after_changing("methods/similarity/embeddings.py", "methods/balance/signed.py") == {
        "embeddings",
        "signed",
    }
