"""UCDP's releases of events, which of them speaks for each month, and how new ones are found.

The yearly release 26.1 covers 1989 to 2025, and is final. Candidate releases follow it: 26.0.7 has July 2026, and
26.01.26.06 January to June. A month belongs to the yearly release if that has it, and otherwise to the Candidate
release that ends last.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from westphalia.ingest.source import File, Files, Link, RawFile, Release
from westphalia.ingest.sources.armed_conflicts import KNOWN_RELEASE, PAGE
from westphalia.schema.months import month_number

if TYPE_CHECKING:
    from westphalia.ingest.shelf import Shelf

FIRST_YEAR = 1989
_MONTH = "(?:0[1-9]|1[0-2])"


@dataclass(frozen=True)
class Edition:
    """What the version in a file's name says of it."""

    version: str
    """As in `26_1`, `26_0_7` or `26_01_26_06`."""

    @property
    def numbers(self) -> list[int]:
        return [int(number) for number in self.version.split("_")]

    @property
    def role(self) -> str:
        return {2: "yearly", 3: "monthly", 4: "cumulative"}[len(self.numbers)]

    @property
    def is_final(self) -> bool:
        return self.role == "yearly"

    @property
    def months(self) -> list[int]:
        year = 2000 + self.numbers[0]
        if self.is_final:
            first, last = month_number(FIRST_YEAR, 1), month_number(year - 1, 12)
        elif self.role == "monthly":
            first = last = month_number(year, self.numbers[2])
        else:
            first, last = month_number(year, self.numbers[1]), month_number(2000 + self.numbers[2], self.numbers[3])
        return [month for month in range(first, last + 1) if 1 <= month % 100 <= 12]

    @property
    def precedence(self) -> tuple[bool, list[int], int, list[int]]:
        """Of two releases with a month, the higher speaks for it. A quarter comes out after its last month."""
        return self.is_final, self.months[-1:], len(self.months), self.numbers

    @property
    def link(self) -> Link:
        name = f"GEDEvent_v{self.version}.csv"
        path = f"ged/ged{self.version.replace('_', '')}-csv.zip" if self.is_final else f"candidateged/{name}"
        return Link(PAGE + path, name)


KNOWN = Edition(f"{KNOWN_RELEASE}_1")


def _file(example: Edition, version: str, releases: dict[str, Release]) -> File:
    link, stem = example.link, f"GEDEvent_v(?P<version>{version})"
    return File(link.name, stem, releases, link.url, archive=r"ged\d+-\w+", optional=True, rolling=True, page=PAGE)


FILES = {
    "yearly": _file(KNOWN, r"\d\d_[1-9]", {"26_1": Release(417_968), "": Release(200_000)}),
    "cumulative": _file(
        Edition("26_01_26_03"), rf"\d\d_{_MONTH}_\d\d_{_MONTH}", {"26_01_26_03": Release(4849), "": Release(300)}
    ),
    "monthly": _file(Edition("26_0_1"), r"\d\d_0_(?:0?[1-9]|1[0-2])", {"26_0_1": Release(1727), "": Release(300)}),
}


def by_month(editions: Iterable[Edition]) -> dict[int, Edition]:
    """Each month that one of them has, with the one that speaks for it."""
    ascending = sorted(editions, key=lambda edition: edition.precedence)
    return {month: edition for edition in ascending for month in edition.months}


def gather(shelf: "Shelf") -> Files:
    """The releases that speak for some month, among those that are loaded, in the folder and at the publisher."""
    loaded = {Edition(file.version): file for file in shelf.loaded.values()}
    offered = {Edition(file.version): file for role in FILES for file in shelf.in_folder(role)}
    if shelf.settings.asks_publishers:
        offered |= _downloaded(shelf, set(loaded), set(offered))
    if not (loaded or offered):
        offered = {Edition(file.version): file for role in FILES if (file := shelf.downloaded_earlier(role))}
    if not offered:
        return {}
    files = loaded | offered
    return {f"{edition.role}:{edition.version}": files[edition] for edition in by_month(files).values()}


def _downloaded(shelf: "Shelf", loaded: set[Edition], in_folder: set[Edition]) -> dict[Edition, RawFile]:
    """UCDP has no list for programs, so every address is tried at which a release would add something."""
    files: dict[Edition, RawFile] = {}
    given = {role: file for role, file in shelf.source.files.items() if file.given}
    for role, file in given.items():
        if release := shelf.download(role, Link(str(file.url), file.name), expected=True):
            files[Edition(release.version)] = release
    possible = set() if given else {*_possible(datetime.now(UTC).date()), *loaded}
    for edition in sorted(possible, key=lambda edition: edition.precedence, reverse=True):
        if edition in in_folder or edition not in by_month({*loaded, *in_folder, *files, edition}).values():
            continue
        if release := shelf.download(edition.role, edition.link, expected=edition in loaded):
            files[Edition(release.version)] = release
        elif shelf.undelivered and not shelf.undelivered[-1].is_absent:
            break
    if not (files or loaded or in_folder or shelf.undelivered):
        shelf.give_up(Link(str(shelf.source.url), KNOWN.link.name), "no release was found")
    return files


def _possible(today: date) -> Iterator[Edition]:
    """The releases that may have come out since the one that is known."""
    yield KNOWN
    for year in range(KNOWN_RELEASE, today.year - 2000 + 1):
        yield Edition(f"{year}_1")
        for month in range(1, today.month if year == today.year - 2000 else 13):
            yield Edition(f"{year}_0_{month}")
            if month > 1:
                yield Edition(f"{year}_01_{year}_{month:02}")
