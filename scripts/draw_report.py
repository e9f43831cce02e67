"""Take the README's picture of the report. It refuses any world but the simulated one, as it is published.

uv run python -m scripts.draw_report HOME_OF_THE_DEMO
"""

import sys

from tests import servers
from tests.browsing import Reader
from tests.support import ROOT
from westphalia.settings import load_settings

VIEW = "map?year=1981&state=710"

if __name__ == "__main__":
    settings = load_settings(sys.argv[1])
    if not settings.simulated:
        sys.exit(f"{settings.home} is not the home of `westphalia demo`.")
    with servers.browser() as browser:
        reader = Reader(browser, settings.exports / "report.html", address=VIEW)
        reader.page.screenshot(path=ROOT / "docs/report.png", clip={"x": 0, "y": 0, "width": 1360, "height": 806})
