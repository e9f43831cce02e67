"""Replacing a folder of files as a whole."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from westphalia.errors import WestphaliaError

AT_FDCWD, RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing_folder(folder: Path, ours: Collection[str]) -> Iterator[Path]:
    """A folder to write to, which takes the place of `folder` if the block succeeds. Files not in `ours` move over."""
    folder = folder.resolve()
    draft, aside = (folder.with_name(f".{folder.name}.{suffix}") for suffix in ("new", "old"))
    try:
        if aside.is_dir() and not folder.exists():  # A process died between the two renames.
            aside.rename(folder)
        for leftover in (draft, aside):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir(parents=True)
        yield draft
        if not folder.exists():
            draft.rename(folder)
            return
        shutil.copytree(
            folder, draft, symlinks=True, ignore=lambda at, _: ours if Path(at) == folder else (), dirs_exist_ok=True
        )
        _exchange(draft, folder, aside)
    except OSError as error:
        raise WestphaliaError(f"{folder} could not be written: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """Empty, whatever a killed process left in it, and gone afterwards. The caller must be its only user."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _exchange(draft: Path, folder: Path, aside: Path) -> None:
    """In one step on Linux. Elsewhere the folder is absent between two renames, but never a mixture."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename and rename(AT_FDCWD, os.fsencode(draft), AT_FDCWD, os.fsencode(folder), RENAME_EXCHANGE) == 0:
        return
    folder.rename(aside)
    try:
        draft.rename(folder)
    finally:
        aside.rename(draft if folder.exists() else folder)
