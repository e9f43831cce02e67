"""A folder that holds one result: its tables as CSV, its figures as SVG and PNG, and `run.json`.

`run.json` names the command that wrote the folder and has each file's checksum. A file is replaced or deleted only by
that kind of command, and only while it is as that command left it.
"""

import hashlib
import json
import logging
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.files import read_record, unused_path, write_if_changed
from westphalia.output.formulas import as_it_was
from westphalia.words import some

log = logging.getLogger(__name__)
RECORD = "run.json"
REFRESH = "refresh"
"""Stands for every command that writes to the home's own folders."""


def check_folder(folder: Path, command: str, expected: Iterable[str]) -> None:
    """Refuse a user's folder unless `command` can write there and lose nothing but its own earlier result.

    `expected` has glob patterns of the files that the command may write.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for pattern in expected for path in folder.glob(pattern)}
        obstacle = _obstacle(folder, command, names)
    except OSError as error:
        raise WestphaliaError(f"{folder} cannot be used as a folder: {error.strerror}.") from None
    if obstacle:
        raise WestphaliaError(f"{obstacle} Name a new or empty folder.")


def write_to_users_folder(folder: Path, command: str, run: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """If something got in the way after `check_folder`, the result is saved beside the folder, and an error says so."""
    if obstacle := _obstacle(folder, command, files):
        beside = unused_path(folder.resolve())
        _write(beside, command, run, files)
        raise WestphaliaError(f"{obstacle} It is untouched, and the new result is in {beside}.")
    _write(folder, command, run, files)


def write_result(folder: Path, run: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """Write to one of the home's own folders. A refresh has to go on, so another's file in the way is renamed."""
    for name in _in_the_way(folder, REFRESH, [*files, RECORD]):
        kept = (folder / name).rename(unused_path(folder / name))
        log.warning("%s is not as a refresh left it, so it is kept as %s.", folder / name, kept.name)
    _write(folder, REFRESH, run, files)


def holds_result(folder: Path, run_id: str) -> bool:
    run = recorded(folder)
    return run.get("id") == run_id and all((folder / name).is_file() for name in run["files"])


def read_export(folder: Path, name: str) -> pd.DataFrame:
    tables = [path.stem for path in sorted(folder.glob("*.csv"))]
    if not tables:
        raise WestphaliaError(f"{folder} holds no tables. Run `westphalia analyze {folder.name}`.")
    if name not in tables:
        raise unknown(f"table of {folder.name}", name, tables)
    table = pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""]).rename(columns=as_it_was)
    texts = [column for column in table if pd.api.types.infer_dtype(table[column]) == "string"]
    return table.assign(**{column: table[column].map(as_it_was, na_action="ignore") for column in texts})


def recorded(folder: Path) -> dict[str, Any]:
    """The folder's `run.json`, or nothing."""
    return read_record(folder / RECORD)


def _obstacle(folder: Path, command: str, names: Collection[str]) -> str | None:
    """Why `command` may not write files of these names to a user's folder."""
    if not folder.exists() or not any(folder.iterdir()):
        return None
    author = _author(folder)
    if author is None:
        return f"{folder} holds something other than an earlier result."
    if author != command:
        return f"{folder} holds a result of `westphalia {author}`."
    if users_files := _in_the_way(folder, command, sorted(names)):
        return f"{folder} holds {some(users_files)}, which you added or changed, and which `{command}` would replace."
    return None


def _author(folder: Path) -> str | None:
    """The command whose result the folder holds. Release 0.2.0 did not record it, so there it is inferred."""
    run = recorded(folder)
    if not isinstance(run.get("files"), list):
        return None
    if "command" in run and "checksums" in run:
        return run["command"]
    if {"pair", "lag_days", "parameters"} <= run.keys():
        return "link"
    if not {"analysis", "input_hashes"} <= run.keys():
        return None
    if "predictions.parquet" in run["files"]:
        return "backtest"
    in_exports = folder.resolve().parts[-2:] == ("exports", "sar") or folder.parts[-2:] == ("exports", "sar")
    return "sar" if run["analysis"] == "sar" and not in_exports else REFRESH


def _in_the_way(folder: Path, command: str, names: Iterable[str]) -> list[str]:
    replaceable = _replaceable(folder, command)
    return [name for name in names if os.path.lexists(folder / name) and name not in replaceable]


def _replaceable(folder: Path, command: str) -> dict[str, str]:
    """The files that `command` wrote here and that nobody has changed since, with their checksums."""
    if _author(folder) != command:
        return {}
    run = recorded(folder)
    listed = {*run["files"], *run.get("arriving", ())}
    present = {
        path.name: _checksum(path.read_bytes()) for path in folder.iterdir() if path.name in listed and path.is_file()
    }
    # Release 0.2.0 recorded no checksums.
    written = {*run.get("checksums", present).items(), *run.get("arriving", {}).items()}
    return dict(written & present.items()) | {RECORD: ""}


def _write(folder: Path, command: str, run: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """`run.json` first claims the files that are arriving, in case the process dies, and at last vouches for them."""
    earlier = _replaceable(folder, command)
    earlier_run = recorded(folder) if earlier.pop(RECORD, None) is not None else {"files": []}
    checksums = {name: _checksum(content) for name, content in files.items()}
    _record(folder, earlier_run | {"command": command, "checksums": earlier, "arriving": checksums})
    for name, content in files.items():
        write_if_changed(folder / name, content)
    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    _record(folder, {**run, "command": command, "files": list(files), "checksums": checksums})


def _record(folder: Path, run: Mapping[str, Any]) -> None:
    write_if_changed(folder / RECORD, json.dumps(run, indent=2).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
