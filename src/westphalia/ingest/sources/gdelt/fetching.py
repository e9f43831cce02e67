"""Bringing the tallies up to date, from the user's folder and from GDELT. No export is written to disk."""

import io
import logging
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.ingest.source import Files, Link
from westphalia.ingest.sources.gdelt import exports, tally
from westphalia.words import count

if TYPE_CHECKING:
    from westphalia.ingest.shelf import Shelf

log = logging.getLogger(__name__)
MONTHS = 24
"""How many whole months before the current one are fetched by default."""
MEGABYTES_A_DAY = 10
"""Roughly the mean size of a zipped export."""
FAILURES = 3
"""After so many days in a row that failed, the publisher is taken to be down."""


def gather(shelf: "Shelf") -> Files:
    """Every month's tally, after adding the days that are on offer and not in them yet."""
    folder = shelf.store / "gdelt"
    counted = frozenset(f"{day:%Y%m%d}" for day in _counted(folder))
    for name, content in shelf.read_folder("exports", passed_over=counted):
        day = _day_of(name)
        tally.add_day(folder, day, exports.reduce(io.BytesIO(content), day))
    if shelf.settings.asks_publishers:
        wanted = span(shelf.settings.gdelt_since, datetime.now(UTC).date())
        _fetch(shelf, folder, sorted(set(wanted) - _counted(folder), reverse=True))
    stored = [shelf.keep("counts", path) for path in tally.tallies(folder)]
    return {**shelf.loaded, **{f"counts:{file.version}": file for file in stored}} if stored else {}


def span(since: str | None, today: date) -> list[date]:
    """The days from the month `since` to yesterday, whose export is the latest that can be out."""
    first = pd.Period(since, "M") if since else pd.Period(today, "M") - MONTHS
    return list(pd.date_range(first.start_time, today - timedelta(days=1)).date)


def _counted(folder: Path) -> set[date]:
    return {day for path in tally.tallies(folder) for day in tally.days_in(path)}


def _day_of(name: str) -> date:
    try:
        return date.fromisoformat(name[:8])
    except ValueError:
        raise WestphaliaError(f"{name} is not named after a day.") from None


def _fetch(shelf: "Shelf", folder: Path, days: Sequence[date]) -> None:
    """A day that is not served, or that fails, stays missing, and is asked for again by the next run."""
    if not days:
        return
    if not shelf.loaded:
        shelf.downloader.show(shelf.source.terms)
    megabytes = len(days) * MEGABYTES_A_DAY
    size = f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes} MB"
    log.info(
        "Asking GDELT for %s from %s on: roughly %s to download. Only counts are kept, and stopping loses nothing.",
        count(len(days), "day"),
        days[-1],
        size,
    )
    file, failed_in_a_row = shelf.source.files["exports"], 0
    for at, day in enumerate(days):
        name = f"{exports.name_of(day)}.zip"
        link = Link(f"{str(file.url).rstrip('/')}/{name}", name)
        try:
            content = shelf.downloader.unkept(file, link)
            counts = None if content is None else exports.reduce_zip(content, day)
        except WestphaliaError as error:
            failed_in_a_row += 1
            if failed_in_a_row == min(FAILURES, len(days)):
                shelf.give_up(link, str(error).rstrip("."))
                return
            log.warning("Could not get %s (%s), so that day is missing for now.", name, str(error).rstrip("."))
            continue
        failed_in_a_row = 0
        if counts is not None:
            tally.add_day(folder, day, counts)
        if day.day == 1 and len(days) > 31:
            log.info("GDELT: back to %s, with %s to go.", f"{day:%B %Y}", count(len(days) - at - 1, "day"))
    if not tally.tallies(folder):
        shelf.give_up(link, "neither that day nor any later one is served")
