"""An analysis's folder in `exports/`: its tables as CSV, its figures as PNG, and `run.json`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from westphalia.core.errors import WestphaliaError, unknown
from westphalia.files import read_record, write_if_changed


def check_folder(folder: Path) -> None:
    """A user's folder has to be new, empty or an earlier result, so that no file of theirs is replaced."""
    if folder.exists() and not (folder.is_dir() and ("files" in recorded(folder) or not any(folder.iterdir()))):
        raise WestphaliaError(f"{folder} holds something other than an earlier result. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)


def write_result(folder: Path, run: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """`run.json` goes last, so it vouches for the files that it lists. Those that only the last run listed go."""
    outdated = set(recorded(folder).get("files", ())) - set(files)
    for name, content in files.items():
        write_if_changed(folder / name, content)
    for name in outdated:
        (folder / Path(name).name).unlink(missing_ok=True)
    write_if_changed(folder / "run.json", json.dumps({**run, "files": list(files)}, indent=2).encode())


def holds_result(folder: Path, run_id: str) -> bool:
    run = recorded(folder)
    return run.get("id") == run_id and all((folder / name).is_file() for name in run["files"])


def read_export(folder: Path, name: str) -> pd.DataFrame:
    tables = [path.stem for path in sorted(folder.glob("*.csv"))]
    if not tables:
        raise WestphaliaError(f"{folder} holds no tables. Run `westphalia analyze {folder.name}`.")
    if name not in tables:
        raise unknown(f"table of {folder.name}", name, tables)
    return pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""])


def recorded(folder: Path) -> dict[str, Any]:
    """The folder's `run.json`, or nothing."""
    return read_record(folder / "run.json")
