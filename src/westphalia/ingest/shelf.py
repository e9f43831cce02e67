"""Where a serial looks for its releases: the user's folder, the publisher, and what was loaded last."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from westphalia.ingest import discover
from westphalia.ingest.download import Downloader, DownloadError, Undelivered
from westphalia.ingest.source import Files, Link, RawFile, Source
from westphalia.settings import Settings, without_secrets


@dataclass
class Shelf:
    """What a source's `gather` works with. It records the files that were stored, and the downloads that failed."""

    source: Source
    settings: Settings
    store: Path
    downloader: Downloader
    loaded: Files
    stored: list[RawFile] = field(default_factory=list)
    undelivered: list[Undelivered] = field(default_factory=list)

    def in_folder(self, role: str) -> list[RawFile]:
        """Every release of that kind in the user's folder."""
        folder = self.settings.folder
        releases = discover.find_all(self.source.files[role], folder, self.store) if folder else []
        self.stored += releases
        return releases

    def read_folder(self, role: str, passed_over: frozenset[str]) -> Iterator[tuple[str, bytes]]:
        """The names and bytes of the folder's other releases, which are not stored."""
        if self.settings.folder:
            file = replace(self.source.files[role], passed_over=passed_over)
            yield from discover.contents(file, self.settings.folder, self.settings.home)

    def download(self, role: str, link: Link, *, expected: bool) -> RawFile | None:
        """A release from its publisher. That there is none is a failure only if it was `expected`."""
        file = replace(self.source.files[role], url=link.url, name=link.name)
        try:
            release = self.downloader.get(file, None if self.loaded else self.source.terms, self.store)
        except DownloadError as error:
            self.undelivered += [missing for missing in error.missing if expected or not missing.is_absent]
            return None
        self.stored.append(release)
        return release

    def downloaded_earlier(self, role: str) -> RawFile | None:
        release = self.downloader.earlier(self.source.files[role], self.store)
        self.stored += [release] if release else []
        return release

    def keep(self, role: str, path: Path) -> RawFile:
        """Store a file that the source has made itself."""
        sha256 = discover.keep(self.store, path.name, path.read_bytes())
        self.stored.append(discover.kept(self.source.files[role], self.store, path.name, sha256))
        return self.stored[-1]

    def give_up(self, link: Link, cause: str) -> None:
        self.undelivered.append(Undelivered(link.name, without_secrets(link.url), cause))
