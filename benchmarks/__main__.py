"""Every benchmark, one after another, each in a process of its own.

uv run python benchmarks DOWNLOADS [NAME…]
"""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "main_job",
    "interfaces",
    "features",
    "explorer",
    "scaling",
    "panels",
    "tables",
    "large_tables",
    "storage",
    "events",
    "topology",
    "embeddings",
    "networks",
    "estimators",
    "ame",
    "sar",
    "signed",
    "forecast",
    "senate",
    "alerts",
    "gpu",
)

if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(NAMES):
    sys.exit(f"Give the folder of downloads, and then any of: {', '.join(NAMES)}.")
failed = []
for name in sys.argv[2:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), sys.argv[1]], check=False).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
