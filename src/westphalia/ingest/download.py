"""Fetching files from their publishers, with retries and conditional requests."""

import hashlib
import json
import logging
import shutil
from importlib.metadata import version
from pathlib import Path

import httpx
import tenacity
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from westphalia.core.errors import WestphaliaError
from westphalia.files import write_if_changed
from westphalia.ingest.discover import find, looks_like_a_page
from westphalia.ingest.limits import check_bytes
from westphalia.ingest.source import File, RawFile, Terms
from westphalia.settings import Settings

log = logging.getLogger(__name__)
ATTEMPTS = 3
_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


class DownloadError(WestphaliaError):
    """Files that did not arrive, each with its cause."""

    def __init__(self, missing: list[tuple[File, str]]) -> None:
        super().__init__("Could not download " + ", ".join(f"{file.name} ({cause})" for file, cause in missing) + ".")
        self.missing = missing


class Downloader:
    """Asks for each address once in its life, and keeps the answer in the home for the next time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._causes: dict[str, str | None] = {}
        self._shown: set[Terms] = set()

    def get(self, file: File, terms: Terms, store: Path) -> RawFile:
        assert file.url
        folder = self._settings.home / "downloads" / hashlib.sha256(file.url.encode()).hexdigest()[:16]
        if not folder.exists() and terms not in self._shown:
            self._shown.add(terms)
            log.info("Terms of %s: %s", terms.publisher, terms.text)
        if file.url not in self._causes:
            self._causes[file.url] = self._try(file.url, folder, file.name)
        cause = self._causes[file.url]
        try:
            if not cause and (raw := find(file, folder, store)):
                return raw
        except WestphaliaError as error:
            # Forget the validators too, or the publisher would answer "not modified" to a broken copy.
            shutil.rmtree(folder)
            cause = self._causes[file.url] = str(error).removesuffix(". Download it again.")
        raise DownloadError([(file, cause or "the download does not hold it")])

    def _try(self, url: str, folder: Path, name: str) -> str | None:
        retrying = tenacity.Retrying(
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_pause,
            retry=tenacity.retry_if_exception(_may_pass),
            reraise=True,
        )
        try:
            retrying(self._fetch, url, folder, name)
        except httpx.HTTPStatusError as error:
            return f"HTTP {error.response.status_code}"
        except httpx.TimeoutException:
            return f"no answer in {self._settings.download_timeout:g} s"
        except (httpx.HTTPError, WestphaliaError) as error:
            return str(error).rstrip(".") or type(error).__name__
        return None

    def _fetch(self, url: str, folder: Path, name: str) -> None:
        mirror = self._settings.mirror
        address = f"{mirror.rstrip('/')}/{url.partition('://')[2]}" if mirror else url
        validators, draft = folder / "validators.json", folder.with_suffix(".part")
        headers = {"user-agent": f"westphalia/{version('westphalia')}"}
        headers |= json.loads(validators.read_bytes()) if validators.is_file() else {}
        timeout = self._settings.download_timeout
        with httpx.stream("GET", address, headers=headers, timeout=timeout, follow_redirects=True) as response:
            if response.status_code == httpx.codes.NOT_MODIFIED:
                return
            response.raise_for_status()
            log.info("Downloading %s", name)
            draft.parent.mkdir(parents=True, exist_ok=True)
            _save(response, draft, name)
        with draft.open("rb") as saved:
            opening = saved.read(200)
        if looks_like_a_page(opening):
            raise WestphaliaError("the answer was a web page, not data")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        draft.replace((folder / name).with_suffix(".zip") if opening.startswith(b"PK") else folder / name)
        known = {ask: response.headers[given] for given, ask in _VALIDATORS.items() if given in response.headers}
        write_if_changed(validators, json.dumps(known).encode())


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


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return isinstance(error, httpx.TransportError) and "CERTIFICATE_VERIFY_FAILED" not in str(error)


def _pause(state: tenacity.RetryCallState) -> float:
    """What the publisher asks for, up to a minute; otherwise half a second, doubling."""
    error = state.outcome.exception() if state.outcome else None
    asked = error.response.headers.get("retry-after", "") if isinstance(error, httpx.HTTPStatusError) else ""
    return min(float(asked), 60) if asked.isdecimal() else 0.25 * 2**state.attempt_number
