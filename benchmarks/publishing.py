"""Publishing, for `main_job.py`. It needs PostgreSQL."""

import sys
from pathlib import Path

from measure import Home, command, row, seconds, weigh

sys.path.append(str(Path(__file__).parents[1]))
from tests import servers


def measure_publishing(home: Home) -> None:
    exports, publish = home.path / "exports", [*home.program, "publish"]
    panel = seconds(command(*home.program, "panel", "dyads", "--directed", "--out", home.path / "d.parquet"), 1)
    (exports / "publication.json").unlink(missing_ok=True)
    row("`publish`", weigh(publish).seconds, 30, "the directed panel to Parquet", panel)
    with servers.postgres_server() as uri:
        row("Copying that to PostgreSQL", weigh([*publish, "--to", uri]).seconds, None, "the same", panel)
