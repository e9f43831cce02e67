"""Fetching a file's current release from its publisher into the home's `downloads/`, unless it is there already."""

import hashlib
import io
import json
import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.message import Message
from functools import partial
from pathlib import Path, PurePosixPath

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from westphalia.errors import WestphaliaError
from westphalia.files import read_record, write_if_changed
from westphalia.ingest import discover
from westphalia.ingest.limits import check_bytes
from westphalia.ingest.source import File, Link, RawFile, Terms
from westphalia.ingest.web import ABSENT, Web
from westphalia.settings import Settings, without_secrets

log = logging.getLogger(__name__)
_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_VALIDATORS_FILE, _STAMP_FILE = "validators.json", "stamp.json"
_A_PAGE = "the answer was a web page, not data"
_ZIP, _GZIP = b"PK", b"\x1f\x8b"


@dataclass(frozen=True)
class Undelivered:
    name: str
    url: str
    """Without any secret."""
    cause: str

    @property
    def is_absent(self) -> bool:
        """The server answered as servers do that have no such file."""
        return self.cause in {_A_PAGE, *(f"HTTP {status.value}" for status in ABSENT)}

    def __str__(self) -> str:
        return f"{self.name} ({self.cause})"


class DownloadError(WestphaliaError):
    def __init__(self, missing: Sequence[Undelivered]) -> None:
        super().__init__(f"Could not download {', '.join(map(str, missing))}.")
        self.missing = missing


class Downloader:
    """Asks for each address once in its life, and keeps the answer in the home for the next time."""

    def __init__(self, settings: Settings) -> None:
        self._mirror = settings.mirror
        self._downloads = settings.home / "downloads"
        self._web = Web(settings.download_timeout)
        self._causes: dict[str, str | None] = {}
        self._shown: set[Terms] = set()

    def get(self, file: File, terms: Terms | None, store: Path, loaded: RawFile | None = None) -> RawFile:
        """The publisher's current release, kept in `store`. `loaded` is the one that the graph holds."""
        link = self._current(file, loaded)
        folder = self._downloads / hashlib.sha256(link.url.encode()).hexdigest()[:16]
        if terms and not folder.exists():
            self.show(terms)
        if link.url not in self._causes:
            self._causes[link.url] = self._try(file, link, folder)
        cause = self._causes[link.url]
        try:
            if not cause and (raw := discover.find(file, folder, store)):
                return raw
        except WestphaliaError as error:
            # Forget the validators too, or the publisher would answer "not modified" to a broken copy.
            shutil.rmtree(folder)
            cause = self._causes[link.url] = str(error).removesuffix(". Download it again.")
        if not cause:  # Ask for the whole file next time, in case it was deleted from the folder.
            for record in (_VALIDATORS_FILE, _STAMP_FILE):
                (folder / record).unlink(missing_ok=True)
        shown = without_secrets(link.url) if file.given else link.url
        raise DownloadError([Undelivered(link.name, shown, cause or "the download does not hold it")])

    def show(self, terms: Terms) -> None:
        if terms not in self._shown:
            self._shown.add(terms)
            log.info("Terms of %s: %s", terms.publisher, terms.text)

    def unkept(self, file: File, link: Link) -> bytes | None:
        """What is at the address, which is saved nowhere. None if the publisher has no such file."""
        return self._web.get(link.url if file.given else self._mirrored(link.url), partial(_in_memory, link.name))

    def earlier(self, file: File, store: Path) -> RawFile | None:
        """The copy that was downloaded last, from whatever address. No request is made."""
        folders = [folder for folder in self._downloads.glob("*") if folder.is_dir()]
        for folder in sorted(folders, key=lambda folder: folder.stat().st_mtime_ns, reverse=True):
            with suppress(WestphaliaError):
                if raw := discover.find(file, folder, store):
                    saved = datetime.fromtimestamp(min(path.stat().st_mtime for path in folder.iterdir()), UTC)
                    return replace(raw, retrieved_at=saved.isoformat(timespec="seconds"))
        return None

    def _current(self, file: File, loaded: RawFile | None) -> Link:
        assert file.url
        try:
            if file.current:
                return file.current(lambda url: self._web.glance(self._mirrored(url)), loaded)
        except WestphaliaError as error:
            cause = f"the search for a new release failed: {str(error).rstrip('.')}"
            if loaded and loaded.name != file.name:  # The known address might give an older one.
                raise DownloadError([Undelivered(file.name, file.url, cause)]) from None
            log.warning("Asking for %s, as %s.", file.name, cause)
        return Link(file.url, file.name)

    def _mirrored(self, url: str) -> str:
        return f"{self._mirror.rstrip('/')}/{url.partition('://')[2]}" if self._mirror else url

    def _try(self, file: File, link: Link, folder: Path) -> str | None:
        """The cause of a failure."""
        if link.stamp and read_record(folder / _STAMP_FILE) == {"stamp": link.stamp}:
            return None
        address = link.url if file.given else self._mirrored(link.url)
        try:
            self._web.get(address, partial(_receive, file, link, folder), read_record(folder / _VALIDATORS_FILE))
        except WestphaliaError as error:
            return str(error).rstrip(".")
        if link.stamp:
            write_if_changed(folder / _STAMP_FILE, json.dumps({"stamp": link.stamp}).encode())
        return None


def _receive(file: File, link: Link, folder: Path, response: httpx.Response) -> None:
    if response.status_code == httpx.codes.NOT_MODIFIED:
        return
    response.raise_for_status()
    log.info("Downloading %s", link.name)
    draft = folder.with_suffix(".part")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        _save(response, draft, link.name)
        with draft.open("rb") as saved:
            opening = saved.read(200)
        if discover.looks_like_a_page(opening):
            raise WestphaliaError(_A_PAGE)
        name = _name(file, link, response, opening)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        draft.replace(folder / name)
    finally:
        draft.unlink(missing_ok=True)
    validators = {ask: response.headers[given] for given, ask in _VALIDATORS.items() if given in response.headers}
    write_if_changed(folder / _VALIDATORS_FILE, json.dumps(validators).encode())


def _in_memory(name: str, response: httpx.Response) -> bytes | None:
    if response.status_code in ABSENT:
        return None
    content = io.BytesIO()
    for chunk in response.raise_for_status().iter_bytes():
        content.write(chunk)
        check_bytes(name, content.tell())
    return content.getvalue()


def _name(file: File, link: Link, response: httpx.Response, opening: bytes) -> str:
    """What to save an answer as. A name says which release it is, so the user's address must supply its own."""
    if opening.startswith(_ZIP) and not httpx.URL(link.url).path.endswith(".xlsx"):
        return Path(link.name).with_suffix(".zip").name
    header = Message()
    header["content-disposition"] = response.headers.get("content-disposition", "")
    for path in (header.get_filename(""), httpx.URL(link.url).path):
        name = PurePosixPath(path.replace("\\", "/")).name
        if discover.may_hold(file, name):
            # A server may pass a .gz file off as compressed for the journey, which unpacks it on arrival.
            return name if opening.startswith(_GZIP) else name.removesuffix(".gz")
    if file.given and discover.version_in(file, link.name):
        raise WestphaliaError("the name at that address is not the publisher's, so its release is unknown")
    return link.name


def _save(response: httpx.Response, path: Path, name: str) -> None:
    total = int(response.headers.get("content-length", 0))
    check_bytes(name, total)
    console = Console(stderr=True)
    columns = TextColumn("  "), BarColumn(), DownloadColumn()
    with (
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
        path.open("wb") as out,
    ):
        task = progress.add_task(name, total=total or None)
        for chunk in response.iter_bytes():
            out.write(chunk)
            check_bytes(name, out.tell())
            progress.update(task, completed=response.num_bytes_downloaded)
