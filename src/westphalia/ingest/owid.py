"""What Our World in Data's exports have in common: a row per entity and year, with an ISO code if there is one."""

from collections.abc import Collection, Mapping

import pandas as pd

from westphalia.ingest.source import RawFile
from westphalia.words import some

ENTITIES = {
    **{"Hanover": 240, "Bavaria": 245, "West Germany": 260, "East Germany": 265, "Baden": 267, "Saxony": 269},
    **{"Wurttemberg": 271, "Hesse Electoral": 273, "Hesse Grand Ducal": 275, "Mecklenburg Schwerin": 280},
    **{"Piedmont-Sardinia": 325, "Vatican": 327, "Two Sicilies": 329, "Modena": 332, "Parma": 335, "Tuscany": 337},
    **{"Kosovo": 347, "Zanzibar": 511, "Yemen Arab Republic": 678, "Yemen People's Republic": 680},
    **{"Democratic Republic of Vietnam": 816, "Republic of Vietnam": 817},
}
"""The COW codes of the entities that have no ISO code."""


def check_size(file: RawFile, rows: pd.DataFrame) -> None:
    """Entities come and go, but a whole export ends with Zimbabwe's latest year."""
    last_row = rows[["code", "year"]].tail(1).to_numpy().tolist()
    file.check_size(len(rows), ends_as_usual=last_row == [["ZWE", rows["year"].max()]])


def placed_by_name(rows: pd.DataFrame, column: str, entities: Mapping[str, int]) -> pd.DataFrame:
    """The rows whose `column` names one of the entities, with its `ccode`."""
    ccodes = rows[column].str.casefold().map({name.casefold(): ccode for name, ccode in entities.items()})
    return rows.assign(ccode=ccodes).dropna(subset="ccode")


def left_out(names: Collection[str]) -> list[str]:
    return [f"Left out, as they are not in the state list: {some(sorted(names), 20)}."] if names else []
