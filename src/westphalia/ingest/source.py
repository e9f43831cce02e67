"""How a source is declared, and what reading it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from westphalia import source_code
from westphalia.errors import WestphaliaError
from westphalia.references import Reference
from westphalia.schema.months import MonthCoverage
from westphalia.schema.table import Table
from westphalia.states.variables import Declarations, GraphVariable
from westphalia.states.years import Years
from westphalia.words import count

if TYPE_CHECKING:
    from westphalia.ingest.shelf import Shelf

TABULAR = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
SHORTFALL = 0.05
"""The share of its rows that a file whose publisher adds and drops countries may lack, if it was not cut."""


@dataclass(frozen=True)
class Release:
    """What is known of a published file. `last_year` is None where it differs from download to download."""

    rows: int
    last_year: int | None = None


@dataclass(frozen=True)
class Link:
    """Where a release of a file is, and what it is called."""

    url: str
    name: str
    stamp: str = ""
    """Changes when the file does, for a server that cannot say so itself."""


Glance = Callable[[str], bytes]
"""Gives the beginning of what is at an address, or nothing if there is no such file."""


@dataclass(frozen=True)
class File:
    """One of a publisher's files."""

    name: str
    """What the publisher calls it today."""
    stem: str
    """A regular expression for its name without the suffix. The group `version` names the release."""
    releases: Mapping[str, Release]
    url: str | None = None
    """None for a file that the user has to supply."""
    archive: str | None = None
    """A regular expression for the names of the zips that hold it, where they differ from `stem`."""
    suffixes: tuple[str, ...] = TABULAR
    """In order of preference."""
    optional: bool = False
    recency: Callable[["RawFile"], Any] | None = None
    """Ranks several copies, where the version in the name does not. The highest is loaded."""
    rolling: bool = False
    """Its address always gives the publisher's current release."""
    current: Callable[[Glance, "RawFile | None"], Link] | None = None
    """Finds the current release, given the one that is loaded."""
    page: str | None = None
    """Where the publisher lists the releases."""
    given: bool = False
    """The address is the user's, from the setting `addresses`."""
    passed_over: frozenset[str] = frozenset()
    """The releases that a search of a folder does not open."""

    @property
    def pinned(self) -> bool:
        """Its address names one release, so no refresh will find the next."""
        return self.url is not None and not (self.rolling or self.current)


@dataclass(frozen=True)
class RawFile:
    """A file as it was found, kept under its checksum."""

    name: str
    path: Path
    sha256: str
    version: str
    release: Release
    retrieved_at: str | None = None
    """When it was downloaded (ISO 8601, UTC), if it is an earlier copy that stands in for the publisher's answer."""

    def check_size(self, rows: int, *, ends_as_usual: bool = False) -> None:
        """Refuse a file that was cut short, even if neatly between two rows. One that ends as usual was not."""
        least = round(self.release.rows * (1 - SHORTFALL)) if ends_as_usual else self.release.rows
        if rows < max(1, least):
            expected = f", where at least {least:,} are expected" if least else ""
            consent = " If it is short on purpose, pass --accept." if rows else ""
            raise WestphaliaError(f"{self.name} has {count(rows, 'row')}{expected}. Download it again.{consent}")

    @property
    def year_limit(self) -> int:
        """The latest year that the file may mention."""
        return self.release.last_year or 2100

    def coverage(self, first: int, last_seen: int) -> Years:
        return Years(first, self.release.last_year or int(last_seen))


@dataclass(frozen=True)
class Erratum:
    """A known error: rows that match `where` (a tuple lists alternatives) take `values`, or are dropped."""

    reason: str
    where: Mapping[str, Any]
    values: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Dataset:
    tables: Sequence[Table]
    version: str
    coverage: Years | None
    rows: int
    notes: Sequence[str] = ()
    """What was left out, for the user to read."""
    references: Sequence[Reference] = ()
    """What to cite in place of the source's references, where that depends on the release."""
    months: MonthCoverage | None = None
    """What its monthly series cover."""


Files = Mapping[str, RawFile]


@dataclass(frozen=True)
class Terms:
    publisher: str
    text: str


@dataclass(frozen=True)
class Source(Declarations):
    name: str
    title: str
    terms: Terms
    references: Sequence[Reference]
    coverage: str
    files: Mapping[str, File]
    read: Callable[[Files], Dataset]
    errata: Sequence[Erratum] = field(default=())
    needs: tuple[str, ...] = ("states",)
    """The sources without which none of its rows has a place in the graph."""
    consults: tuple["Source", ...] = ()
    """Sources that it is reconciled with. `read` also gets their loaded files, under `<source>.<role>`."""
    annotates: tuple["Source", ...] = ()
    """Sources to whose nodes it adds. `read` gets their files in the same way, if they are loaded."""
    optional: bool = False
    """It is loaded when asked for by name, and kept up to date from then on."""
    gather: Callable[["Shelf"], Files] | None = None
    """For a serial, whose `files` are kinds with any number of releases each: gets all that are to be loaded.

    It gives them under `<role>:<release>`, or nothing if none is on offer.
    """

    @property
    def builds_on(self) -> list[str]:
        """The sources whose nodes it writes to or whose files it reads. It is merged again when they change."""
        return sorted(
            {"states", *self.needs, *(other.name for other in (*self.consults, *self.annotates))} - {self.name}
        )

    @property
    def consulted(self) -> list[str]:
        """The names of the sources that it consults, and of those that they do."""
        return sorted({name for other in self.consults for name in (other.name, *other.consulted)})

    @property
    def module(self) -> str:
        """The one that declares it."""
        return source_code.module_of(self.read)

    @property
    def modules_of_variables(self) -> set[str]:
        """Its own, and any other in which one of its variables is computed."""
        computed = (
            part for variable in self.variables for part in variable.ingredients if isinstance(part, GraphVariable)
        )
        return {self.module, *(source_code.module_of(part.values) for part in computed)}

    @property
    def pinned(self) -> bool:
        return any(file.pinned for file in self.files.values())

    @property
    def url(self) -> str | None:
        return next(iter(self.files.values())).url
