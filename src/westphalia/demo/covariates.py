"""The simulated world's regimes, votes, trade, wars and places, as their publishers would give them."""

import json

import numpy as np
import pandas as pd

from westphalia.demo.packing import as_csv, date_parts, zipped
from westphalia.demo.present import CELL, corners
from westphalia.demo.world import FIRST_YEAR, LAST_YEAR, World


def downloads(world: World) -> dict[str, bytes]:
    regimes = _regimes(world)
    democracy = regimes[["name", "iso3", "year", "score"]].set_axis(
        ["Entity", "Code", "Year", "Electoral Democracy Index"], axis=1
    )
    polity = regimes.query("year <= 2018").assign(polity2=lambda rows: (20 * rows["score"] - 10).round().astype(int))
    return {
        "electoral-democracy-index.csv": as_csv(democracy),
        "p5v2018.csv": as_csv(polity[["ccode", "year", "polity2"]]),
        "IdealpointestimatesFP_2026FP.csv": as_csv(_ideal_points(world)),
        "Inter-StateWarData_v4.0.csv": as_csv(_wars(world)),
        "MIDLOC_2.1.zip": zipped({"MIDLOCA_2.1.csv": _locations(world)}),
        "ucdp-prio-acd-261-csv.zip": zipped({"UcdpPrioConflict_v26_1.csv": _armed_conflicts(world)}),
        "COW_Trade_4.0.zip": zipped({"COW_Trade_4.0/Dyadic_COW_4.0.csv": _trade(world)}),
        "CShapes-2.0.geojson": _territories(world),
    }


def _regimes(world: World) -> pd.DataFrame:
    rows = world.state_years(FIRST_YEAR, LAST_YEAR)
    noise = world.rng("regimes").normal(0, 0.03, len(rows))
    score = 0.1 + 0.5 * rows["development"] - 0.15 * rows["bloc"] + (rows["year"] - FIRST_YEAR) / 400 + noise
    return rows.assign(score=score.clip(0.01, 0.95).round(3))


def _ideal_points(world: World) -> pd.DataFrame:
    rows = world.state_years(1946, LAST_YEAR).query("year != 1964")
    points = (1 - 2 * rows["bloc"]) * np.where(rows["year"] < 1991, 1.5, 0.7) + world.rng("votes").normal(
        0, 0.2, len(rows)
    )
    return rows[["ccode", "year"]].assign(NVotesFP=70, IdealPointFP=points.round(4))


def _wars(world: World) -> pd.DataFrame:
    wars = world.disputes.query("hostility == 5 and end.dt.year <= 2007")
    common = pd.DataFrame(
        {
            "WarNum": range(1, len(wars) + 1),
            "WarName": wars["attacker"].map(world.states["name"]) + " War",
            **date_parts(wars["start"], "StartYear1", "StartMonth1", "StartDay1"),
            **date_parts(wars["end"], "EndYear1", "EndMonth1", "EndDay1"),
            **{f"{edge}{part}2": -8 for edge in ("Start", "End") for part in ("Month", "Day", "Year")},
        }
    )
    return pd.concat([common.assign(ccode=wars[role], Side=side) for role, side in (("attacker", 1), ("target", 2))])


def _locations(world: World) -> pd.DataFrame:
    disputes = world.disputes.query("start.dt.year <= 2010")
    west, south = (edge[disputes["target"]].to_numpy() + 1 for edge in corners(world))
    return pd.DataFrame(
        {
            "year": disputes["start"].dt.year,
            "dispnum": disputes["id"],
            "midloc2_location": disputes["target"].map(world.states["name"]),
            "midloc2_xlongitude": west,
            "midloc2_ylatitude": south,
            "midloc2_precision": 4,
        }
    )


def _armed_conflicts(world: World) -> pd.DataFrame:
    """The deadly disputes since 1946, three long wars, one in which two states back a party, and a civil war."""
    deadly = world.disputes.query("fatality >= 2 and start.dt.year >= 1946")
    rows = [
        (row.id, row.end.year, 1 + (row.hostility == 5), row.attacker, "", row.target) for row in deadly.itertuples()
    ]
    rows += [(20_000, year, 1, 365, "2,  200", 710) for year in (LAST_YEAR - 1, LAST_YEAR)]
    long_wars = [(365, 710, range(1958, 1968)), (200, 365, range(1974, 1986)), (365, 710, range(1993, 2002))]
    rows += [(number, year, 1, a, "", b) for number, (a, b, years) in enumerate(long_wars, 20_002) for year in years]
    columns = ["conflict_id", "year", "intensity_level", "gwno_a", "gwno_a_2nd", "gwno_b"]
    between_states = pd.DataFrame(rows, columns=columns).assign(type_of_conflict=2)
    civil_war = pd.DataFrame([(20_001, year, 1, 710, "", "") for year in range(1980, 1985)], columns=columns)
    return pd.concat([between_states, civil_war.assign(type_of_conflict=3)]).assign(gwno_b_2nd="")


def _trade(world: World) -> pd.DataFrame:
    states = world.state_years(1990, 2014)
    pairs = states.merge(states, on="year", suffixes=("1", "2")).query("ccode1 < ccode2")
    gravity = (
        100
        * pairs["size1"]
        * pairs["size2"]
        / np.hypot(pairs["row1"] - pairs["row2"], pairs["column1"] - pairs["column2"])
    )
    flows = (gravity.to_numpy()[:, None] * world.rng("trade").lognormal(0, 0.3, (len(pairs), 2))).round(2)
    flows[::23, 0] = -9
    return pairs[["ccode1", "ccode2", "year"]].assign(flow1=flows[:, 0], flow2=flows[:, 1])


def _territories(world: World) -> bytes:
    features = []
    for state, west, south in zip(world.states.itertuples(), *corners(world), strict=True):
        ring = [[west + x * CELL, south + y * CELL] for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
        properties = {
            **{"gwcode": state.Index, "cntry_name": state.name, "capname": f"{state.name} City"},
            **{"gwsyear": state.entry, "gwsmonth": 1, "gwsday": 1, "gweyear": 2019, "gwemonth": 12, "gweday": 31},
            **{"caplong": west + CELL / 2, "caplat": south + CELL / 2},
        }
        features.append(
            {"type": "Feature", "properties": properties, "geometry": {"type": "Polygon", "coordinates": [ring]}}
        )
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
