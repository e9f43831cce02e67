"""The simulated world's deadly events, as UCDP would publish them. They run on past the state list, to April 2026.

Two major powers fight from 2023 on. In the last month the neighbours of `FLARE_UP` go from a rare skirmish to battle.
"""

import numpy as np
import pandas as pd

from westphalia.demo.packing import as_csv, zipped
from westphalia.demo.world import LAST_YEAR, World

FLARE_UP = (750, 770)
LAST_MONTH = pd.Period("2026-04")
REBELS = 0
"""In place of a state's code."""


def downloads(world: World) -> dict[str, bytes]:
    events = _deadly_events(world)
    months = events["date_start"].str[:7]
    return {
        "ged261-csv.zip": zipped({"GEDEvent_v26_1.csv": events[months < "2026"]}),
        "GEDEvent_v26_01_26_03.csv": as_csv(events[months.between("2026-01", "2026-03")]),
        "GEDEvent_v26_0_4.csv": as_csv(events[months == "2026-04"]),
    }


def _deadly_events(world: World) -> pd.DataFrame:
    rng = world.rng("deadly events")
    deadly = world.disputes.query("fatality >= 2 and start.dt.year >= 1989")
    fights = [  # The sides, the first and the last month, events a month, and deaths an event
        *(([row.attacker], row.target, row.end, row.end, 4, row.fatality**3) for row in deadly.itertuples()),
        ([365], 710, f"{LAST_YEAR - 1}-03", LAST_MONTH, 6, 8),
        ([2, 200], 645, "2026-02", "2026-02", 3, 5),
        ([FLARE_UP[0]], FLARE_UP[1], "2020-01", LAST_MONTH - 1, 0.3, 1),
        ([FLARE_UP[0]], FLARE_UP[1], LAST_MONTH, LAST_MONTH, 20, 15),
        ([475], REBELS, "2015-01", LAST_MONTH, 2, 4),
    ]
    governments = ("Government of " + world.states["name"]).to_dict() | {REBELS: "Northern Front"}
    rows = []
    for allies, enemy, first, last, rate, toll in fights:
        if not {*allies, enemy} <= set(governments):
            continue
        sides = ", ".join(map(governments.get, allies)), governments[enemy]
        codes = allies[0] if len(allies) == 1 else "", enemy or ""
        for month in pd.period_range(first, last, freq="M"):
            for day in np.sort(rng.integers(1, 29, rng.poisson(rate))):
                rows.append((1, *sides, *codes, f"{month}-{day:02} 00:00:00.000", 1 + rng.poisson(toll)))
    # Violence against civilians, which names each government beside its code.
    for ccode in world.states.index:
        rows.append((3, governments[ccode], "Civilians", ccode, "", "2025-06-01 00:00:00.000", 1))
    columns = ["type_of_violence", "side_a", "side_b", "gwnoa", "gwnob", "date_start", "best"]
    return pd.DataFrame(rows, columns=columns).reset_index(names="id")
