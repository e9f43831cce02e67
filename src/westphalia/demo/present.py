"""The simulated world as the World Bank and the map makers would publish it."""

import csv
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from westphalia.demo.packing import as_csv, zipped
from westphalia.demo.world import LAST_YEAR, World
from westphalia.schema import DEFAULT_SERIES

CELL = 8
"""Degrees."""


def downloads(world: World) -> dict[str, bytes]:
    return {
        **{f"API_{code}_DS2_en_csv_v2_1.zip": _series(world, code) for code in DEFAULT_SERIES},
        "ne_50m_admin_0_countries.zip": _land(world),
        "World_EEZ_v12_20231025_LR.zip": _sea(world),
    }


def _series(world: World, code: str) -> bytes:
    rng, states, column = world.rng(code), world.states, DEFAULT_SERIES[code]
    years = np.arange(1960, LAST_YEAR + 1)
    level = (
        states[["development"]].to_numpy() * 0.7 + (years - 1960) / 220 + rng.normal(0, 0.01, (len(states), len(years)))
    )
    values = {
        "life_expectancy": 42 + 40 * level,
        "gdp_per_capita": 300 * np.exp(5 * level),
        "ny_gdp_pcap_cd": 300 * np.exp(5 * level) * 1.03 ** (years - 2015),
        "poverty": np.where(rng.random(level.shape) < 0.25, (80 - 110 * level).clip(0), np.nan),
        "internet_use": np.where(years >= 1990, 100 / (1 + np.exp(-(years - 2020 + 20 * level) / 4)), np.nan),
        "population": (8e6 * states[["size"]].to_numpy() * 1.012 ** (years - 1920)).round(),
        "co2_per_capita": 0.2 * np.exp(4 * level),
    }[column.name]
    rows = pd.DataFrame(values.round(3), pd.MultiIndex.from_frame(states[["name", "iso3"]]), years.astype(str))
    rows.loc[("World", "WLD"), :] = rows.mean().round(3)
    rows = rows.reset_index(names=["Country Name", "Country Code"])
    rows.insert(2, "Indicator Name", f"{column.meaning} ({column.unit})")
    rows.insert(3, "Indicator Code", code)
    above = '\ufeff"Data Source","World Development Indicators",\r\n\r\n"Last Updated Date","2025-07-01",\r\n\r\n'
    return zipped(
        {f"API_{code}_DS2_en_csv_v2_1.csv": above.encode() + as_csv(rows.assign(**{"": ""}), quoting=csv.QUOTE_ALL)}
    )


def corners(world: World) -> tuple[pd.Series, pd.Series]:
    """Each state's west and south edge. Rows are staggered as bricks are, so that neighbours share neighbours."""
    states = world.states
    return (states["column"] + states["row"] % 2 / 2) * CELL, (2 - states["row"]) * CELL


def _land(world: World) -> bytes:
    states, (west, south) = world.states, corners(world)
    codes = dict.fromkeys(["ISO_A3_EH", "ADM0_A3"], states["iso3"])
    columns = {"ADMIN": states["name"], **codes, "LABEL_X": west + CELL / 2, "LABEL_Y": south + CELL / 2}
    return _shapefile("ne_50m_admin_0_countries", pd.DataFrame(columns), west, south)


def _sea(world: World) -> bytes:
    """The northern states have zones off their coast, and the last state an island at their end."""
    coast = world.states.query("row == 0")
    states = pd.concat([coast, world.states.tail(1)])
    columns = {
        "MRGID": states.index,
        "POL_TYPE": "200NM",
        "TERRITORY1": states["name"],
        "ISO_TER1": states["iso3"],
        "ISO_SOV1": states["iso3"],
    }
    others = dict.fromkeys(["ISO_TER2", "ISO_SOV2", "ISO_TER3", "ISO_SOV3"], "")
    return _shapefile("eez_v12_lowres", pd.DataFrame(columns | others), pd.Series(range(len(states))) * CELL, 3 * CELL)


def _shapefile(name: str, columns: pd.DataFrame, west: pd.Series, south: pd.Series | int) -> bytes:
    import geopandas
    import shapely

    squares = shapely.box(*(np.asarray(edge) for edge in (west, south, west + CELL, south + CELL)))
    shapes = geopandas.GeoDataFrame(columns.reset_index(drop=True), geometry=squares, crs="EPSG:4326")
    with tempfile.TemporaryDirectory() as folder:
        shapes.to_file(Path(folder, f"{name}.shp"), layer_options={"DBF_DATE_LAST_UPDATE": "2025-01-01"})
        return zipped({path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())})
