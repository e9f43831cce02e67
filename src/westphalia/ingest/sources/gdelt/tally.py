"""A month's counts so far, and the days that they are of. Both are one file, so a day is in it whole or not at all."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.files import replacing, sweep_drafts

NAME = "gdelt_counts_{}.parquet"


@dataclass(frozen=True)
class Tally:
    counts: pd.DataFrame
    """As `exports.reduce` gives them."""
    days: list[date]


def read_tally(path: Path) -> Tally:
    return Tally(pq.ParquetFile(path).read().to_pandas(), days_in(path))


def days_in(path: Path) -> list[date]:
    """A file that is absent or broken has none, so they are counted anew."""
    try:
        return [date.fromisoformat(day) for day in json.loads(pq.read_schema(path).metadata[b"days"])]
    except (FileNotFoundError, pa.ArrowInvalid):
        return []


def add_day(folder: Path, day: date, counts: pd.DataFrame) -> None:
    """To its month's file in the folder, unless that has the day already."""
    path = folder / NAME.format(f"{day:%Y%m}")
    if day in (days := days_in(path)):
        return
    parts = [read_tally(path).counts, counts] if days else [counts]
    table = pa.Table.from_pandas(pd.concat(parts).groupby(level=[0, 1]).sum())
    listed = json.dumps([counted.isoformat() for counted in sorted([*days, day])])
    sweep_drafts(path)
    with replacing(path) as draft:
        pq.write_table(table.replace_schema_metadata({**table.schema.metadata, b"days": listed}), draft)


def tallies(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob(NAME.format("*"))) if days_in(path)]
