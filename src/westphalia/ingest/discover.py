"""Finding a source's files in a folder: bare, unpacked, in zips within zips, or in the publisher's tar."""

import gzip
import hashlib
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from westphalia.errors import WestphaliaError
from westphalia.files import write_if_changed
from westphalia.ingest import limits
from westphalia.ingest.limits import check_bytes
from westphalia.ingest.source import File, RawFile, Release

MAX_DEPTH = 3
"""How far the search goes into folders, and into zips."""
_UNPACKERS: dict[str, Callable[[io.BytesIO], Any]] = {".gz": gzip.open, ".xz": lzma.open}
_COPY = r"(?: ?\(\d+\))?"  # what a browser adds to the name of a second download
_DBF_DAY = bytes([100, 1, 1])  # 1 January 2000


@dataclass(frozen=True)
class _Entry:
    path: PurePosixPath
    size: int
    opener: Callable[[], bytes]

    def read(self) -> bytes:
        check_bytes(self.path.name, self.size)
        return self.opener()


def looks_like_a_page(content: bytes) -> bool:
    return content[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def find(file: File, folder: Path, store: Path) -> RawFile | None:
    """The most recent copy of the file under `folder`, after keeping it in `store`."""
    stored_before = set(store.glob("*/*"))
    copies = _stored_copies(file, folder, store)
    return _latest(file, folder, copies, stored_before) if copies else None


def find_all(file: File, folder: Path, store: Path) -> list[RawFile]:
    """One copy of every release of the file under `folder`, after keeping it in `store`."""
    stored_before = set(store.glob("*/*"))
    by_release = defaultdict(list)
    for copy in _stored_copies(file, folder, store):
        by_release[copy.version].append(copy)
    return [_latest(file, folder, copies, stored_before) for copies in by_release.values()]


def contents(file: File, folder: Path, home: Path) -> Iterator[tuple[str, bytes]]:
    """The name and the bytes of every copy of the file under `folder`, one at a time."""
    for name, content in _search(file, list(_walk(folder, home)), MAX_DEPTH):
        if looks_like_a_page(content):
            raise WestphaliaError(f"{name} is a web page, not data. Download it again.")
        yield name, content


def _stored_copies(file: File, folder: Path, store: Path) -> list[RawFile]:
    copies: dict[str, RawFile] = {}
    for name, content in contents(file, folder, store.parent):
        if (sha256 := hashlib.sha256(content).hexdigest()) not in copies:
            copies[sha256] = kept(file, store, name, sha256)
            keep(store, name, content)
    return list(copies.values())


def _latest(file: File, folder: Path, copies: list[RawFile], stored_before: set[Path]) -> RawFile:
    """The others leave the store again."""
    if len(copies) == 1:
        return copies[0]
    rank = partial(_rank, file)
    best, *others = sorted(copies, key=rank, reverse=True)
    second = others[0]
    if rank(best) == rank(second):
        raise WestphaliaError(
            f"{folder} holds two copies of one release that differ: {best.name} and {second.name}. "
            "One may be inside a zip. Keep only the one to load."
        )
    for path in {other.path for other in others} - stored_before:
        discard(path)
    return best


def mentions(file: File, folder: Path, home: Path) -> bool:
    """Whether the folder has the file, or a broken copy of it."""
    try:
        return any(_search(file, list(_walk(folder, home)), MAX_DEPTH))
    except WestphaliaError:
        return True


def files_in(folder: Path, home: Path) -> list[Path]:
    """Every file that a search of the folder considers."""
    return [Path(entry.path) for entry in _walk(folder, home)]


def keep(store: Path, name: str, content: bytes) -> str:
    """Put a file in the store, and give its checksum."""
    sha256 = hashlib.sha256(content).hexdigest()
    if not (path := store / sha256 / name).is_file():
        write_if_changed(path, content)
    return sha256


def discard(path: Path) -> None:
    """Take a file out of the store. The same bytes under another name stay."""
    with suppress(OSError):
        path.unlink()
        path.parent.rmdir()


def kept(file: File, store: Path, name: str, sha256: str) -> RawFile:
    """Where a file lies in the store. An unknown release must be as large as the smallest known one."""
    version = version_in(file, name)
    release = file.releases.get(version) or Release(min(listed.rows for listed in file.releases.values()))
    return RawFile(name, store / sha256 / name, sha256, version, release)


def version_in(file: File, name: str) -> str:
    match = _match(file.stem, PurePosixPath(name))
    return (match and match.groupdict().get("version")) or ""


def may_hold(file: File, name: str) -> bool:
    """Whether the name is that of the file or of the publisher's tar, compressed or not."""
    path = PurePosixPath(name)
    if path.suffix.lower() in _UNPACKERS:
        path = path.with_suffix("")
    return _is_its_tar(file, path) or (path.suffix.lower() in file.suffixes and is_called(file, path.name))


def is_called(file: File, name: str) -> bool:
    return bool(_match(file.stem, PurePosixPath(name)))


def check_same_release(files: Mapping[str, RawFile]) -> None:
    versioned = {raw.version: raw.name for raw in files.values() if raw.version}
    if len(versioned) > 1:
        raise WestphaliaError(f"{' and '.join(versioned.values())} are of different releases.")


def _rank(file: File, raw: RawFile) -> tuple[Any, int]:
    recency = file.recency(raw) if file.recency else [int(part) for part in re.findall(r"\d+", raw.version)]
    suffix = raw.path.suffix.lower().replace(".zip", ".shp")
    return recency, -file.suffixes.index(suffix)


def _match(stem: str | None, path: PurePosixPath) -> re.Match[str] | None:
    return re.fullmatch(f"(?:{stem}){_COPY}", path.stem, re.IGNORECASE) if stem else None


def _is_its_tar(file: File, path: PurePosixPath) -> bool:
    return bool(re.fullmatch(rf"\.tar{_COPY}", path.suffix, re.IGNORECASE) and _match(file.archive, path))


def _walk(folder: Path, home: Path) -> Iterator[_Entry]:
    """The home's own copies, and the demo's files in it, are not the user's downloads."""
    ours = {home, *(home / name for name in ("raw", "demo", "downloads", "exports"))}
    for parent, folders, names in os.walk(folder):
        deeper = len(Path(parent).relative_to(folder).parts) < MAX_DEPTH
        folders[:] = sorted(name for name in folders if deeper and name[0] != "." and Path(parent, name) not in ours)
        for path in (Path(parent, name) for name in sorted(names)):
            if path.is_file():
                yield _Entry(PurePosixPath(path.as_posix()), path.stat().st_size, path.read_bytes)


def _search(file: File, entries: list[_Entry], depth: int) -> Iterator[tuple[str, bytes]]:
    for entry in entries:
        suffix = entry.path.suffix.lower()
        if suffix in file.suffixes and _match(file.stem, entry.path):
            if version_in(file, entry.path.name) in file.passed_over:
                continue
            yield _shapefile(entry, entries) if suffix == ".shp" else (entry.path.name, entry.read())
        elif suffix in _UNPACKERS:
            yield from _search(file, [_Entry(entry.path.with_suffix(""), 0, partial(_unpacked, entry))], 0)
        elif suffix == ".zip" and depth:
            yield from _search_zip(file, entry, depth)
        elif _is_its_tar(file, entry.path):
            yield from _search_tar(file, entry)


def _search_tar(file: File, entry: _Entry) -> Iterator[tuple[str, bytes]]:
    def read(member: tarfile.TarInfo) -> bytes:
        return cast(IO[bytes], archive.extractfile(member)).read()

    try:
        with tarfile.open(fileobj=io.BytesIO(entry.read()), mode="r:") as archive:
            members = [member for member in archive if member.isfile()]
            entries = [_Entry(PurePosixPath(member.name), member.size, partial(read, member)) for member in members]
            yield from _search(file, entries, 0)
    except tarfile.TarError:
        raise WestphaliaError(f"{entry.path.name} is damaged or cut short. Download it again.") from None


def _search_zip(file: File, entry: _Entry, depth: int) -> Iterator[tuple[str, bytes]]:
    """Any zip in the folder is listed, in case it was renamed; a fault matters only in the publisher's own."""
    expected = _match(file.stem, entry.path) or _match(file.archive, entry.path)
    outermost = depth == MAX_DEPTH
    if not (expected or outermost):
        return
    holds_it = False
    try:
        with zipfile.ZipFile(Path(entry.path) if outermost else io.BytesIO(entry.read())) as archive:
            members = [
                _Entry(
                    PurePosixPath(info.filename.replace("\\", "/")),
                    info.file_size,
                    partial(archive.read, info),
                )
                for info in archive.infolist()
            ]
            holds_it = any(_match(file.stem, member.path) for member in members)
            yield from _search(file, members, depth - 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        if expected or holds_it:
            cause = "a web page" if looks_like_a_page(entry.read()) else f"damaged or cut short ({error})"
            raise WestphaliaError(f"{entry.path.name} is not a whole zip: it is {cause}. Download it again.") from None


def _unpacked(entry: _Entry) -> bytes:
    """Such a stream does not say how large it will be, so reading stops at the limit."""
    try:
        with _UNPACKERS[entry.path.suffix.lower()](io.BytesIO(entry.read())) as stream:
            content = stream.read(limits.FILE_BYTES + 1)
    except (EOFError, OSError, lzma.LZMAError, zlib.error):
        raise WestphaliaError(f"{entry.path.name} is damaged or cut short. Download it again.") from None
    check_bytes(entry.path.name, len(content))
    return content


def _shapefile(main: _Entry, entries: Iterable[_Entry]) -> tuple[str, bytes]:
    """A shapefile's parts as one zip, with the same bytes wherever and whenever they were found."""
    prefix = f"{main.path.with_suffix('')}."
    parts = [entry for entry in entries if str(entry.path).startswith(prefix) and entry.path.suffix.lower() != ".zip"]
    check_bytes(main.path.name, sum(part.size for part in parts))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for part in sorted(parts, key=lambda entry: entry.path):
            if part.path.suffix.lower() in {".shp", ".shx", ".dbf", ".prj", ".cpg", ".txt"}:
                content = part.read()
                if part.path.suffix.lower() == ".dbf":  # A map server writes the day of the request in its header.
                    content = content[:1] + _DBF_DAY + content[4:]
                archive.writestr(zipfile.ZipInfo(part.path.name), content)
    return f"{main.path.stem}.zip", packed.getvalue()
