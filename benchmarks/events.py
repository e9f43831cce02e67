"""The two event sources at full size, on simulated files in the publishers' layouts and a loopback publisher.

uv run python benchmarks/events.py DOWNLOADS
"""

import io
import os
import sys
import threading
import time
import zipfile
from collections.abc import Callable
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Home, command, header, row, scratch, seconds, weigh

from westphalia.ingest.sources import ucdp_events
from westphalia.ingest.sources.gdelt import SOURCE, exports, fetching, tally
from westphalia.pipeline.supply import Supply
from westphalia.settings import load_settings
from westphalia.states.crosswalk import CURRENT

GED_EVENTS, GED_BYTES = 417_968, 274_000_000
EVENTS_A_DAY = 160_000
"""Zipped, at least the 10 MB that GDELT's daily exports have on average."""


def write_ged(downloads: Path, path: Path) -> None:
    """The real quarter's events drawn again and again, dated 1989 to 2025, with sources cut to give the real size."""
    rng = np.random.default_rng(0)
    quarter = pd.read_csv(downloads / "GEDEvent_v26_01_26_03.csv", dtype=str)
    excess = len(quarter.to_csv(index=False).encode()) - GED_BYTES / GED_EVENTS * len(quarter)
    lengths = quarter["source_article"].str.len()
    longest = next(length for length in range(2000, 0, -10) if (lengths - length).clip(0).sum() >= excess)
    quarter["source_article"] = quarter["source_article"].str[: longest + 10]
    events = quarter.sample(GED_EVENTS, replace=True, random_state=0)
    days = pd.Series(
        rng.choice(pd.date_range("1989-01-01", "2025-12-31").strftime("%Y-%m-%d 00:00:00.000"), GED_EVENTS)
    )
    events.assign(id=range(GED_EVENTS), date_start=days.to_numpy(), date_end=days.to_numpy()).to_csv(path, index=False)


def simulated_export(month: pd.Period) -> bytes:
    """A few states make most of the news, and four in ten actors have no country."""
    rng, codes = np.random.default_rng(month.ordinal), np.array([*CURRENT.values(), "EUR", "AFR", ""])
    weights = np.append(1 / np.arange(1, len(codes)) ** 1.1, 3.2)
    cells = pd.DataFrame("", index=range(EVENTS_A_DAY), columns=range(exports.WIDTH))
    cells[0], cells[1], cells[56] = np.arange(EVENTS_A_DAY) + 10**9, *[month.strftime("%Y%m01")] * 2
    cells[2], cells[3], cells[4] = month.strftime("%Y%m"), month.year, f"{month.year}.5781"
    for first in (5, 15):
        cells[first] = cells[first + 2] = rng.choice(codes, EVENTS_A_DAY, p=weights / weights.sum())
        cells[first + 1] = cells[first] + " MINISTRY"
    cells[29] = rng.choice([1, 2, 3, 4], EVENTS_A_DAY, p=[0.6, 0.12, 0.13, 0.15])
    articles = rng.integers(0, EVENTS_A_DAY // 4, EVENTS_A_DAY)
    words = np.array(["".join(rng.choice(list("etaoinshrdlu"), 7)) for _ in range(3000)])
    addresses = np.array(
        ["https://example.org/news/" + "-".join(rng.choice(words, 9)) for _ in range(EVENTS_A_DAY // 4)]
    )
    cells[34], cells[57] = rng.normal(0, 4, len(addresses))[articles], addresses[articles]
    for first in (35, 42, 49):
        place = rng.zipf(1.3, len(addresses))[articles] % len(words)
        cells[first], cells[first + 1] = 4, pd.Series(words[place]) + ", District of Somewhere, Some Country"
        cells[first + 4], cells[first + 5], cells[first + 6] = (place / 37).round(4), (place / 17).round(4), place * 977
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export.CSV", cells.to_csv(sep="\t", header=False, index=False))
    return packed.getvalue()


def serve(by_month: dict[str, bytes]) -> str:
    """The address of a mirror that gives a month's export for each of its days."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            content = by_month[self.path.rpartition("/")[2][:6]]
            self.send_response(200)
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def ucdp(home: Home, downloads: Path) -> None:
    (folder := home.path / "ged").mkdir()
    write_ged(downloads, path := folder / "GEDEvent_v26_1.csv")
    load = [*home.program, "load", "ucdp_events", "--from"]
    quarter, cost = weigh([*load, downloads]), weigh([*load, folder])
    whole = clocks(lambda: pd.read_csv(path, dtype=str))
    task = f"`load ucdp_events`, {path.stat().st_size / 1e6:.0f} MB"
    row(task, cost.seconds, None, "`pandas.read_csv`", whole[0])
    supply = Supply(load_settings(home.path, folder=folder), home.path / "raw")
    reading = clocks(lambda: ucdp_events.SOURCE.read(supply.offered(ucdp_events.SOURCE, {}).files))
    row("Processor time of finding and reading it", reading[1], None, "`pandas.read_csv`", whole[1])
    row("The load's peak memory", cost.gigabytes, None, "a quarter's load", quarter.gigabytes, "GB")
    row("The same load, unchanged", weigh([*load, folder]).seconds, None, "the first", cost.seconds)


def gdelt(home: Home) -> None:
    today = datetime.now(UTC).date()
    months = pd.period_range(end=today, periods=fetching.MONTHS + 1, freq="M")
    by_month = {month.strftime("%Y%m"): simulated_export(month) for month in months[-4:]}
    os.environ["WESTPHALIA_MIRROR"] = serve(by_month)
    last, content = months[-2], by_month[months[-2].strftime("%Y%m")]
    days = len(fetching.span(str(last), today))
    with scratch() as empty:
        supply = Supply(load_settings(empty.path, gdelt_since=str(last)), empty.path / "raw")
        wall, processor = clocks(lambda: supply.offered(SOURCE, {}))
    whole = clocks(lambda: pd.read_csv(io.BytesIO(content), sep="\t", header=None, compression="zip", low_memory=False))
    task = f"Fetching and reducing a day of {EVENTS_A_DAY:,} events, {len(content) / 1e6:.0f} MB zipped"
    row(task, wall / days, 0.5, "`pandas.read_csv`", whole[0])
    row("Its processor time", processor / days, 0.5, "`pandas.read_csv`", whole[1])

    load = [*home.program, "load", "gdelt", "--download", "--since"]
    one, three = weigh([*load, last]), weigh([*load, months[-4]])
    counts = exports.reduce_zip(content, last.start_time.date())
    for day in fetching.span(str(months[0]), months[-4].start_time.date()):
        tally.add_day(home.path / "raw/gdelt", day, counts)
    default = weigh([*load, months[0]])
    row("Peak memory of `load gdelt`, fetching 2 more months", three.gigabytes, None, "1 month", one.gigabytes, "GB")
    row("Loading 24 months that are counted", default.gigabytes, None, "1 month", one.gigabytes, "GB")
    row("The time of that", default.seconds, None, "1 month", one.seconds)


def clocks(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the wall, and of the processor."""
    started = time.process_time()
    return seconds(work, 1), time.process_time() - started


if __name__ == "__main__":
    header()
    with scratch() as scratch_home:
        command(*scratch_home.program, "load", "states", "--from", sys.argv[1])()
        ucdp(scratch_home, Path(sys.argv[1]))
        gdelt(scratch_home)
