"""Writing a file so that a reader finds the old one or the new one, never half of either."""

import hashlib
import itertools
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from westphalia.errors import WestphaliaError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        yield draft
        draft.replace(path)
    except OSError as error:
        raise WestphaliaError(f"{path} could not be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def sweep_drafts(path: Path) -> None:
    """Remove those that a killed process left. The caller must be the file's only writer."""
    for draft in path.parent.glob(f".{path.stem}.*{path.suffix}*"):
        with suppress(OSError):
            draft.unlink()


def read_record(path: Path) -> dict[str, Any]:
    """A JSON file that vouches for others. One that is absent or broken vouches for nothing."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unused_path(path: Path) -> Path:
    """The first of `name-2.ext`, `name-3.ext` and so on that does not exist."""
    candidates = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def write_if_changed(path: Path, content: bytes) -> bool:
    if path.is_file() and path.read_bytes() == content:
        return False
    with replacing(path) as draft:
        draft.write_bytes(content)
    return True
