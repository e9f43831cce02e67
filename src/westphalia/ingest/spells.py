"""Spells out of the year, month and day columns that publishers use.

Every spell gets both dates. Where the publisher gives no day, it runs from the first day that it may include to the
last, and its precision says so. An open spell ends with the source's last year, and its precision is `year`.
"""

import numpy as np
import pandas as pd

from westphalia.ingest.columns import refuse

START = ["from_year", "start_month", "start_date", "start_precision"]
END = ["to_year", "end_month", "end_date", "end_precision", "ongoing"]
DATE_SPELLINGS = ("%Y-%m-%d", "%d%b%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y", "%d-%B-%Y", "%B-%d-%Y")
Parts = tuple[str, str, str]
"""The names of a year, a month and a day column."""


def dated_spells(
    name: str,
    rows: pd.DataFrame,
    start: Parts,
    end: Parts,
    still_open: pd.Series | None = None,
    last_year: int = 0,
) -> pd.DataFrame:
    """The spell of each row of the file `name`. An open one ends with `last_year`."""
    still_open = pd.Series(False, rows.index) if still_open is None else still_open
    ends = rows[list(end)].mask(still_open)
    refuse(name, ends[end[0]].isna() & ~still_open, end[0], "the spell has no end, and is not marked as open")
    spells = pd.DataFrame(
        {
            "from_year": rows[start[0]],
            "start_month": rows[start[1]],
            "start_date": _dates(name, rows[list(start)]),
            "to_year": ends[end[0]].fillna(last_year).astype(int),
            "end_month": ends[end[1]],
            "end_date": _dates(name, ends),
            "ongoing": still_open,
        }
    ).pipe(with_dates)
    refuse(name, spells["start_date"] > spells["end_date"], end[0], "the spell ends before it starts")
    return spells


def parsed_dates(name: str, cells: pd.Series) -> pd.Series:
    """A column of the file `name` that spells all its dates in one of the usual ways, with a year of four digits."""
    days = cells.str.replace(r"[ T]00:00(:00)?Z?$", "", regex=True).str.replace(r"[\s,./-]+", "-", regex=True)
    readings = [pd.to_datetime(days, format=spelling, errors="coerce") for spelling in DATE_SPELLINGS]
    best, second = sorted(readings, key=pd.Series.count, reverse=True)[:2]
    refuse(name, best.isna(), str(cells.name), "it is no date in the form of the others, such as 1982-04-02")
    if second.notna().all():
        refuse(name, best != second, str(cells.name), "the day or the month may come first. Write dates as 1982-04-02")
    return best.astype("datetime64[s]")


def with_dates(spells: pd.DataFrame) -> pd.DataFrame:
    """With both dates and their precision, from the years and from whatever months and dates the spells have."""
    unknown, filled = pd.Series(np.nan, spells.index), {}
    for side, year, usual_month in (("start", "from_year", 1), ("end", "to_year", 12)):
        months = spells.get(f"{side}_month", unknown)
        dates = spells.get(f"{side}_date", unknown).astype("datetime64[s]")
        since_1970 = (spells[year] - 1970) * 12 + months.fillna(usual_month) - 1
        month = since_1970.to_numpy(int).astype("datetime64[M]")
        bounds = month if side == "start" else month + 1 - np.timedelta64(1, "D")
        filled[f"{side}_date"] = dates.where(dates.notna(), bounds.astype("datetime64[s]"))
        filled[f"{side}_precision"] = np.select([dates.notna(), months.notna()], ["day", "month"], "year")
    return spells.assign(**filled)


def _reach(spells: pd.DataFrame) -> pd.Series:
    """The ends in an order in which an open spell outlasts one that closes on the same day."""
    return spells["end_date"] + pd.to_timedelta(spells["ongoing"].astype(int), unit="s")


def overlap(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """The common part of two aligned tables of spells, for the rows that have one."""
    start = one[START].where(one["start_date"] >= other["start_date"], other[START], axis=0)
    end = one[END].where(_reach(one) <= _reach(other), other[END], axis=0)
    common = start.join(end)
    return common[common["start_date"] <= common["end_date"]]


def couples(rows: pd.DataFrame, within: str, ordered_by: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every two rows with the same `within`, as aligned tables of which the first has the lower `ordered_by`."""
    listed = rows[[within, ordered_by]].reset_index(names="row")
    both = listed.merge(listed, on=within).query(f"{ordered_by}_x < {ordered_by}_y")
    return rows.loc[both["row_x"]].reset_index(drop=True), rows.loc[both["row_y"]].reset_index(drop=True)


def span(spells: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group, the spell from its first start to its last end."""
    spells = spells.reset_index(drop=True)
    groups = [spells[name] for name in by]
    first = spells.loc[spells["start_date"].groupby(groups).idxmin()].set_index(by)
    last = spells.loc[_reach(spells).groupby(groups).idxmax()].set_index(by)
    return first[START].join(last[END])


def each_year(spells: pd.DataFrame) -> pd.DataFrame:
    """One row per spell and `year`, under the spell's index."""
    years = [range(first, last + 1) for first, last in zip(spells["from_year"], spells["to_year"], strict=True)]
    return spells.assign(year=years).explode("year").astype({"year": int})


def pair(name: str, rows: pd.DataFrame, one: str, other: str) -> pd.DataFrame:
    """The two states of a symmetric tie, the lower code first."""
    refuse(name, rows[one] == rows[other], other, "a state is paired with itself")
    codes = rows[[one, other]]
    return pd.DataFrame({"start_ccode": codes.min(axis=1), "end_ccode": codes.max(axis=1)})


def _dates(name: str, parts: pd.DataFrame) -> pd.Series:
    complete = parts.dropna().set_axis(["year", "month", "day"], axis=1)
    dates = pd.to_datetime(complete, errors="coerce").astype("datetime64[s]")
    refuse(name, dates.isna(), parts.columns[2], "the month has no such day")
    return dates.reindex(parts.index)
