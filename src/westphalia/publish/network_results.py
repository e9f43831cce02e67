"""What the report shows of a user's network."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from westphalia.schema.elements import Row
from westphalia.schema.network_tables import POSITION, Tables, as_arrow, with_integers
from westphalia.schema.networks import PERIOD, UNIT, UNIT_PERIOD

BLOC = "latent_bloc"


@dataclass(frozen=True, kw_only=True)
class NetworkResults:
    name: str
    runs: Mapping[str, Row]
    """By analysis, in the order in which they run."""
    folder: Path
    """It has a folder for each analysis."""
    bloc_members: list[Row]


def bloc_members(tables: Tables, results: Tables) -> list[Row]:
    """The `period`, `id`, `name` and `bloc` of each unit that has a bloc, in the order of the periods."""
    if BLOC not in results[UNIT_PERIOD]:
        return []
    members = results[UNIT_PERIOD][["id", "period", BLOC]].merge(tables[PERIOD][["period", POSITION]])
    for element, keys in ((UNIT_PERIOD, ["id", "period"]), (UNIT, ["id"])):
        if "name" in tables[element] and "name" not in members:
            members = members.merge(tables[element][[*keys, "name"]], "left")
    frame = pl.DataFrame(as_arrow(with_integers(members))).drop_nulls(BLOC).sort(POSITION, "id")
    name = pl.coalesce(pl.col(column).cast(pl.String) for column in ("name", "id") if column in frame)
    return frame.select(pl.col("period", "id").cast(pl.String), name=name, bloc=pl.col(BLOC).cast(pl.Int64)).to_dicts()
