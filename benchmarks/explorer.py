"""The report with all sources: its size, how soon it opens, and how soon it shows another year. It needs Chromium.

uv run python benchmarks/explorer.py DOWNLOADS
uv run python benchmarks/explorer.py HOME/exports/report.html
"""

import os
import statistics
import sys
from pathlib import Path

from measure import command, header, row, scratch

sys.path.append(str(Path(__file__).parents[1]))
from tests import servers
from tests.browsing import Reader

PAGES = {
    "the map": "map",
    "the map with the USA chosen": "map?state=2",
    "the USA's page": "state/2",
    "the page of India and Pakistan": "pair/750/770",
}
UNTIL_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
NOTE_WHEN_DRAWN = f"""
    window.drawn = new Promise((done) => new MutationObserver(async () => {{
        if (document.querySelector("main")?.ariaBusy !== "false") return;
        await {UNTIL_PAINTED};
        done(performance.now());
    }}).observe(document, {{ subtree: true, attributeFilter: ["aria-busy"] }}));
"""
MOVE_THE_SLIDER = f"""async (isStill) => {{
    const [slider, times] = [document.querySelector("[type=range]"), []];
    for (let year = Number(slider.max); year >= slider.min; year -= 3) {{
        await new Promise((done) => setTimeout(done, 30));
        const started = performance.now();
        if (!isStill) Object.assign(slider, {{ value: year }}).dispatchEvent(new Event("input"));
        await {UNTIL_PAINTED};
        times.push(performance.now() - started);
    }}
    return times;
}}"""


def seconds_to_open(browser, file: Path) -> float:
    """From the start of the navigation to the first frame after the page is drawn: the median of five new windows."""
    times = []
    for _ in range(5):
        page = browser.new_page(viewport={"width": 1360, "height": 860})
        page.add_init_script(NOTE_WHEN_DRAWN)
        page.goto(file.as_uri())
        times.append(page.evaluate("window.drawn") / 1000)
        page.close()
    return statistics.median(times)


def measure_report(report: Path, scratch_folder: Path) -> None:
    header()
    figures = sum(path.stat().st_size for path in report.parent.glob("*/*.png"))
    row("The file's size", report.stat().st_size / 1e6, 15, "its figures as PNG", figures / 1e6, "MB")
    empty = scratch_folder / "empty.html"
    empty.write_text("<main></main><script>document.querySelector('main').ariaBusy = 'false'</script>")
    with servers.browser() as browser:
        opening = seconds_to_open(browser, report)
        row("Opening it, until the map is drawn", opening, 2, "an empty page", seconds_to_open(browser, empty))
        for name, address in PAGES.items():
            page = Reader(browser, report, address=address).page
            frame, times = statistics.median(page.evaluate(MOVE_THE_SLIDER, True)), page.evaluate(MOVE_THE_SLIDER)
            row(f"Another year on {name}, the median", statistics.median(times), 100, "an idle frame", frame, "ms")
            row("The same, the slowest", max(times), 100, "the same", frame, "ms")
            page.close()
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    given = Path(sys.argv[1]).resolve()
    with scratch() as home:
        if given.is_dir():
            command(*home.program, "refresh", "--from", given)()
        measure_report(given if given.is_file() else home.path / "exports/report.html", home.path)
