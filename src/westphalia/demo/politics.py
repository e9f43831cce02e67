"""The simulated world's events, crises, rivalries, leaders, economies and bombs, as they would be published."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from westphalia.demo.packing import as_csv, date_parts, zipped
from westphalia.demo.world import FIRST_YEAR, LAST_YEAR, MAJORS, World

ARCHIGOS_ENDS, PLAD_ENDS = pd.Timestamp(2015, 12, 31), pd.Timestamp(2023, 12, 31)
RIVALRIES_END = 2020


def downloads(world: World) -> dict[str, bytes]:
    leaders = _leaders(world)
    return {
        "events.zip": zipped({"mie-1.0.csv": _events(world)}),
        "icbdy_v16.csv": as_csv(_crises(world)),
        "tss_rivalries.rda": _as_rda("tss_rivalries", _rivalries(world)),
        "1March_Archigos_4.1.txt": as_csv(_archigos(leaders), sep="\t"),
        "dataverse_files.zip": zipped({"PLAD_April_2024.csv": _plad(leaders)}),
        "cw_gdppop.rda": _as_rda("cw_gdppop", _economies(world)),
        "country-position-nuclear-weapons.csv": as_csv(_nuclear(world)),
    }


def _as_rda(name: str, rows: pd.DataFrame) -> bytes:
    import rdata

    with tempfile.TemporaryDirectory() as folder:
        rdata.write_rda(Path(folder, name), {name: rows.reset_index(drop=True)}, compression="bzip2")
        return Path(folder, name).read_bytes()


def _events(world: World) -> pd.DataFrame:
    """Four in five disputes stand up to review. Each has an act on its first day, and a use of force an answer."""
    disputes = world.disputes.query("id % 5 > 0")

    def acts(rows: pd.DataFrame, number: int, actor: str, target: str, day: str) -> pd.DataFrame:
        deaths = (rows["fatality"].clip(lower=0) ** 4) * (number - 1)
        return pd.DataFrame(
            {
                **{"micnum": rows["id"], "eventnum": number, "ccode1": rows[actor], "ccode2": rows[target]},
                **date_parts(rows[day], "styear", "stmon", "stday"),
                **date_parts(rows[day], "endyear", "endmon", "endday"),
                "action": rows["hostility"].map({2: 1, 3: 7, 4: 16, 5: 22}),
                "hostlev": rows["hostility"],
                **{"fatalmin1": 0, "fatalmax1": deaths, "fatalmin2": deaths, "fatalmax2": 2 * deaths},
            }
        )

    answers = acts(disputes.query("hostility >= 4"), 2, "target", "attacker", "end")
    return pd.concat([acts(disputes, 1, "attacker", "target", "start"), answers]).sort_index(kind="stable")


def _crises(world: World) -> pd.DataFrame:
    """The deadly disputes, and one crisis after they end."""
    later = {"attacker": [365], "target": [710], "start": pd.Timestamp(2021, 3, 1), "end": pd.Timestamp(2021, 6, 1)}
    crises = pd.concat([world.disputes.query("fatality >= 2"), pd.DataFrame(later)], ignore_index=True)
    return pd.DataFrame(
        {
            "crisno": crises.index + 1,
            "year": crises["start"].dt.year,
            "crisname": crises["target"].map(world.states["name"]).str.upper() + " ULTIMATUM",
            "statea": crises[["attacker", "target"]].min(axis=1),
            "stateb": crises[["attacker", "target"]].max(axis=1),
            **date_parts(crises["start"], "trgyrdy", "trgmody", "trgdady"),
            **date_parts(crises["end"], "trmyrdy", "trmmody", "trmdady"),
        }
    )


def _rivalries(world: World) -> pd.DataFrame:
    """With hindsight, as the real ones are: the pairs that had five disputes or more."""
    ends, names = world.disputes[["attacker", "target"]], world.states["name"]
    years = world.disputes["start"].dt.year.groupby([ends.min(axis=1), ends.max(axis=1)])
    pairs = years.agg(["min", "max", "size"]).query("size >= 5").reset_index(names=["ccode1", "ccode2"])
    rows = pairs[["ccode1", "ccode2"]].assign(
        tssr_id=pairs.index + 1,
        start=pairs["min"],
        end=(pairs["max"] + 10).clip(upper=RIVALRIES_END),
        spatial=1,
        **dict.fromkeys(["positional", "ideological", "interventionary", "principal", "aprin"], np.nan),
    )
    return rows.astype(float).assign(
        rivalry=(pairs["ccode1"].map(names) + "-" + pairs["ccode2"].map(names)).astype(object)
    )


def _leaders(world: World) -> pd.DataFrame:
    """Coups are likelier in poorer states."""
    rng, rows = world.rng("leaders"), []
    for state in world.states.itertuples():
        start, entry, number = pd.Timestamp(state.entry, 1, 1), "Regular", 1
        while start < PLAD_ENDS:
            end = start + pd.Timedelta(days=int(rng.integers(200, 9000)))
            leaves = "Irregular" if rng.random() > 0.6 + 0.4 * state.development else "Regular"
            person = (f"{state.iso3}-{number}", f"{state.name[:3]}imir {number}", "F" if rng.random() < 0.1 else "M")
            rows.append(
                (*person, start.year - rng.integers(35, 70), state.Index, state.iso3, start, end, entry, leaves)
            )
            start, entry, number = end, leaves, number + 1
    columns = ["leadid", "leader", "gender", "yrborn", "ccode", "idacr", "startdate", "enddate", "entry", "exit"]
    return pd.DataFrame(rows, columns=columns)


def _until(leaders: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    rows = leaders[leaders["startdate"] <= day]
    return rows.assign(
        exit=rows["exit"].mask(rows["enddate"] > day, "Still in Office"), enddate=rows["enddate"].clip(upper=day)
    )


def _archigos(leaders: pd.DataFrame) -> pd.DataFrame:
    return _until(leaders, ARCHIGOS_ENDS).assign(obsid=leaders["leadid"])


def _plad(leaders: pd.DataFrame) -> pd.DataFrame:
    rows = _until(leaders, PLAD_ENDS).query("enddate.dt.year >= 1989")
    return rows.drop(columns=["leadid", "ccode"]).assign(
        plad_id=rows["leadid"].str.replace("-", "_"),
        archigos_id=rows["leadid"].where(rows["startdate"] <= ARCHIGOS_ENDS, "."),
        **{day: rows[day].dt.strftime("%d%b%Y").str.lower() for day in ("startdate", "enddate")},
    )


def _economies(world: World) -> pd.DataFrame:
    rows = world.state_years(FIRST_YEAR, 2019)
    per_head = (500 * np.exp(3 * rows["development"] + (rows["year"] - FIRST_YEAR) / 60)).round(-1)
    millions = (8 * rows["size"] * 1.012 ** (rows["year"] - FIRST_YEAR)).round(1)
    estimates = pd.DataFrame(
        {"mrgdppc": per_head, "pwtrgdp": (1.1 * per_head * millions).round(-2), "pwtpop": millions}
    )
    return rows[["ccode", "year"]].join([estimates, (estimates / 5).add_prefix("sd_")]).astype(float)


def _nuclear(world: World) -> pd.DataFrame:
    """The major powers get the bomb five years apart, each after two years of thought and four of work."""
    rows = world.state_years(1938, LAST_YEAR)
    since = rows["year"] - rows["ccode"].map({ccode: 1945 + 5 * at for at, ccode in enumerate(MAJORS)})
    status = np.select([since >= 0, since >= -4, since >= -6], [3, 2, 1], 0)
    return pd.DataFrame({"Entity": rows["name"], "Code": rows["iso3"], "Year": rows["year"], "status": status})
