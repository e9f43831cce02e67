"""The tables that the report is made from."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

PAIR = ["ccode", "partner_ccode"]


@dataclass(frozen=True)
class Star:
    """The folder of the star schema, which has the same numbers as every other export."""

    folder: Path

    def scan(self, table: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.folder / f"{table}.parquet", glob=False)
