"""Leader-years, sliced from the spells in office, and who led a state on a given day."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from westphalia import schema
from westphalia.network.variable import Values
from westphalia.schema.elements import Property
from westphalia.schema.table import ARROW_TYPES, to_frame
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot

READS = Reads(relationships=("LED",), with_days=("LED",), nodes=("Leader",))
DAY = pd.Timedelta(days=1)
YEAR = pd.Timedelta(days=365.25)
COLUMNS = {
    column.name: column
    for column in (
        Property("leader_id", "text", "The person"),
        Property("leader", "text", "The leader's name"),
        Property("female", "flag", "The leader is a woman"),
        Property("age", "integer", "Age on the birthday of that year", "years"),
        Property("took_office", "date", "The first day of this spell in office"),
        Property("left_office", "date", "Its last day; missing unless it ends in that year"),
        Property("tenure", "float", "Time in office without a break, at the end of the year or on leaving", "years"),
        Property("days_in_office", "integer", "Within that year, and while the state was in the system", "days"),
        Property("is_new", "flag", "Took office in that year"),
        Property("entry", "text", "How the spell began: regular, irregular or foreign"),
        Property("irregular_entry", "flag", "Came to power irregularly, as by a coup; not if imposed from abroad"),
        Property("leaves_office", "flag", "The spell ends in that year"),
        Property("exit", "text", "How it ends; missing unless it ends in that year"),
    )
}


def leader_years(history: History) -> pd.DataFrame:
    """A row per spell and year of the source, by state and date, with `COLUMNS`.

    `spell` is the row of `LED`, and `state_year` that of `StateYear`.
    """
    spells, covered = history.derive(_spells), history.coverage.get("leaders", ())
    members = to_frame(history.tables[schema.STATE_YEAR.name].select(["ccode", "year", "start_date", "end_date"]))
    members = members.rename(columns={"start_date": "first_day", "end_date": "last_day"}).reset_index(
        names="state_year"
    )
    members = members[members["year"].isin(list(covered))]
    lengths = (spells["to_year"] - spells["from_year"] + 1).to_numpy(int)
    rows = spells.loc[spells.index.repeat(lengths)]
    rows = rows.assign(year=rows["from_year"] + rows.groupby("spell").cumcount()).merge(members, on=["ccode", "year"])
    first, last = rows[["start_date", "first_day"]].max(axis=1), rows[["end_date", "last_day"]].min(axis=1)
    leaves = (rows["to_year"] == rows["year"]) & rows["is_over"]
    rows = rows.assign(
        age=rows["year"] - rows["born"],
        left_office=rows["end_date"].where(leaves),
        tenure=((last - rows["took_office"]) / YEAR).round(3),
        days_in_office=(last - first).dt.days + 1,
        is_new=rows["took_office"].dt.year == rows["year"],
        irregular_entry=(rows["entry"] == "irregular").astype("boolean").mask(rows["entry"].isna()),
        leaves_office=leaves,
        exit=rows["exit"].where(leaves),
    )
    rows = rows[first <= last].sort_values(["ccode", "year", "start_date", "end_date", "leader_id"], ignore_index=True)
    return rows[["ccode", "year", *COLUMNS, "spell", "state_year"]]


def as_table(rows: pd.DataFrame, columns: Iterable[Property]) -> pa.Table:
    """These columns in their own types, but for flags, which are 0 and 1."""
    types = ARROW_TYPES | {"flag": pa.int64()}
    return pa.table(
        {column.name: pa.array(rows[column.name], from_pandas=True).cast(types[column.kind]) for column in columns}
    )


def of_last_leader(snapshot: StateSnapshot, column: str) -> Values:
    """(states,): one of `COLUMNS` for the last leader of each state in the year."""
    return snapshot.history.derive(_last_leaders)[column].to_numpy()[snapshot.table_rows]


def leaders_at_entry(history: History) -> pd.DataFrame:
    """A row for each spell in office that may hold the day on which a state entered a dispute.

    `party` is the row of `PARTY_TO`. A day of handover is the successor's. Where only the month is known, the row
    `is_certain` if the leader held all of it.
    """
    parties = history.frame("PARTY_TO").rename(columns={"start_ccode": "ccode", "start_date": "earliest"})
    rest = {"month": pd.offsets.MonthEnd(0), "year": pd.offsets.YearEnd(0)}
    latest = parties["earliest"]
    for precision, offset in rest.items():
        latest = latest.mask(parties["start_precision"] == precision, parties["earliest"] + offset)
    entries = parties[["ccode", "earliest"]].assign(latest=latest).reset_index(names="party")
    spells = history.derive(_spells).sort_values(["ccode", "start_date", "end_date"])
    is_handed_over = spells.groupby("ccode")["start_date"].shift(-1) == spells["end_date"]
    spells = spells.assign(end_date=spells["end_date"].mask(is_handed_over, spells["end_date"] - DAY))
    met = entries.merge(spells[["ccode", "spell", "leader_id", "leader", "start_date", "end_date"]], on="ccode")
    met = met[met[["start_date", "earliest"]].max(axis=1) <= met[["end_date", "latest"]].min(axis=1)]
    is_certain = (met["start_date"] <= met["earliest"]) & (met["latest"] <= met["end_date"])
    return met[["party", "spell", "leader_id", "leader"]].assign(
        is_certain=is_certain & ~met["party"].duplicated(keep=False)
    )


def _spells(history: History) -> pd.DataFrame:
    """`LED` with its leaders. A spell that carries on in a unified state neither ends nor begins anew."""
    people = history.frame("Leader")[["leader_id", "name", "born", "female"]].rename(columns={"name": "leader"})
    declared = [column.name for column in schema.relationship("LED").properties]
    spells = history.frame("LED")[["start_leader_id", "end_ccode", *declared]].reset_index(names="spell")
    spells = spells.rename(columns={"start_leader_id": "leader_id", "end_ccode": "ccode"}).merge(people, on="leader_id")
    spells = spells.sort_values(["leader_id", "start_date", "end_date"], ignore_index=True)
    continues = spells["continues"].fillna(False).astype(bool) & spells["leader_id"].duplicated()
    return spells.assign(
        took_office=spells["start_date"].groupby((~continues).cumsum()).transform("first"),
        is_over=~(spells["ongoing"].fillna(False).astype(bool) | continues.shift(-1, fill_value=False)),
    )


def _last_leaders(history: History) -> pd.DataFrame:
    """The numbers among `COLUMNS`, for each row of `StateYear`."""
    numbers = [name for name, column in COLUMNS.items() if column.kind in {"flag", "integer", "float"}]
    last = history.derive(leader_years).drop_duplicates("state_year", keep="last").set_index("state_year")
    return last[numbers].astype(np.float64).reindex(range(len(history.state_years["year"])))
