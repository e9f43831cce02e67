"""The report with all sources: its size, how soon it opens, and how soon it shows another year. It needs Chromium.

uv run python benchmarks/explorer.py DOWNLOADS
uv run python benchmarks/explorer.py HOME/exports/report.html
"""

import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from measure import command, header, row, scratch
from playwright.sync_api import Browser, Page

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


def cpu_clock(page: Page) -> Callable[[], float]:
    """The CPU seconds of the page's main thread, which other work on the machine hardly changes."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    return lambda: next(
        metric["value"]
        for metric in session.send("Performance.getMetrics")["metrics"]
        if metric["name"] == "ThreadTime"
    )


def seconds_to_open(browser: Browser, file: Path) -> tuple[float, float]:
    """Until the first frame after the page is drawn, by the clock and in CPU time: medians of five new windows."""
    elapsed, worked = [], []
    for _ in range(5):
        page = browser.new_page(viewport={"width": 1360, "height": 860})
        page.add_init_script(NOTE_WHEN_DRAWN)
        clock = cpu_clock(page)
        page.goto(file.as_uri())
        elapsed.append(page.evaluate("window.drawn") / 1000)
        worked.append(clock())
        page.close()
    return statistics.median(elapsed), statistics.median(worked)


def measure_years(page: Page, name: str) -> None:
    """Every third year, each for the first time."""
    frame, clock = statistics.median(page.evaluate(MOVE_THE_SLIDER, True)), cpu_clock(page)
    before = clock()
    times = page.evaluate(MOVE_THE_SLIDER)
    worked = 1000 * (clock() - before) / len(times)
    row(f"Another year on {name}, the median", statistics.median(times), 100, "an idle frame", frame, "ms")
    row("The same, the slowest", max(times), 100, "the same", frame, "ms")
    row("The same, the main thread's mean CPU time", worked, None, "the same", frame, "ms")


def measure_report(report: Path, scratch_folder: Path) -> None:
    header()
    figures = sum(path.stat().st_size for path in report.parent.glob("*/*.png"))
    row("The file's size", report.stat().st_size / 1e6, 15, "its figures as PNG", figures / 1e6, "MB")
    empty = scratch_folder / "empty.html"
    empty.write_text("<main></main><script>document.querySelector('main').ariaBusy = 'false'</script>")
    with servers.browser() as browser:
        opening, blank = seconds_to_open(browser, report), seconds_to_open(browser, empty)
        row("Opening it, until the map is drawn", opening[0], 2, "an empty page", blank[0])
        row("The same, the main thread's CPU time", opening[1], None, "the same", blank[1])
        for name, address in PAGES.items():
            page = Reader(browser, report, address=address).page
            measure_years(page, name)
            page.close()
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    given = Path(sys.argv[1]).resolve()
    with scratch() as home:
        if given.is_dir():
            command(*home.program, "refresh", "--from", given)()
        measure_report(given if given.is_file() else home.path / "exports/report.html", home.path)
