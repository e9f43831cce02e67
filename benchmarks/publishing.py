"""Publishing, and how soon the report is drawn, for `main_job.py`. It needs Chromium and PostgreSQL."""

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
    report, figures = exports / "report.html", sum(path.stat().st_size for path in exports.glob("*/*.png"))
    row("The report's size", report.stat().st_size / 1e6, 15, "its figures' files", figures / 1e6, "MB")
    with servers.browser() as browser:
        blank = seconds(lambda: browser.new_page().close())
        drawing = seconds(lambda: servers.visit(browser, report)[0].close())
    row("Opening it, until the map is drawn", drawing, 3, "an empty page", blank)
